"""Runs the reference kernel as a user does, through make, and asks the real gprof about it."""

import bisect
import json
import os
import re
import struct
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GUEST = ROOT / "tests" / "guest"
PLUGIN = ROOT / "build" / "tests" / "count_instructions.so"
KPROF = ROOT / "build" / "bin" / "kprof"
KGMON = ROOT / "build" / "bin" / "kgmon"
CROSS = {"amd64": "x86_64-linux-gnu-", "i386": "i686-linux-gnu-", "powerpc": "powerpc-linux-gnu-"}
ARCHES = list(CROSS)
WORD_BYTES = {"amd64": 8, "i386": 4, "powerpc": 4}
MAKE_VARIABLES = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "ARCH", "PROFILE", "SMP", "ICOUNT", "CMD",
                  "BOOTARGS", "OUT", "TIMEOUT", "KERNEL_SRC", "USER_SRC", "USER_CFLAGS",
                  "HOOKS", "CORE", "RECORD", "COMPILER", "WRITTEN_IN"}
# These choose nothing that `make guest` builds.
LAUNCH_VARIABLES = {"CMD", "TIMEOUT", "KERNEL_SRC", "KERNEL_CFLAGS", "USER_SRC", "USER_CFLAGS",
                    "SMP", "ICOUNT", "CORE", "QEMU_FLAGS"}
BUILT = set()


def output_of(*command, **options):
    return subprocess.run([str(word) for word in command], check=True, text=True,
                          stdout=subprocess.PIPE, timeout=600, **options).stdout


def kprof(*arguments, **options):
    return subprocess.run([KPROF, *map(str, arguments)], capture_output=True, text=True,
                          timeout=120, **options)


def kprof_json(*arguments):
    """The report, with its functions or rows by name."""
    result = kprof("report", "--json", *arguments)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    report["named"] = {row["name"]: row for row in report.get("functions", report.get("rows"))}
    return report


def make_environment():
    return {"WERROR": "-Werror",
            **{name: value for name, value in os.environ.items() if name not in MAKE_VARIABLES}}


def assignments(variables):
    return [f"{name}={value}" for name, value in variables.items()]


def make(*arguments, stdin="", env=None):
    return subprocess.run(["make", *arguments], cwd=ROOT, input=stdin, text=True, errors="replace",
                          env={**make_environment(), **(env or {})}, timeout=1500,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def make_built(goal, needs, *arguments, env=None):
    """Skips make's checks of packages and objects once a call with the same `needs` has passed."""
    skip = ["PACKAGES=skip", "build=true"] * ((goal, *needs) in BUILT)
    result = make(goal, *skip, *arguments, env=env)
    if result.returncode == 0:
        BUILT.add((goal, *needs))
    return result


@dataclass
class Report:
    """What gprof printed."""
    percent: Counter = field(default_factory=Counter)
    seconds: Counter = field(default_factory=Counter)
    calls: Counter = field(default_factory=Counter)
    callers: dict = field(default_factory=dict)
    total_seconds: float = 0.0


def parse_flat_profile(text, report):
    row = re.compile(r"\s*([\d.]+)\s+([\d.]+)\s+([\d.]+)\s+(?:(\d+)\s+[\d.]+\s+[\d.]+\s+)?(\S+)$")
    for match in filter(None, map(row.match, text.splitlines())):
        percent, total, seconds, calls, name = match.groups()
        report.percent[name] += float(percent)
        report.seconds[name] += float(seconds)
        report.calls[name] += int(calls or 0)
        report.total_seconds = float(total)


def parse_call_graph(text, report):
    name = r"\s+(\S+)(?: <cycle \d+>)? \[\d+\]$"
    for entry in text.split("-----\n"):
        callers = Counter()
        for line in entry.splitlines():
            if primary := re.match(r"\[\d+\].*?" + name, line):
                report.callers.setdefault(primary[1], Counter()).update(callers)
                break
            if caller := re.search(r"\s(\d+)(?:/\d+)?" + name, line):
                callers[caller[2]] += int(caller[1])


@dataclass
class Run:
    arch: str
    out: Path
    status: int
    output: str

    def gprof(self, gmon="gmon.out", elf="kernel.elf"):
        text = output_of(CROSS[self.arch] + "gprof", "-b", self.out / elf, self.out / gmon)
        flat, _, graph = text.partition("Call graph")
        report = Report()
        parse_flat_profile(flat, report)
        parse_call_graph(graph, report)
        return report

    def symbols(self, elf="kernel.elf"):
        return text_symbols(self.arch, self.out / elf)

    def bins(self, gmon="gmon.out"):
        """The histogram as stored. gprof prints only hundredths of a second."""
        order = ">" if self.arch == "powerpc" else "<"
        word = "Q" if WORD_BYTES[self.arch] == 8 else "I"
        data, offset, bins = (self.out / gmon).read_bytes(), 20, Counter()
        while offset < len(data) and data[offset] == 0:
            header = struct.Struct(f"{order}x2{word}2I16x")
            low, high, count, _ = header.unpack_from(data, offset)
            offset += header.size
            for index, ticks in enumerate(struct.unpack_from(f"{order}{count}H", data, offset)):
                bins[low + index * (high - low) // count] += ticks
            offset += 2 * count
        return +bins

    def addresses(self, name):
        """A function's range, as kgmon -F takes it."""
        rows = output_of(CROSS[self.arch] + "nm", "-S", self.out / "kernel.elf")
        start, size = (int(word, 16)
                       for word in re.search(rf"(\w+) (\w+) \w {name}\n", rows).groups())
        return f"{start:x}-{start + size:x}"

    def numbers(self, pattern):
        return [int(number) for number in re.findall(pattern, self.output)]

    def extras(self):
        return self.numbers(r"extra = (-?\d+)")


def text_symbols(arch, elf):
    """Sorted (address, name) pairs of the functions."""
    rows = (line.split() for line in output_of(CROSS[arch] + "readelf", "-sW", elf).splitlines())
    return sorted((int(row[1], 16), row[7]) for row in rows if len(row) == 8 and row[3] == "FUNC")


def by_function(symbols, counts):
    """Addresses below the first symbol go to None."""
    starts = [address for address, _ in symbols]
    sums = Counter()
    for address, count in counts.items():
        index = bisect.bisect_right(starts, address)
        sums[symbols[index - 1][1] if index else None] += count
    return sums


def read_instruction_counts(path):
    return {int(pc, 16): int(count) for pc, count in map(str.split, path.read_text().splitlines())}


def run_guest(arch, out, commands, kernel=None, user=None, check=True, **variables):
    """kernel and user name files in tests/guest."""
    for name, files in (("KERNEL_SRC", kernel), ("USER_SRC", user)):
        paths = [GUEST / file for file in (files or "").split()]
        if paths:
            variables[name] = " ".join(str(path.resolve().relative_to(ROOT)) for path in paths)
    if commands is not None:
        variables["CMD"] = commands
    needs = {name: value for name, value in variables.items() if name not in LAUNCH_VARIABLES}
    result = make_built("run", [arch, *assignments(needs)], f"ARCH={arch}", f"OUT={out}",
                        *assignments(variables))
    assert not check or result.returncode == 0, result.stdout
    return Run(arch, out, result.returncode, result.stdout)
