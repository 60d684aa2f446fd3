"""Bare programs for each instruction set, and their profiles from `kprof record`."""

import os
from dataclasses import dataclass
from pathlib import Path

from harness import kprof, output_of
from readers import folded

FOLDER = Path(__file__).resolve().parent / "guests"
RISCV = "-M virt -bios none"
ARMV7 = "arm -M virt -cpu cortex-a15"
# Clang's target and flags, the assembly file, the address of the code, and QEMU.
SETS = {
    "i386": ("i686-none-elf -mregparm=3", "x86", 0x100000, "i386"),
    "amd64": ("x86_64-none-elf -mno-red-zone -mno-sse", "x86", 0x100000, "x86_64"),
    "powerpc": ("powerpc-none-elf -mcpu=e500mc -msoft-float", "powerpc", 0x100000,
                "ppc -M ppce500 -cpu e500mc"),
    "riscv32": ("riscv32-none-elf -march=rv32imac -mno-relax", "riscv", 1 << 31,
                f"riscv32 {RISCV}"),
    "riscv64": ("riscv64-none-elf -march=rv64imac -mno-relax -mcmodel=medany", "riscv", 1 << 31,
                f"riscv64 {RISCV}"),
    "aarch64": ("aarch64-none-elf -mgeneral-regs-only", "aarch64", 0x40100000,
                "aarch64 -M virt -cpu cortex-a53"),
    "a32": ("armv7a-none-eabi -marm -mfloat-abi=soft", "arm", 0x40100000, ARMV7),
    "thumb": ("armv7a-none-eabi -mthumb -mfloat-abi=soft", "arm", 0x40100000, ARMV7),
    "cortex-m": ("thumbv7m-none-eabi", "cortex-m", 0, "arm -M mps2-an385"),
}
SCRIPT = """SECTIONS {{ . = {}; .text : {{ KEEP(*(.text.start)) *(.text*) }}
    .data : {{ *(.*data*) }} .bss : {{ *(.*bss*) }} _end = .; /DISCARD/ : {{ *(.ARM.exidx*) }} }}"""
ICOUNT = "-icount shift=0,sleep=off"


@dataclass
class Guest:
    elf: Path
    machine: str

    @property
    def dump(self):
        return self.elf.with_name("kprof.out")

    @property
    def files(self):
        return self.dump, self.elf

    def qemu(self, options=ICOUNT):
        return [*f"qemu-system-{self.machine} -nodefaults -display none {options}".split(),
                "-kernel", self.elf]

    def run(self, options="--until done", qemu=ICOUNT):
        return kprof("record", "-o", self.dump, "--seconds", 60, *options.split(), "--",
                     *self.qemu(qemu), stdin=open(os.devnull))

    def record(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == 0 and "never ran" not in result.stderr, result.stderr
        return self

    def stacks(self, *options):
        """Without what calls a program."""
        return {";".join(stack).split("guest_main;")[-1]: amount
                for stack, amount in folded(*options, *self.files).items()}

    def spins(self):
        return {stack.removesuffix(";spin"): amount for stack, amount in self.stacks().items()
                if stack.endswith(";spin")}


def build(folder, cpu, program, flags=""):
    target, assembly, address, machine = SETS[cpu]
    folder.mkdir(exist_ok=True)
    (folder / "guest.ld").write_text(SCRIPT.format(address))
    output_of("clang", "-c", *f"--target={target} -O1 -g -ffreestanding -fno-pic {flags}".split(),
              "-fno-unroll-loops", "-ffunction-sections", f"-DPROGRAM={program or 'done'}",
              f"-DSEVERAL_CPUS={int(not program)}", FOLDER / "programs.c", FOLDER / f"{assembly}.S",
              cwd=folder)
    output_of("ld.lld", "-Tguest.ld", "-zmax-page-size=4096", "--gc-sections", "programs.o",
              f"{assembly}.o", "-o", "kernel.elf", cwd=folder)
    return Guest(folder / "kernel.elf", machine)


def spun(rounds, calls=1):
    return calls * (3 * rounds + 1)
