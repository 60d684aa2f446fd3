"""For each address, its frames as (function, file, line), innermost first: from kprof and LLVM.

The outermost function's name comes from the symbols, not from DWARF, so it is given as None.
"""

import gzip
import json
import os
from collections import defaultdict

from harness import output_of


def varint(data, at):
    number = shift = 0
    while True:
        number, shift, at = number | (data[at] & 0x7f) << shift, shift + 7, at + 1
        if data[at - 1] < 0x80:
            return number, at


def fields(data):
    """A protobuf message: the values of each field."""
    found, at = defaultdict(list), 0
    while at < len(data):
        key, at = varint(data, at)
        value, at = varint(data, at)
        if key & 7:
            value, at = data[at:at + value], at + value
        found[key >> 3].append(value)
    return found


def tidy(frames):
    """Nothing is known of a frame without a line."""
    return [(name if depth < len(frames) - 1 else None, os.path.basename(file) if line else "",
             line) for depth, (name, file, line) in enumerate(frames)]


def places_in_pprof(path):
    profile = fields(gzip.decompress(path.read_bytes()))
    strings = [text.decode() for text in profile[6]]
    functions = {entry[1][0]: (strings[entry[2][0]], strings[entry[4][0]])
                 for entry in map(fields, profile[5])}
    return {place[3][0]: tidy([(*functions[line[1][0]], line[2][0])
                               for line in map(fields, place[4])])
            for place in map(fields, profile[4])}


def places_by_llvm(elf, addresses):
    answers = output_of("llvm-symbolizer", "--inlines", "--output-style=JSON", f"--obj={elf}",
                        input="".join(f"{address:#x}\n" for address in addresses))
    return {int(answer["Address"], 16): tidy([(each["FunctionName"], each["FileName"], each["Line"])
                                              for each in answer["Symbol"]])
            for answer in map(json.loads, answers.splitlines())}
