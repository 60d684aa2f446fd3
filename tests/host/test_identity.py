"""Each profile gets its own ELF file, even with no build ID. The kernels are Linux programs."""

import struct
from functools import reduce

import pytest

from dump_spec import make_dump
from harness import ROOT, kprof, kprof_json, output_of

DIST = ROOT / "build/dist"
MAIN = r"""
#include <stdio.h>
#include "kprof.h"
extern char __executable_start[], etext[];
void hot(void);
static kprof_u64 arena[512];
static void put(int character) { putchar(character); }
int main(void)
{
    struct kprof_config config = {.arena = arena, .arena_bytes = sizeof arena, .rate_hz = 100,
        .text_start = START, .text_end = END, .clock_is_independent = 1};
    kprof_init(&config);
    kprof_start(KPROF_SAMPLES);
    profclock(1000, 0, (uintfptr_t)hot + 2);
    return kprof_print(put);
}
"""


def function(name, nops=32):
    return f'void {name}(void) {{ __asm__(".rept {nops}; nop; .endr"); }}\n'


def run_port(folder, core, before, after="", start="__executable_start", end="etext"):
    """`before` and `after` are the code on each side of kprof's. Gives the log and the ELF file."""
    folder.mkdir()
    for name, text in (("main.c", MAIN), ("before.c", before), ("after.c", after)):
        (folder / name).write_text(text)
    output_of("gcc", "-no-pie", "-Wl,--build-id=none", f"-I{DIST}", "-DKPROF_WITH_ARCS=0",
              f"-DSTART=(uintfptr_t){start}", f"-DEND=(uintfptr_t){end}", "main.c", "before.c",
              core, "after.c", "-o", "kernel.elf", cwd=folder)
    (folder / "log").write_text(output_of(folder / "kernel.elf"))
    return folder / "log", folder / "kernel.elf"


HOT_FIRST = function("hot") + function("cold", 33)
BUILDS = {
    "old": (HOT_FIRST, ""),
    "moved": (function("unused", 200) + HOT_FIRST, ""),
    "swapped": (function("cold", 33) + function("hot"), ""),
    "longer": (HOT_FIRST, function("unused", 3000)),
}


@pytest.fixture(scope="module")
def cores(tmp_path_factory):
    """With a checksum, and with only what release 1.0 gives."""
    folder = tmp_path_factory.mktemp("cores")
    for checksum in (0, 1):
        output_of("gcc", "-fno-pie", "-DKPROF_WITH_ARCS=0", f"-DKPROF_WITH_CHECKSUM={checksum}",
                  "-c", DIST / "kprof.c", "-o", folder / f"{checksum}.o")
    return [folder / "0.o", folder / "1.o"]


@pytest.fixture(scope="module")
def builds(tmp_path_factory, cores):
    folder = tmp_path_factory.mktemp("builds")
    return {(name, checksum): run_port(folder / f"{name}{checksum}", cores[checksum], *code)
            for name, code in BUILDS.items() for checksum in (0, 1)}


def doubts(*arguments):
    return [note for note in kprof_json(*arguments)["notes"] if "may not be the" in note]


def test_the_right_file_is_not_doubted(builds):
    for log, elf in builds.values():
        assert doubts(log, elf) == [] and kprof_json(log)["named"]["hot"]["self"] == 1000


@pytest.mark.parametrize("checksum", [0, 1])
@pytest.mark.parametrize("verb", ["report", "info", "annotate hot", "flame -o -",
                                  "export --format gmon -o -"])
def test_a_file_whose_functions_have_moved_is_refused(builds, checksum, verb):
    result = kprof(*verb.split(), builds["old", checksum][0], builds["moved", checksum][1])
    assert result.returncode == 1 and result.stdout == ""
    assert "is not the kernel of" in result.stderr and "other addresses" in result.stderr


@pytest.mark.parametrize("other, checksum, reason", [
    ("swapped", 1, "code differs"), ("longer", 0, "another length")])
def test_a_file_that_differs_less_is_doubted(builds, tmp_path, other, checksum, reason):
    log, elf = builds["old", checksum][0], builds[other, checksum][1]
    assert reason in doubts(log, elf)[0]
    assert kprof("merge", "-o", tmp_path / "sum", log).returncode == 0
    assert reason in doubts(tmp_path / "sum", elf)[0]


@pytest.mark.parametrize("other, checksum", [("moved", 0), ("moved", 1), ("swapped", 1)])
def test_each_profile_takes_its_own_file(builds, other, checksum):
    (old, old_elf), (new, new_elf) = builds["old", checksum], builds[other, checksum]
    for elves in ([], [old_elf, new_elf], [new_elf, old_elf], *[[old_elf]] * (other == "moved")):
        result = kprof("diff", "--fail-above", "1", old, new, *elves)
        assert result.returncode == 0 and "may not be" not in result.stdout, result.stderr
    for elves in ([], [new_elf, old_elf]):
        rows = kprof_json(old, new, *elves)["functions"]
        assert [(row["name"], row["self"]) for row in rows] == [("hot", 1000)] * 2


def test_a_text_range_that_is_not_all_mapped_is_not_read(tmp_path, cores):
    log, elf = run_port(tmp_path / "wide", cores[1], HOT_FIRST, start="0", end="0x40000000")
    assert doubts(log, elf) == [] and kprof_json(log, elf)["named"]["hot"]["self"] == 1000


def test_gaps_between_sections_may_be_erased_flash(tmp_path):
    (tmp_path / "k.s").write_text(".text; .globl _start; _start: kprof_idle: .fill 3, 1, 0x90\n"
                                  '.section .more, "ax"; .balign 16; hot: .fill 5, 1, 0xc3\n')
    output_of("gcc", "-nostdlib", "-static", "-Wl,--build-id=none,-Ttext=0x10000", "k.s",
              "-o", "kernel.elf", cwd=tmp_path)
    for gap, is_doubted in ((0, False), (0xff, False), (0x55, True)):
        code = bytes([0x90] * 3 + [gap] * 13 + [0xc3] * 5)
        checksum = reduce(lambda total, byte: (total ^ byte) * 0x01000193 % 2**32, code, 0x811c9dc5)
        (tmp_path / "dump").write_bytes(make_dump(
            (1, 62, 8, 0, 1, 0, 100, 0, 0),
            (3, 0, 0, 0x10000, 21, 0, b"kernel", b"", struct.pack("<3I", 0, 21, checksum)),
            (4, 0, 4, 0x10000)))  # the idle marker
        assert bool(doubts(tmp_path / "dump", tmp_path / "kernel.elf")) == is_doubted


PATCHED = r"""
#include <stdio.h>
#include <sys/mman.h>
#include "kprof.h"
extern char __executable_start[], etext[], __start___mcount_loc[], __stop___mcount_loc[];
static kprof_u64 arena[8192];
static void put(int character) { putchar(character); }
static int patch_text(void (*rewrite)(uintfptr_t alias))
{
    mprotect(__executable_start, etext - __executable_start, PROT_READ | PROT_WRITE | PROT_EXEC);
    rewrite(0);
    return 0;
}
int main(void)
{
    struct kprof_config config = {.arena = arena, .arena_bytes = sizeof arena, .rate_hz = 100,
        .text_start = (uintfptr_t)__executable_start, .text_end = (uintfptr_t)etext,
        .entry_sites = {__start___mcount_loc, __stop___mcount_loc}, .patch_text = patch_text};
    const volatile char *site = *(char **)__start___mcount_loc;
    char before = *site;
    kprof_init(&config);
    return kprof_print(put) || *site == before;
}
"""


def test_patched_hook_sites_do_not_change_a_kernels_identity(tmp_path):
    (tmp_path / "main.c").write_text(PATCHED)
    flags = ["-fno-pie", f"-I{DIST}", "-DKPROF_WITH_PATCHING=1"]
    output_of("gcc", *flags, "-pg", "-mfentry", "-mrecord-mcount", "-c", "main.c", cwd=tmp_path)
    output_of("gcc", *flags, "-no-pie", "-Wl,--build-id=none", "main.o", DIST / "kprof.c",
              "-o", "kernel.elf", cwd=tmp_path)
    (tmp_path / "log").write_text(output_of(tmp_path / "kernel.elf"))
    assert doubts(tmp_path / "log") == []
    image = (tmp_path / "kernel.elf").read_bytes()
    protection = bytes.fromhex("ba07000000")  # mov $7, %edx, which lies between two sites
    (tmp_path / "other.elf").write_bytes(image.replace(protection, bytes.fromhex("ba03000000"), 1))
    assert "code differs" in doubts(tmp_path / "log", tmp_path / "other.elf")[0]
