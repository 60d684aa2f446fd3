"""`make self-coverage`: the lines of kern/ that the hosted tests and the reference kernel run."""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from harness import CROSS, ROOT, kprof, output_of, run_guest

TARGET = 0.95
# The dump's own lines run after its counters are read, so a second dump shows them.
IN_KERNEL = ("kgmon -b -g -e alloc,offcpu; kbench fork 5; modload crc.ko; kbench module 1000;"
             "modunload crc; kgmon -P; kgmon -h -P")


def add_lines(lines, folder, cross=""):
    for gcda in folder.rglob("kern/**/*.gcda"):
        report = json.loads(output_of(f"{cross}gcov", "--json-format", "--stdout", gcda, cwd=ROOT))
        for file in report["files"]:
            name = os.path.relpath(ROOT / file["file"], ROOT)
            for line in file["lines"] if name.startswith("kern/") else []:
                lines[name][line["line_number"]] |= line["count"] > 0


def add_hosted(lines, program, folder):
    build = ROOT / "build" / "hosted" / program
    environment = {**os.environ, "GCOV_PREFIX": str(folder),
                   "GCOV_PREFIX_STRIP": str(len(build.parts) - 1)}
    for case in output_of(build / "run", "--list", env=environment).split():
        # That program has kprof's empty merge functions in place of libgcov's.
        if program == "values":
            environment["GCOV_PREFIX"] = str(folder / case)
        output_of(build / "run", case, env=environment, stderr=subprocess.DEVNULL)
    for gcda in folder.rglob("kern/**/*.gcda"):
        notes = gcda.with_suffix(".gcno")
        notes.symlink_to(build / "kern" / notes.as_posix().rpartition("/kern/")[2])
    add_lines(lines, folder)


def measure(folder, arches=("amd64",)):
    """For each file, whether each of its lines ran."""
    lines = defaultdict(lambda: defaultdict(bool))
    for program in ("wide", "narrow", "values", "small", "bills-narrow", "live-narrow"):
        add_hosted(lines, program, folder / program)
    for arch in arches:
        run = run_guest(arch, folder / arch, IN_KERNEL, PROFILE="coverage")
        assert kprof("export", "--format", "gcda", "-o", run.out / "gcda",
                     run.out / "kprof.out").returncode == 0
        add_lines(lines, run.out / "gcda", CROSS[arch])
    return lines


def share(lines):
    runs = [ran for file in lines.values() for ran in file.values()]
    return sum(runs) / len(runs)


def main():
    with tempfile.TemporaryDirectory() as folder:
        lines = measure(Path(folder), CROSS)
    for name, file in sorted(lines.items()):
        missed = [str(line) for line, ran in sorted(file.items()) if not ran]
        print(f"{name:<28}{share({name: file}):7.1%}  {' '.join(missed)}")
    print(f"{'kern/':<28}{share(lines):7.1%}  of {sum(map(len, lines.values()))} lines")
    return share(lines) < TARGET


if __name__ == "__main__":
    sys.exit(main())
