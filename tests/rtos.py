"""Builds and runs the RTOS in examples/rtos, on a Cortex-M3 that takes 64 ns an instruction."""

import subprocess

from harness import KPROF, ROOT, output_of
from targets import compiler

INSTRUCTION_NS = 64
SAMPLES = ["-DMODE=KPROF_SAMPLES|KPROF_STACKS", "-DKPROF_WITH_STACKS=1"]
EVENTS = ["-DMODE=KPROF_TRACE", "-DKPROF_WITH_TRACE=1"]
WAITS = ["-DMODE=KPROF_MEASURES", "-DKPROF_WITH_STACKS=1", "-DKPROF_WITH_MEASURES=1"]


def run_rtos(folder, seconds, *flags, wrapper=()):
    """Returns its log, in which dump 1 is the printed one and dump 2 the stream."""
    folder.mkdir(exist_ok=True)
    kernel, log = folder / "kernel.elf", folder / "uart.log"
    output_of(*compiler("cortex-m3", "gcc"), "-O2", "-g", "-Wall", "-Wextra", "-Werror",
              "-fno-optimize-sibling-calls", "-DKPROF_WITH_ARCS=0", "-DKPROF_WITH_STREAM=1",
              f"-DSECONDS={seconds}", *flags, f"-I{ROOT}/build/dist", ROOT / "build/dist/kprof.c",
              *sorted(ROOT.glob("tests/examples/rtos/*.c")), "-nostartfiles", "-specs=nosys.specs",
              "-Wl,--defsym=CODE_ADDRESS=0,--defsym=DATA_ADDRESS=0x20000000",
              "-T", ROOT / "qemu/examples/link.ld", "-o", kernel)
    if "-DKPROF_WITH_STACKS=1" in flags:
        output_of(KPROF, "unwind", "--quiet", kernel)
    subprocess.run([*map(str, wrapper), "qemu-system-arm", "-M", "mps2-an385", "-nodefaults",
                    "-icount", "shift=6,sleep=off", "-display", "none", "-no-reboot",
                    "-serial", f"file:{log}", "-kernel", kernel],
                   check=True, capture_output=True, timeout=400)
    return log


def streamed_bytes(log):
    return log.read_bytes().index(b"\n@k1:0000")
