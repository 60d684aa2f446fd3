"""Programs that a real assembler makes for each instruction set, and dumps about their labels."""

from dataclasses import dataclass
from pathlib import Path

from dump_spec import make_dump
from harness import output_of

BASE = 0x10000
THUMB = ".syntax unified; .thumb"
# Clang's target and flags, the first directives, and the dump's machine, word size and byte order.
SETS = {
    "amd64": ("x86_64-none-elf", "", (62, 8, 0)),
    "i386": ("i386-none-elf", "", (3, 4, 0)),
    "powerpc": ("powerpc-none-elf -mcpu=e500mc", "", (20, 4, 1)),
    "riscv64": ("riscv64-none-elf -march=rv64imac -mno-relax", "", (243, 8, 0)),
    "riscv32": ("riscv32-none-elf -march=rv32imac -mno-relax", "", (243, 4, 0)),
    "cortex-m": ("thumbv8m.main-none-eabi", THUMB, (40, 4, 0)),
    "thumb": ("thumbv7a-none-eabi", THUMB, (40, 4, 0)),
    "a32": ("armv7a-none-eabi", ".syntax unified; .arm", (40, 4, 0)),
    "aarch64": ("aarch64-none-elf -march=armv8.7-a", "", (0, 8, 0)),  # which the core does not know
}
WORDS = ["call", "jump", "branch", "ret", "icall", "ijump", "mask", "unmask", "halt", "iret"]
X86 = "call|jmp|jne|ret|call *8(%eax)|jmp *%{}ax|cli|sti|hlt|iret"
RISCV = "call|j|bnez a0,|ret|jalr a5|jr a5|csrci mstatus, 8|csrsi mstatus, 8|wfi|mret"
ARM = "bl|b|bne|bx lr|blx r3|bx r3|cpsid i|cpsie i|wfi|subs pc, lr, #4"
SPELLINGS = {
    "amd64": X86.format("r"), "i386": X86.format("e"), "riscv64": RISCV, "riscv32": RISCV,
    "powerpc": "bl|b|bne|blr|bctrl|bctr|wrteei 0|wrteei 1|wait|rfi",
    "cortex-m": ARM, "thumb": ARM, "a32": ARM,
    "aarch64": "bl|b|b.ne|ret|blr x3|br x3|msr daifset, #2|msr daifclr, #2|wfi|eret",
}


@dataclass
class Program:
    elf: Path
    system: tuple
    labels: dict

    def offset(self, label):
        return self.labels[label] - BASE

    def dump(self, *records, rate=1000, cycle_rate=0, timed=0):
        """Returns the files to give kprof."""
        path = self.elf.with_suffix(".kprof")
        path.write_bytes(make_dump((1, *self.system, 1, 0, rate, cycle_rate, timed),
                                   (3, 0, 0, BASE, self.offset("the_end"), 0, b"kernel", b""),
                                   *records))
        return path, self.elf


def assemble(folder, instruction_set, functions):
    """`functions` has the code of each, with no gap between. {call} and the like fit any CPU."""
    target, directives, system = SETS[instruction_set]
    words = dict(zip(WORDS, SPELLINGS[instruction_set].split("|")))
    source, elf = folder / "kernel.s", folder / "kernel.elf"
    source.write_text("\n".join([".text", directives, *(
        f".type {name}, %function; {name}: {code.format(**words)}; .size {name}, . - {name}"
        for name, code in {**functions, "the_end": "nop"}.items()), ""]).replace(";", "\n"))
    output_of("clang", "-c", *f"--target={target}".split(), source, "-o", folder / "kernel.o")
    output_of("ld.lld", f"-Ttext={BASE:x}", f"-e{BASE}", folder / "kernel.o", "-o", elf)
    rows = (line.split() for line in output_of("readelf", "-sW", elf).splitlines())
    return Program(elf, system, {
        row[7]: int(row[1], 16) & ~(system[0] == 40) for row in rows
        if len(row) == 8 and row[3] in ("FUNC", "NOTYPE", "OBJECT")})
