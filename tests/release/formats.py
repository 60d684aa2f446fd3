"""Readers of the exports, written from each format's own description.

Each gives a dictionary of the parts that a later release must keep. That release may add parts.
"""

import json
import re
import struct
from collections import Counter, defaultdict

from dump_spec import Payload, events, parse_dump


def folded(data):
    stacks = Counter()
    for line in data.decode().splitlines():
        stack, weight = line.rsplit(" ", 1)
        stacks[stack] += int(weight)
    return {"stacks": stacks}


def gmon(data):
    assert data[:4] == b"gmon"
    order = "<" if data[4] == 1 else ">"
    word = {8: "I", 16: "Q"}[data.index(b"seconds") - 29]
    histogram, arc = struct.Struct(f"{order}x2{word}2I16x"), struct.Struct(f"{order}x2{word}I")
    bins, arcs, rates, offset = Counter(), Counter(), set(), 20
    while offset < len(data):
        if data[offset] == 0:
            low, high, count, rate = histogram.unpack_from(data, offset)
            offset += histogram.size
            rates.add(rate)
            for index, ticks in enumerate(struct.unpack_from(f"{order}{count}H", data, offset)):
                if ticks:
                    bins[low + index * (high - low) // count] += ticks
            offset += 2 * count
        else:
            assert data[offset] == 1
            site, callee, calls = arc.unpack_from(data, offset)
            arcs[site, callee] += calls
            offset += arc.size
    return {"bins": bins, "arcs": +arcs, "rates": rates}


def callgrind(data):
    names, at, parts, call = {}, {}, defaultdict(Counter), None
    for line in data.decode().splitlines():
        if line.startswith("events:"):
            kinds = line.split()[1:]
        elif line.startswith("summary:"):
            parts.update({("summary", kind): int(total)
                          for kind, total in zip(kinds, line.split()[1:])})
        elif match := re.fullmatch(r"(c?)(ob|f[lie]|fn)=\((\d+)\)(?: (.*))?", line):
            callee, what, number, name = match.groups()
            what = what if what in ("ob", "fn") else "fl"
            at[callee + what] = names.setdefault((what, number), name)
        elif line.startswith("calls="):
            count, target = line[6:].split()[:2]
            call = at["cfn"], target
            parts["calls", at["fn"], *call] = int(count)
        elif line[:1].isdigit():
            address, source_line, *costs = line.split()
            for kind, cost in zip(kinds, map(int, costs)):
                if cost:
                    parts[kind][at["ob"], at["fl"], at["fn"], address, source_line, call] += cost
            call = None
    return dict(parts)


def message(data):
    """A protocol buffer's fields by number, each a list."""
    payload, fields = Payload(data), defaultdict(list)
    while payload.rest:
        number, wire_type = divmod(payload.number(), 8)
        fields[number].append({0: payload.number, 2: payload.string}[wire_type]())
    return fields


def numbers(field):
    """Packed or not."""
    found = []
    for item in field:
        payload = Payload(b"" if isinstance(item, int) else item)
        found += [item] * isinstance(item, int)
        while payload.rest:
            found.append(payload.number())
    return found


def pprof(data):
    """By the field numbers of profile.proto. An absent number is 0, as is the sum of none."""
    profile = message(data)

    def text(field):
        return profile[6][sum(field)].decode()

    def each(field):
        return map(message, field)
    types = [(text(kind[1]), text(kind[2])) for kind in each(profile[1])]
    mappings = {sum(it[1]): (text(it[5]), text(it[6])) for it in each(profile[3])}
    functions = {sum(it[1]): (text(it[2]), text(it[4])) for it in each(profile[5])}
    locations = {sum(it[1]): (mappings.get(sum(it[2])), sum(it[3]),
                              *((functions[sum(line[1])], sum(line[2])) for line in each(it[4])))
                 for it in each(profile[4])}
    parts = defaultdict(Counter, {kind: Counter() for kind in types})
    for sample in each(profile[2]):
        stack = tuple(locations[number] for number in numbers(sample[1]))
        for kind, value in zip(types, numbers(sample[2])):
            if value:
                parts[kind][stack] += value
                for label in each(sample[3]):
                    parts[kind, text(label[1])][stack, text(label[2]), sum(label[3])] += value
    return {**parts, "default": text(profile[14]) or types[-1][0],
            "period": (sum(profile[12]), [(text(it[1]), text(it[2])) for it in each(profile[11])])}


def dot(data):
    nodes = {node: label.split(r"\n")
             for node, label in re.findall(r'^\s*(\w+) \[label="(.*?)"', data.decode(), re.M)}
    edges = re.findall(r'^\s*(\w+) -> (\w+) \[label="(.*?)"', data.decode(), re.M)
    return {"nodes": sorted(name for name, *_ in nodes.values()),
            "edges": sorted((nodes[tail][0], nodes[head][0], label.replace(r"\n", " ").split())
                            for tail, head, label in edges),
            **{(name, line): True for name, *lines in nodes.values() for line in lines}}


def chrome(data):
    everything = json.loads(data)["traceEvents"]
    names = {(event["name"], event["pid"], event["tid"] * (event["name"] == "thread_name")):
             event["args"].get("name") for event in everything if event["ph"] == "M"}
    parts = defaultdict(Counter)
    for event in everything:
        if event["ph"] != "M":
            track = (names["process_name", event["pid"], 0],
                     names["thread_name", event["pid"], event["tid"]], event["ph"])
            moment = event["name"], event["ts"], event.get("dur")
            parts[track][moment] += 1
            for name, value in event.get("args", {}).items():
                parts[track, name][moment, value] += 1
    return dict(parts)


def dmtrace(data):
    key, _, body = data.partition(b"*end\n")
    threads, methods = ([line.split("\t") for line in section.splitlines()] for section in
                        key.decode().partition("*threads\n")[2].split("*methods\n"))
    threads = {int(number): name for number, name in threads}
    methods = {int(number, 16): rest for number, *rest in methods}
    magic, version, start = struct.unpack_from("<4sHH", body)
    assert (magic, version) == (b"SLOW", 2)
    parts = defaultdict(list, tick=re.findall(rb"tick-ns=(\d+)", key))
    for thread, method, time in struct.iter_unpack("<HII", body[start:]):
        parts[threads[thread]].append((methods[method & ~3], method & 3, time))
    return dict(parts)


def dump(data):
    """All that it holds, without the order of its items or the numbers of its frames."""
    read = parse_dump(data)
    frames = {frame[:2]: frame[2:] for frame in read.frames}

    def stack(cpu, number):
        return (*stack(cpu, frames[cpu, number][0]), frames[cpu, number][1:]) if number else ()

    def summed(items):
        sums = Counter()
        for *key, count in items:
            sums[tuple(key)] += count
        return sums
    return {**vars(read), "frames": None, "markers": sorted(read.markers),
            **{name: summed(getattr(read, name))
               for name in ("counters", "samples", "coarse", "arcs")},
            "stacks": summed((cpu, frames.get((cpu, thread)), stack(cpu, number), count)
                             for cpu, number, thread, count in read.stacks),
            "events": sorted(events(data), key=lambda event: event.cpu)}
