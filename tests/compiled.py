"""Programs from real compilers and linkers, and dumps with samples at their symbols."""

import shutil
import subprocess
from collections import namedtuple
from dataclasses import dataclass
from pathlib import Path

from dump_spec import make_dump
from harness import output_of
from targets import TARGETS, compiler

BASE = 0x10000
# A dump's machine, word size and byte order.
SYSTEMS = {"amd64": (62, 8, 0), "i386": (3, 4, 0), "powerpc": (20, 4, 1), "riscv64": (243, 8, 0),
           "cortex-m3": (40, 4, 0), "riscv32": (243, 4, 0), "aarch64": (183, 8, 0)}
CLANG_ONLY = {"riscv32": "--target=riscv32-none-elf -march=rv32imac",
              "aarch64": "--target=aarch64-none-elf"}

Symbol = namedtuple("Symbol", "name address size")


@dataclass
class Build:
    elf: Path
    cpu: str
    symbols: list

    def named(self, stem):
        """With any suffix, the smallest first."""
        return sorted((symbol for symbol in self.symbols if symbol.name.split(".")[0] == stem),
                      key=lambda symbol: symbol.size)

    def at(self, name):
        [address] = {symbol.address for symbol in self.symbols if symbol.name == name}
        return address

    def dump(self, samples, *records, name="kprof.out"):
        """`samples` has the count at each address or name."""
        path = self.elf.with_name(name)
        path.write_bytes(make_dump(
            (1, *SYSTEMS[self.cpu], 1, 0, 100), (3, 0, 0, BASE, 1 << 24, 0, b"kernel", b""),
            *((6, 0, 0, (self.at(place) if isinstance(place, str) else place) - BASE, count)
              for place, count in samples.items()), *records))
        return path

    def gprof(self, gmon, *options, elf=None):
        """Each name's samples, which are hundredths of a second."""
        text = output_of(TARGETS[self.cpu][0] + "-gprof", "-b", "-p", *options, elf or self.elf,
                         gmon)
        rows = [row for row in map(str.split, text.splitlines()) if row and row[0][0].isdigit()]
        return {row[-1]: round(100 * float(row[2])) for row in rows if float(row[2])}


def symbols_of(elf, cpu):
    rows = (line.split() for line in output_of("readelf", "-sW", elf).splitlines())
    return [Symbol(row[7], int(row[1], 16) & ~(cpu == "cortex-m3" and row[3] == "FUNC"),
                   int(row[2], 0))
            for row in rows if len(row) == 8 and row[3] in ("FUNC", "NOTYPE", "OBJECT")]


def build(folder, sources, tools="amd64 gcc ld", flags="-O1 -g", link="", script=None):
    """`tools` names a CPU, a compiler and a linker. Only GCC's link-time optimizer needs ld."""
    cpu, name, linker = tools.split()
    command = ["clang", *CLANG_ONLY[cpu].split()] if cpu in CLANG_ONLY else compiler(cpu, name)
    command += ["-ffreestanding", "-fno-pic", "-fno-asynchronous-unwind-tables", *flags.split()]
    command += ["-mno-relax"] if cpu.startswith("riscv") and linker == "lld" else []
    objects = [f"{number}.o" for number in range(len(sources))]
    for (path, text), result in zip(sources.items(), objects):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
        output_of(*command, "-c", path, "-o", result, cwd=folder)
    if script:
        (folder / "kernel.ld").write_text(script)
    options = [f"-e{BASE}", *(["-Tkernel.ld"] if script else [f"-Ttext={BASE:#x}"]), *link.split()]
    if name == "gcc" and "-flto" in flags:
        command += ["-nostdlib", "-static", "-Wl,--build-id=none," + ",".join(options)]
    else:
        program = {"ld": f"{TARGETS.get(cpu, [''])[0]}-ld", "lld": "ld.lld", "gold": "ld.gold"}
        command = [shutil.which(program[linker]), *options]
    result = subprocess.run([*command, *objects, "-o", "kernel.elf"], cwd=folder, text=True,
                            capture_output=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return Build(folder / "kernel.elf", cpu, symbols_of(folder / "kernel.elf", cpu))
