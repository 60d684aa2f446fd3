"""The host reads every field of an arena, in every layout that there has been."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from dump_spec import events, parse_dump
from harness import KGMON, ROOT, make, output_of
from targets import TARGETS, compiler, every_feature

ARENA_H, FIELDS_H = "kern/arena/arena.h", "userland/postmortem/fields.h"
LAYOUT = int(re.search(r"KPROF_ARENA_LAYOUT (\d+)", (ROOT / ARENA_H).read_text())[1])
# No field can join these without moving something that the assembly hooks reach.
FIXED_SIZE = {"arc_table", "narrow_arc", "wide_arc", "event", "timeline"}


def rows():
    """(layout, description) for each row of fields.h, by the preprocessor."""
    text = output_of("gcc", "-E", "-P", "-imacros", ROOT / FIELDS_H, "-", input="""
        #define ONE(name, kind, layout) ; layout name kind
        #define MANY(name, kind, first, count, layout) ; layout name[first] count kind
        #define TABLE(name, layout) ; layout name table
        #define STRUCT(name) @ name FIELDS_##name(ONE, MANY, TABLE)
        ARENA_STRUCTS(STRUCT)""")
    for struct in text.split("@")[1:]:
        name, *fields = struct.split(";")
        for layout, *words in map(str.split, fields):
            yield int(layout), f"{name.strip()}.{' '.join(words)}"


def structs():
    return list(dict.fromkeys(row.split(".")[0] for _, row in rows()))


def header_of(struct):
    return "kern/arena/measure_layout.h" if struct.startswith(("measure", "bill")) else ARENA_H


def copy_of(folder, *parts):
    for part in parts:
        shutil.copytree(ROOT / part, folder / part)
    return folder


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(), count=1, flags=re.S)
    assert count == 1, pattern
    path.write_text(text)


def complaints(tree, cpu, *flags):
    result = subprocess.run([*compiler(cpu, "gcc"), *flags, "-ffreestanding", "-fno-pie",
                             "-fsyntax-only", tree / "userland/postmortem/fields_check.c"],
                            capture_output=True, text=True, timeout=60)
    assert bool(result.returncode) == bool(result.stderr), result.stderr
    return result.stderr


@pytest.mark.parametrize("cpu", TARGETS)
def test_the_lists_describe_the_structs_of_each_cpu_with_any_features(cpu):
    for flags in (["-DKPROF_WITH_ARCS=0"], [], every_feature(cpu),
                  *([flag] for flag in every_feature(cpu) if "UNWIND" not in flag)):
        assert complaints(ROOT, cpu, *flags) == ""


@pytest.mark.parametrize("layout", range(1, LAYOUT + 1))
def test_a_layout_never_changes(layout):
    """A new layout gets a new file. Kernels have the old ones, so never edit those."""
    frozen = Path(__file__).with_name(f"layout-{layout}.txt").read_text().splitlines()
    assert [row for since, row in rows() if since <= layout] == frozen


def test_a_field_that_is_missing_from_the_lists_does_not_compile(tmp_path):
    tree = copy_of(tmp_path, "include", "arch", "kern", "userland/postmortem")
    for struct in sorted(set(structs()) - {"narrow_arc", "wide_arc"}):
        # Last of all, but for a flexible array. A 64-bit CPU may have padding to hide it in.
        edit(tree / header_of(struct),
             rf"(struct kprof_{struct} {{.*?\n)((?:[^\n]*\[\];[^\n]*\n)?}};)",
             r"\1#if KPROF_WITH_CHECK\nkprof_u8 forgotten;\n#endif\n\2")
        assert f"fields.h lacks a field of struct kprof_{struct}," in complaints(
            tree, "i386", *every_feature("i386"))
        shutil.copy(ROOT / header_of(struct), tree / header_of(struct))


@pytest.mark.parametrize("path, pattern, replacement, complaint", [
    (ARENA_H, "kprof_u32 is_timed;", "kprof_u32 forgotten[2], is_timed;", "before is_timed"),
    (ARENA_H, "id, parent_id,", "parent_id, id,", "before parent_id"),
    (ARENA_H, "kprof_u64 cycles_hz;", "struct kprof_count cycles_hz;", "wrong kind for cycles_hz"),
    ("include/kprof/format.h", r"KPROF_MARKERS\n", "KPROF_MARKER_NEW, KPROF_MARKERS\n",
     "lacks a field of struct kprof_arena"),
    (FIELDS_H, r"ONE\(laps, U32, 1\)", f"ONE(laps, U32, {LAYOUT + 1})", "raise KPROF_ARENA_LAYOUT"),
], ids=["inserted", "swapped", "retyped", "longer array", "layout not raised"])
def test_other_slips_do_not_compile(tmp_path, path, pattern, replacement, complaint):
    tree = copy_of(tmp_path, "include", "arch", "kern", "userland/postmortem")
    edit(tree / path, pattern, replacement)
    assert complaint in complaints(tree, "amd64")


@pytest.fixture(scope="module")
def later_kgmon(tmp_path_factory):
    """Of a release that follows docs/design.md to add a table, a marker, and a field that moves
    all the others in each struct that can grow."""
    tree = copy_of(tmp_path_factory.mktemp("later"), "include", "arch", "kern", "userland", "qemu",
                   "tests")
    shutil.copy(ROOT / "Makefile", tree)
    arena, fields, later = tree / ARENA_H, tree / FIELDS_H, LAYOUT + 1
    edit(arena, r"KPROF_ARENA_LAYOUT \d+", f"KPROF_ARENA_LAYOUT {later}")
    for struct in sorted(set(structs()) - FIXED_SIZE - {"arena"}):
        edit(tree / header_of(struct), rf"(struct kprof_{struct} {{)", r"\1 kprof_u32 added[2];")
        edit(fields, rf"(#define FIELDS_{struct}\(.*?\))", rf"\1 MANY(added, U32, 0, 2, {later})")
    edit(arena, "kprof_u32 mode;", "struct kprof_array more; kprof_u32 added, mode;")
    edit(fields, r"(ONE\(mode,)", rf"TABLE(more, {later}) ONE(added, U32, {later}) \1")
    markers = sum(int(row.split()[1]) for _, row in rows() if row.startswith("arena.markers["))
    edit(tree / "include/kprof/format.h", r"KPROF_MARKERS\n", "KPROF_MARKER_NEW, KPROF_MARKERS\n")
    edit(fields, r"(.*MANY\(markers.*?\))", rf"\1 MANY(markers, U64, {markers}, 1, {later})")
    # A table cannot be forgotten either.
    result = make("-C", tree, "build/host/userland/postmortem/tables.c.o")
    assert result.returncode != 0 and re.search(r"error: .*\bmore\b", result.stdout)
    edit(tree / "userland/postmortem/tables.c", "(struct table labels =)",
         r"struct table more = list_of(shape_of_name(), 8); \1")
    result = make("-C", tree, "build/bin/kgmon", "CFLAGS=-O0")
    assert result.returncode == 0, result.stdout
    return tree / "build/bin/kgmon"


def test_a_later_release_reads_the_same_from_this_arena(guest, later_kgmon, tmp_path):
    run = guest("kgmon -b -g -e alloc; kbench fork 30; modload primes.ko; kbench module 3000;"
                "modunload primes; kgmon -h; kgmon -t -o; kbench fork 3; kgmon -h",
                CORE=1, PROFILE="timing", SMP=2, BOOTARGS="events=2000")

    def read(program):
        status = output_of(program, "-M", run.out / "core")
        output_of(program, "-M", run.out / "core", "-P", cwd=tmp_path)
        return status, (tmp_path / "kprof.out").read_bytes()
    status, data = read(KGMON)
    dump = parse_dump(data)
    assert dump.arcs and dump.frames and dump.processes and list(events(data))
    assert read(later_kgmon) == (status, data)
