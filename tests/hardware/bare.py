"""Builds small kernels from the two files, runs them, and reads their instructions."""

import re

from harness import ROOT, output_of

HERE = ROOT / "tests/hardware"
DIST = ROOT / "build/dist"
FREESTANDING = ["-O2", "-ffreestanding", "-fno-pie", "-fno-stack-protector", f"-I{DIST}",
                "-fno-optimize-sibling-calls", "-Wall", "-Wextra", "-Werror"]
PC_LINK = ["-Wl,--defsym=CODE_ADDRESS=0x100000,--defsym=DATA_ADDRESS=0", "-T",
           ROOT / "qemu/examples/link.ld"]


def run_kernel(folder, compiler, sources, link_flags, qemu):
    """Returns the console's log. The kernel is folder/kernel.elf."""
    output_of(*compiler, *FREESTANDING, "-g", "-nostdlib", "-static", "-no-pie", *link_flags,
              "-Wl,--build-id=none,-z,noexecstack,-z,max-page-size=4096",
              *(HERE / source for source in sources), DIST / "kprof.c", "-o", "kernel.elf",
              cwd=folder)
    output_of("timeout", "30", *qemu, "-icount", "shift=0,sleep=off", "-nodefaults", "-display",
              "none", "-no-reboot", "-chardev", "file,id=log,path=console.log", "-kernel",
              "kernel.elf", cwd=folder)
    return folder / "console.log"


def disassemble(folder, compiler, *flags, source=DIST / "kprof.c"):
    """Each function's instructions, as lines with single spaces."""
    output_of(*compiler, *FREESTANDING, "-fno-asynchronous-unwind-tables", *flags, "-c", source,
              "-o", "code.o", cwd=folder)
    # Only LLVM's tool reads every CPU, and it must be told to decode the optional parts.
    machine = output_of("readelf", "-h", folder / "code.o")
    extras = (["--mattr=+m,+a,+f,+d,+c"] if "RISC-V" in machine else
              ["--triple=thumbv8.1m.main", "--mattr=+mve.fp,+fp64,+8msecext"]
              if re.search(r"Machine: +ARM", machine) else [])
    listing = output_of("llvm-objdump", "-d", "--no-show-raw-insn", "--no-leading-addr", *extras,
                        folder / "code.o")
    functions, body = {}, []
    for line in listing.splitlines():
        if start := re.fullmatch(r"<([^$.].*)>:", line):
            body = functions.setdefault(start[1], [])
        elif re.match(r" *\t", line):
            body.append(" ".join(line.split()))
    return functions
