"""Made-up programs and gmon.out files, whose profiles are known by construction."""

import struct

from harness import CROSS, WORD_BYTES, output_of

BASE = 0x100000
STEP = 32


def address(index):
    return BASE + STEP * index


def link_program(arch, path, names, base=BASE, flags=("--build-id",)):
    """Function i is STEP bytes at address(i)."""
    source = path.with_suffix(".s")
    source.write_text(".text\n" + "".join(
        f'.globl "{name}"\n.type "{name}", @function\n"{name}": .skip {STEP}\n'
        f'.size "{name}", {STEP}\n' for name in names))
    output_of(CROSS[arch] + "as", source, "-o", path.with_suffix(".o"))
    output_of(CROSS[arch] + "ld", *flags, f"-Ttext={base:x}", f"-e{base}", "-znoexecstack",
              path.with_suffix(".o"), "-o", path)
    return path


def codes(arch):
    return ">" if arch == "powerpc" else "<", "Q" if WORD_BYTES[arch] == 8 else "I"


def gnu_gmon(arch, ticks, arcs=(), blocks=(), rate=100, bin_bytes=STEP):
    """ticks is a list by bin, arcs are (caller, callee, calls), blocks (function, runs)."""
    order, word = codes(arch)
    parts = [struct.pack(f"{order}4sI12x", b"gmon", 1),
             struct.pack(f"{order}B2{word}2I15sc{len(ticks)}H", 0, BASE,
                         BASE + bin_bytes * len(ticks), len(ticks), rate, b"seconds", b"s", *ticks)]
    parts += [struct.pack(f"{order}B2{word}I", 1, address(caller) + 16, address(callee) + 4, calls)
              for caller, callee, calls in arcs]
    parts += [struct.pack(f"{order}BI2{word}", 2, 1, address(function), runs)
              for function, runs in blocks]
    return b"".join(parts)


def bsd_gmon(arch, ticks, arcs=()):
    order, word = codes(arch)
    header = f"{order}2{word}3I12x"
    return (struct.pack(header, BASE, address(len(ticks)), struct.calcsize(header) + 2 * len(ticks),
                        0x51879, 100)
            + struct.pack(f"{order}{len(ticks)}H", *ticks)
            + b"".join(struct.pack(f"{order}3{word}", address(caller) + 16, address(callee) + 4, n)
                       for caller, callee, n in arcs))
