"""kprof report beside GNU gprof, on the same made-up files."""

import random
import re
import subprocess

from harness import CROSS, KPROF
from synthetic import gnu_gmon, link_program

FUNCTIONS, ARCS = 50000, 200000


def make_input(folder, scale, cyclic):
    chance, count = random.Random(1), FUNCTIONS * scale
    elf = folder / f"program{scale}"
    if not elf.exists():
        link_program("amd64", elf, [f"function_{index}" for index in range(count)], flags=[])
    pairs = (chance.sample(range(count), 2) for _ in range(ARCS * scale))
    arcs = [(*(pair if cyclic else sorted(pair)), chance.randint(1, 1000)) for pair in pairs]
    gmon = folder / "gmon.out"
    gmon.write_bytes(gnu_gmon("amd64", [chance.randint(0, 99) for _ in range(count)], arcs))
    return elf, gmon


def measure(command, runs):
    """The least CPU seconds, and its megabytes."""
    results = []
    for _ in range(runs):
        line = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command], check=True, text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE).stderr
        user, system, kilobytes = map(float, line.split()[-3:])
        results.append((user + system, kilobytes / 1000))
    return min(results)


def instructions(folder, scale):
    """Unlike seconds, these do not depend on whether the graph fits in the cache."""
    log = subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no",
                          f"--cachegrind-out-file={folder / 'counts'}", KPROF, "report",
                          *make_input(folder, scale, cyclic=False)], check=True, text=True,
                         stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, timeout=1200).stderr
    return int(re.search(r"I +refs: +([\d,]+)", log)[1].replace(",", ""))


def report_analyser_scaling(folder, row):
    small, large = instructions(folder, 1), instructions(folder, 10)
    print(f"\n{'kprof report: instructions executed':<46}{'kprof':>8}{'target':>8}")
    row("millions, for 50,000 functions", small / 1e6)
    row("ten times the input: times as many", large / small, 12)


def report_analyser(folder, row):
    files = make_input(folder, 1, cyclic=False)
    seconds, megabytes = measure([KPROF, "report", *files], 5)
    peer_seconds, peer_megabytes = measure([CROSS["amd64"] + "gprof", "-b", *files], 1)
    print(f"\n{'kprof report: 50,000 functions, 200,000 arcs':<46}{'kprof':>8}{'target':>8}"
          f"{'gprof':>9}")
    row("CPU seconds, acyclic", seconds, round(peer_seconds / 30, 2), peer_seconds)
    row("megabytes", megabytes, 200, peer_megabytes)
    cyclic, _ = measure([KPROF, "report", *make_input(folder, 1, cyclic=True)], 5)
    row("cyclic: times as long", cyclic / seconds, 2)
    large = measure([KPROF, "report", *make_input(folder, 10, cyclic=False)], 1)
    row("ten times the input: times the memory", large[1] / megabytes, 12)
