"""Lines and inlined functions of every byte of code, against llvm-symbolizer.

Where dropped code lies over real code, llvm-symbolizer is wrong too. So it is asked about the same
objects linked far from address 0.
"""

import re
import shutil
import struct

import pytest

from dump_spec import make_dump
from harness import kprof, output_of
from source_places import places_by_llvm, places_in_pprof
from targets import TARGETS, compiler

FAR = 0x1000000
HEADER = """extern volatile int sink;
#define INLINE static inline __attribute__((always_inline))
#define KEEP __attribute__((noinline))
INLINE void deep(int n) {
    sink = n * 3;
    if (__builtin_expect(sink == 7, 0))
        sink = sink * n + 9;
}
INLINE void shallow(int n) {
    sink = n;
    deep(n + sink);
    sink = sink + 1;
}
void entry(int n), far_away(int n);
"""
DEAD = "INLINE void erase(int n) {\n" + "    sink = sink * 5 + n;\n" * 60 + "}\n"
# Two dropped functions are as long as the one at address 0.
SOURCES = {"a.c": '#include "k.h"\nKEEP void work(int n);\n' + DEAD + """
void twin_above(int n) {
    sink = n;
    work(n);
    sink = 1;
}
void entry(int n) {
    sink = n;
    work(n);
    sink = 2;
}
void twin_below(int n) {
    sink = n;
    work(n);
    sink = 3;
}
__attribute__((used)) void dropped(int n) { erase(n); }
void work(int n) {
    while (n--)
        shallow(n);
    far_away(sink);
}
""", "b.c": '#include "k.h"\nvolatile int sink;\n' + DEAD + """
void dropped_too(int n) { erase(n); }
KEEP void far_away(int n) {
    for (; n; n--)
        shallow(n);
}
"""}
SCRIPT = """ENTRY(entry) SECTIONS {
    . = %d; .text : { KEEP(*(.start)) *(.text.entry) *(.text*) } . = %d + 0x100000;
    .bss : { *(.bss* .sbss*) } /DISCARD/ : { *(.eh_frame .ARM.exidx* .note*) } }
"""


def build(folder, cpu="amd64", name="gcc", linker="ld", flags="", sources=SOURCES, link=""):
    """Returns the program at address 0, and at FAR."""
    for file, text in {"k.h": HEADER, **sources}.items():
        (folder / file).write_text(text)
    command = [*compiler(cpu, name), "-O2", "-g", "-fno-pie", "-fno-asynchronous-unwind-tables",
               "-ffunction-sections", *["-fno-ipa-icf"] * (name == "gcc"), *flags.split()]
    output_of(*command, "-c", *sources, cwd=folder)
    by_gcc = name == "gcc" and "-flto" in flags
    start = ([*command, "-nostdlib", "-static", "-Wl,--gc-sections,--build-id=none"] if by_gcc else
             ["ld.lld" if linker == "lld" else f"{TARGETS[cpu][0]}-{linker}", "--gc-sections"])
    for output, base in (("k", 0), ("far", FAR)):
        (folder / "k.ld").write_text(SCRIPT % (base, base))
        output_of(*start, *link.split(), "-T", "k.ld", "-o", output,
                  *(file.split(".")[0] + ".o" for file in sources), cwd=folder)
    return folder / "k", folder / "far"


def code_of(elf):
    """The offset of each byte that a sized symbol holds."""
    rows = map(str.split, output_of("llvm-nm", "-S", elf).splitlines())
    return sorted({int(row[0], 16) // 2 * 2 % FAR + at for row in rows
                   if len(row) == 4 and row[2] in "tT" for at in range(int(row[1], 16))})


def dump_of(elf, offsets):
    header = elf.read_bytes()[:20]
    machine = int.from_bytes(header[18:], "big" if header[5] == 2 else "little")
    path = elf.parent / "dump"
    path.write_bytes(make_dump((1, machine, 4 * header[4], header[5] - 1, 1, 0, 100),
                               (3, 0, 0, 0, 4096, 0, b"k", b""),
                               *((6, 0, 0, offset, 1) for offset in offsets)))
    return path


def places(elf, offsets, *options):
    """Also the notes on debugging data."""
    out = elf.parent / "pprof"
    result = kprof("export", "--format", "pprof", "-o", out, dump_of(elf, offsets), elf, *options)
    assert result.returncode == 0, result.stderr
    return places_in_pprof(out), [line for line in result.stderr.splitlines()
                                  if re.search("DWARF|Inlined", line)]


def expected(far, offsets=None):
    found = places_by_llvm(far, [FAR + offset for offset in offsets or code_of(far)])
    assert any(frames[0][0] and "deep" in frames[0][0] for frames in found.values())
    return {address - FAR: frames for address, frames in found.items()}


def check(elf, far):
    assert code_of(elf) == code_of(far)
    assert places(elf, code_of(elf)) == (expected(far), [])


@pytest.mark.parametrize("cpu, name, linker, flags", [
    *((cpu, "gcc", "ld", "-gdwarf-5") for cpu in TARGETS),
    ("cortex-m3", "gcc", "ld", "-gdwarf-4"), ("cortex-m3", "clang", "lld", "-gdwarf-4"),
    ("i386", "gcc", "lld", "-gdwarf-3"), ("amd64", "gcc", "ld.gold", "-gdwarf-4"),
    ("powerpc", "clang", "lld", "-gdwarf-5"), ("amd64", "clang", "ld", "-gdwarf-5 -gdwarf64"),
    ("amd64", "clang", "lld", "-flto"), ("cortex-m3", "gcc", "ld", "-flto"),
    ("amd64", "gcc", "ld", "-xc++ -fno-exceptions")])
def test_dropped_code_lends_no_line_to_the_code_at_address_0(tmp_path, cpu, name, linker, flags):
    link = "-e _Z5entryi" if "c++" in flags else ""
    check(*build(tmp_path, cpu, name, linker, flags, link=link))


def test_all_ones_marks_dropped_code_too(tmp_path):
    mark = "-z dead-reloc-in-nonalloc=.debug_*=0xffffffff"
    elf, _ = build(tmp_path, "i386", "clang", "lld", link=mark)
    found = places(elf, code_of(elf))
    assert found == (expected(build(tmp_path, "i386", "clang", "lld")[1]), [])


START = '.section .start, "ax"\nreset:\n' + "    nop\n" * 16


@pytest.mark.parametrize("name", ["gcc", "clang"])
def test_start_up_code_with_bare_labels_keeps_its_lines(tmp_path, name):
    unused = '.section .text.unused, "ax"\nunused:\n' + "    nop\n" * 200
    elf, far = build(tmp_path, name=name, flags="-Wno-unused-command-line-argument",
                     sources={"unused.S": unused, "start.S": START, **SOURCES})
    start = {offset: [(None, "start.S", 3 + offset)] for offset in range(16)}
    assert places(elf, [*start, *code_of(elf)]) == ({**start, **expected(far)}, [])


def test_code_without_dwarf_gets_no_line_of_dropped_code(tmp_path):
    build(tmp_path)
    (tmp_path / "start.s").write_text(START)
    output_of("as", "start.s", "-o", "start.o", cwd=tmp_path)
    elf, _ = build(tmp_path, link="start.o")
    assert places(elf, range(16)) == (dict.fromkeys(range(16), [(None, "", 0)]), [])


def test_overlaid_code_gets_a_note_and_no_line(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.c").write_text(f'void {name}(void) {{ __asm__("nop"); }}')
    (tmp_path / "k.ld").write_text(
        "SECTIONS { OVERLAY 64 : { .one { a.o(.text) } .two { b.o(.text) } } }")
    output_of("gcc", "-g", "-fno-asynchronous-unwind-tables", "-c", "a.c", "b.c", cwd=tmp_path)
    output_of("ld", "-T", "k.ld", "a.o", "b.o", "-o", "k", cwd=tmp_path)
    found, [note] = places(tmp_path / "k", [65])
    assert found == {65: [(None, "", 0)]} and "gives several for one address" in note


@pytest.mark.parametrize("cpu, name, flags, packer", [
    ("cortex-m3", "gcc", "-gdwarf-5", None), ("powerpc", "gcc", "-gdwarf-4", None),
    ("amd64", "gcc", "-gdwarf-4 -fno-function-sections", "dwp"),
    ("i386", "gcc", "-gdwarf-5 -fno-function-sections", None),
    ("amd64", "clang", "-gdwarf-4 -fno-function-sections", None),
    ("amd64", "clang", "-gdwarf-5", "llvm-dwp"),
    ("i386", "clang", "-gdwarf-5 -fno-function-sections", "llvm-dwp")])
def test_split_dwarf_tells_what_whole_dwarf_does(tmp_path, cpu, name, flags, packer):
    whole = expected(build(tmp_path, cpu, name, flags=flags)[1])
    elf, _ = build(tmp_path, cpu, name, flags=flags + " -gsplit-dwarf")
    if packer:
        output_of(packer, "a.dwo", "b.dwo", "-o", "k.dwp", cwd=tmp_path)
        for unit in tmp_path.glob("*.dwo"):
            unit.unlink()
    assert places(elf, code_of(elf)) == (whole, [])


def test_a_dwo_file_is_searched_for_and_a_missing_or_stale_one_is_named(tmp_path):
    elf, _ = build(tmp_path, flags="-gsplit-dwarf")
    whole, _ = places(elf, code_of(elf))
    (tmp_path / "moved").mkdir()
    shutil.move(tmp_path / "b.dwo", tmp_path / "moved")
    assert places(elf, code_of(elf), "--search", tmp_path / "moved") == (whole, [])
    found, [note] = places(elf, code_of(elf))
    assert "b.dwo was not found" in note and found != whole
    assert all(found[offset][0][1:] == whole[offset][0][1:] for offset in whole)
    shutil.copy(tmp_path / "a.dwo", tmp_path / "b.dwo")
    assert "b.dwo is damaged or of another build" in places(elf, code_of(elf))[1][0]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("plain"))


@pytest.mark.parametrize("method", ["zlib-gabi", "zlib-gnu"])
def test_compressed_sections_are_read(plain, tmp_path, method):
    output_of("objcopy", f"--compress-debug-sections={method}", plain[0], tmp_path / "k")
    check(tmp_path / "k", plain[1])


@pytest.mark.parametrize("change", [
    "--remove-section=.debug_line", "--remove-section=.debug_abbrev", "--remove-section=.debug_str",
    "--remove-section=.debug_rnglists", "--update-section=.debug_info=noise",
    "--update-section=.debug_line=noise"])
def test_dwarf_that_cannot_be_read_gets_a_note(plain, tmp_path, change):
    (tmp_path / "noise").write_bytes(struct.pack("<IH", 60, 9) + bytes(range(58)))
    output_of("objcopy", change, plain[0], "k", cwd=tmp_path)
    dump = dump_of(tmp_path / "k", code_of(plain[0]))
    assert "cannot be read" in kprof("report", "--by", "line", "--inline", dump).stdout
    assert "DWARF" not in kprof("report", dump).stdout
