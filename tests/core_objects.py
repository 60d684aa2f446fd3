"""Compiles the core file by file, with every feature, for layers.py:  core_objects.py FOLDER

Each CPU's objects go to FOLDER/CPU.
"""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ROOT, output_of
from targets import TARGETS, compiler, every_feature


def sources_for(command):
    """Each folder of arch/ that applies to a CPU has a macro named after it."""
    macros = output_of(*command, "-dM", "-E", ROOT / "arch/cpu_table.h")
    folders = [name.lower().replace("_", "-") for name in re.findall(r"KPROF_ARCH_(\w+)", macros)]
    return [*ROOT.glob("kern/**/*.c"),
            *(source for folder in folders for source in ROOT.glob(f"arch/{folder}/*.c"))]


def compile_file(command, source, folder):
    target = folder / f"{source.relative_to(ROOT)}.o"
    target.parent.mkdir(parents=True, exist_ok=True)
    output_of(*command, "-c", source, "-o", target)


def main():
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = []
        for cpu in (*TARGETS, "aarch64", "riscv32", "cortex-m0"):
            # -Og keeps the source's calls. At -O0, GCC 12 for powerpc crashes on values.c.
            command = [*compiler(cpu, "gcc"), "-Og", "-ffreestanding", "-fno-pie",
                       *every_feature(cpu)]
            jobs += [pool.submit(compile_file, command, source, Path(sys.argv[1], cpu))
                     for source in sources_for(command)]
        for job in jobs:
            job.result()


if __name__ == "__main__":
    main()
