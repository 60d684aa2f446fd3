"""`kprof unwind`: its table, read as docs/format.md says, against the compiler's own."""

import bisect
import re
import struct

import pytest

from harness import ROOT, kprof, output_of
from targets import compiler

# DWARF's names for the stack pointer and the frame pointer.
BASES = {"amd64": ("rsp", "rbp"), "i386": ("esp", "ebp"), "riscv64": ("sp", "s0"),
         "aarch64": ("sp", "x29"), "cortex-m4f": ("r13", "r7")}
NEWLIB = "-Wl,-u,sprintf,-u,strtod,-u,qsort,-u,pow,--start-group -lm -lc -lnosys -lgcc".split()


def link(folder, cpu, room=65536):
    """kprof itself is the program."""
    output_of(*compiler(cpu, "gcc"), "-O1", "-g", "-ffreestanding", "-fno-pie", "-static",
              "-nostdlib", "-fomit-frame-pointer", "-fno-stack-protector", "-DKPROF_WITH_STACKS=1",
              "-fasynchronous-unwind-tables", f"-DKPROF_UNWIND_BYTES={room}",
              ROOT / "build/dist/kprof.c", "-Wl,-ekprof_init,-z,noexecstack,--no-warn-rwx-segments",
              *NEWLIB * (cpu == "cortex-m4f"), "-o", folder / "kernel.elf")
    return folder / "kernel.elf"


def table_in(elf):
    """The rule's three words, by the address from which it holds."""
    address = int(re.search(r"(\w+) \w kprof_unwind_table", output_of("llvm-nm", elf))[1], 16)
    image = elf.read_bytes()
    start = image.index(b"\x01Tuk")
    words = struct.unpack_from("<16384I", image, start)
    _, blocks, origin, rules = words[:4]
    origin = address + (origin ^ 2**31) - 2**31
    found = {}
    for block in range(blocks):
        size, pages, first = words[4 + blocks + 3 * block:][:3]
        entries = words[first:words.index(2**32 - 1, first)]
        offsets = [entry >> 15 for entry in entries]
        assert list(struct.unpack_from(f"<{size // 128 + 1}H", image, start + 4 * pages)) == [
            bisect.bisect(offsets, offset) - 1 for offset in range(0, size + 1, 128)]
        for entry in entries:
            rule = rules + 3 * (entry & 0x7ff)
            found[origin + words[4 + block] + (entry >> 15)] = words[rule:rule + 3]
    return found


def stated_rows(elf):
    """Each row of readelf's: its address, and its columns by name."""
    names = []
    for line in output_of("readelf", "-wF", elf).splitlines():
        if re.match(r" +LOC", line):
            names = line.split()
        elif re.match(r"\w{8,16} +\w+\+\d+ ", line) and int(line.split()[0], 16):
            yield int(line.split()[0], 16), dict(zip(names, re.sub(r" \(\w+\)", "", line).split()))


@pytest.mark.parametrize("cpu", BASES)
def test_the_rules_from_the_instructions_are_gccs(tmp_path, cpu):
    elf = link(tmp_path, cpu)
    rows = list(stated_rows(elf))
    output_of("llvm-objcopy", "-R", ".eh_frame", "-R", ".debug_frame", elf)
    assert kprof("unwind", elf).returncode == 0
    table = table_in(elf)
    starts, agreed = sorted(table), 0
    for address, row in rows:
        sp, return_address, _ = table[starts[bisect.bisect(starts, address) - 1]]
        base, frame_bytes = row["CFA"].split("+")
        if sp & 3 == 3 and base == BASES[cpu][sp >> 2 & 1] and sp >> 4 == int(frame_bytes):
            saved = row.get("ra", "u")
            agreed += not saved.startswith("c") or (
                return_address == (int(frame_bytes) + int(saved[1:])) << 4 | 2)
    # The rest are from another base, or in padding, where a row begins after each return.
    assert len(rows) > 200 and agreed > 0.97 * len(rows)


@pytest.fixture(scope="module")
def cramped(tmp_path_factory):
    return link(tmp_path_factory.mktemp("cramped"), "amd64", 64)


def test_too_little_room_is_refused_with_a_size_that_does(tmp_path, cramped):
    before = cramped.read_bytes()
    result = kprof("unwind", cramped)
    assert result.returncode == 1 and cramped.read_bytes() == before
    elf = link(tmp_path, "amd64", re.search(r"-DKPROF_UNWIND_BYTES=(\d+)", result.stderr)[1])
    empty, result = elf.read_bytes(), kprof("unwind", elf)
    used, room = map(int, re.search(r"takes (\d+) of its (\d+) bytes", result.stdout).groups())
    filled, start = elf.read_bytes(), empty.index(b"\x01Tuk")
    assert used <= room < used + 512 and filled != empty
    assert filled[:start] + filled[start + used:] == empty[:start] + empty[start + used:]
    assert kprof("unwind", "--quiet", elf).stdout == "" and elf.read_bytes() == filled


@pytest.mark.parametrize("change, cause", [
    (lambda image: image.replace(b"kprof_unwind_table", b"kprof_unwind_other"), "no room for one"),
    (lambda image: image.replace(b"\x01Tuk", b"\x02Tuk"), "newer than this kprof"),
    (lambda image: image.replace(b"\x01Tuk", b"junk"), "is not kprof's"),
    (lambda image: image[:18] + b"\x08\x00" + image[20:], "does not know this CPU"),
    (lambda image: image[:3000], "kernel.elf"), (lambda image: b"text", "as an ELF file")])
def test_a_file_that_can_have_no_table_is_left_alone(tmp_path, cramped, change, cause):
    elf = tmp_path / "kernel.elf"
    elf.write_bytes(change(cramped.read_bytes()))
    result = kprof("unwind", elf)
    assert result.returncode == 1 and cause in result.stderr
    assert elf.read_bytes() == change(cramped.read_bytes())


def test_it_takes_one_file(cramped):
    assert [kprof("unwind", *[cramped] * count).returncode for count in (0, 2)] == [2, 2]
