"""Lines and inlined functions for 20,000 stacks in a large program, beside llvm-symbolizer.

To measure another amd64 file, such as a vmlinux:  PYTHONPATH=tests python3 line_analyser.py FILE
"""

import bisect
import random
import re
import sys
import tempfile
from pathlib import Path

from analyser import measure
from dump_spec import make_dump
from harness import CROSS, KPROF, ROOT, output_of
from source_places import places_by_llvm, places_in_pprof
from targets import compiler, every_feature

COPIES, STACKS, DEPTH, RUNS = 500, 20000, 5, 3
THREAD, RETURN, SAMPLED, COUNT, EVERY_FIELD = 1, 3, 4, 6, 32 + 64


def link_large_program(folder):
    """The whole core, optimized, many times over under different names."""
    output_of(*compiler("amd64", "gcc"), "-O2", "-g", "-fno-pie", "-ffreestanding",
              "-fno-omit-frame-pointer", *every_feature("amd64"),
              "-c", ROOT / "build/dist/kprof.c", cwd=folder)
    for copy in range(COPIES):
        output_of(CROSS["amd64"] + "objcopy", f"--prefix-symbols=copy{copy}_", "kprof.o",
                  f"{copy}.o", cwd=folder)
    output_of(CROSS["amd64"] + "ld", "--unresolved-symbols=ignore-all", "-e0", "-o", "large",
              *(f"{copy}.o" for copy in range(COPIES)), cwd=folder)
    return folder / "large"


def calls_of(elf, starts):
    """The last byte of each direct call, which a stack holds of a caller, by the callee's start."""
    text = re.search(r"\] \.text +PROGBITS +(\w+) (\w+) (\w+)",
                     output_of("llvm-readelf", "-SW", elf))
    address, offset, size = (int(number, 16) for number in text.groups())
    found = {}
    with elf.open("rb") as file:
        file.seek(offset)
        for call in re.finditer(rb"(?s)\xe8(?=(....))", file.read(size)):
            end = address + call.end() + 4
            callee = end + int.from_bytes(call[1], "little", signed=True)
            if callee in starts:
                found.setdefault(callee, []).append(end - 1)
    return found


def write_dump(path, elf):
    """A stack is a random byte of a random function, below a random chain of its callers."""
    symbols = re.findall(r"(\w+) +([1-9]\d*) FUNC", output_of("llvm-readelf", "-sW", elf))
    functions = sorted({(int(start, 16), int(size)) for start, size in symbols})
    chance, first, items = random.Random(1), functions[0][0], [(THREAD, 0, 7)]
    starts = [start for start, _ in functions]
    calls = calls_of(elf, {*starts})
    for start, size in chance.choices([pair for pair in functions if pair[0] in calls], k=STACKS):
        chain, callee = [(SAMPLED, start + chance.randrange(size))], start
        while len(chain) < DEPTH and callee in calls:
            chain.append((RETURN, chance.choice(calls[callee])))
            callee = starts[bisect.bisect(starts, chain[-1][1]) - 1]
        for depth, (kind, address) in enumerate(reversed(chain)):
            items.append((kind + EVERY_FIELD, 1 if depth else len(items) + 1, 1, address - first))
        items.append((COUNT + EVERY_FIELD, 1, 1, 1))
    image = (3, 0, 0, first, sum(functions[-1]) - first, 0, b"large", b"")
    path.write_bytes(make_dump((1, 62, 8, 0, 1, 0, 100), image,
                               *((9, 0, number, *item) for number, item in enumerate(items, 1))))


def report_line_analyser(folder, row, elf=None):
    elf = elf or link_large_program(folder)
    dump, pprof, addresses = folder / "stacks", folder / "pprof", folder / "addresses"
    write_dump(dump, elf)
    report, _ = measure([KPROF, "report", "--by", "line", "--inline", dump, elf], RUNS)
    export, _ = measure([KPROF, "export", "--format", "pprof", "-o", pprof, dump, elf], RUNS)
    ours = places_in_pprof(pprof)
    addresses.write_text("".join(f"{address:#x}\n" for address in sorted(ours)))
    peer, _ = measure(["sh", "-c", 'exec llvm-symbolizer --inlines --obj="$0" < "$1"', elf,
                       addresses], RUNS)
    theirs = places_by_llvm(elf, ours)
    inlined = sum(len(frames) > 1 for frames in theirs.values())
    assert inlined > len(ours) / 10, f"llvm-symbolizer finds little inlined in {elf}"
    title = f"lines of {len(ours):,} addresses in {elf.stat().st_size / 1e6:.0f} MB"
    print(f"\n{title:<46}{'kprof':>8}{'target':>8}{'LLVM':>9}")
    row("CPU seconds, report --by line --inline", report, round(peer, 2), peer)
    row("CPU seconds, export --format pprof", export, round(peer, 2), peer)
    row("addresses where the two differ", sum(ours[at] != theirs[at] for at in ours), 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report_line_analyser(Path(scratch), lambda *row: print(*row, sep="\t"), Path(sys.argv[1]))
