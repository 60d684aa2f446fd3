"""Symbols and lines from a separate debug file, and what is said when it will not do."""

import os
import shutil

import pytest

from dump_spec import make_dump
from harness import kprof, kprof_json, output_of, text_symbols
from test_images import build_id

SOURCE = """void first(void) { __asm__ volatile("nop"); }
void %s(void) { __asm__ volatile("int3"); }
"""
HOT = ["k.c:2 hot"]


def build(folder, has_id=False, link=True, name="hot", flags=()):
    """Leaves whole.elf, its two parts kernel.elf and kernel.debug, and a dump of its line 2."""
    folder.mkdir(exist_ok=True)
    (folder / "k.c").write_text(SOURCE % name)
    for command in (
            ["gcc", "-O1", "-g", "-nostdlib", "-static", "-fcf-protection=none", "-Wl,-efirst",
             f"-Wl,--build-id={'sha1' if has_id else 'none'}", *flags, "k.c", "-o", "whole.elf"],
            ["objcopy", "--only-keep-debug", "whole.elf", "kernel.debug"],
            ["objcopy", "--strip-debug" if "-c" in flags else "--strip-all",
             *["--add-gnu-debuglink=kernel.debug"] * link, "whole.elf", "kernel.elf"]):
        output_of(*command, cwd=folder)
    (start, _), (hot, _) = text_symbols("amd64", folder / "whole.elf")
    image = (3, 0, 0, start, 64, 0, b"kernel", build_id(folder / "whole.elf"))
    (folder / "dump").write_bytes(
        make_dump((1, 62, 8, 0, 1, 0, 100), image, (6, 0, 0, hot - start, 5)))
    return folder / "dump"


def lines(*arguments):
    return [name.split("/")[-1] for name in kprof_json("--by", "line", *arguments)["named"]]


def move(path, to):
    to.parent.mkdir(parents=True, exist_ok=True)
    return shutil.move(path, to)


@pytest.mark.parametrize("place", ["kernel.debug", ".debug/kernel.debug", "far/kernel.debug"])
def test_the_debug_link_is_followed(tmp_path, place):
    dump = build(tmp_path)
    move(tmp_path / "kernel.debug", tmp_path / place)
    assert lines(dump, "--search", tmp_path / "far") == HOT
    assert "stripped" not in kprof("report", dump, "--search", tmp_path / "far").stdout


def test_a_relocatable_module_has_a_debug_file_too(tmp_path):
    assert lines(build(tmp_path, flags=["-c"])) == HOT


@pytest.mark.parametrize("keeps_stripped", [True, False])
def test_build_id_folders_are_searched(tmp_path, keeps_stripped):
    dump = build(tmp_path, has_id=True, link=False)
    digits = build_id(tmp_path / "kernel.elf").hex()
    move(tmp_path / "kernel.debug", tmp_path / f"far/.build-id/{digits[:2]}/{digits[2:]}.debug")
    if not keeps_stripped:
        os.remove(tmp_path / "kernel.elf")
    assert lines(dump, "--search", tmp_path / "far") == HOT


@pytest.mark.parametrize("has_id, link", [(True, False), (False, True), (False, False)])
def test_a_named_debug_file_gives_the_lines_and_the_stripped_one_the_code(tmp_path, has_id, link):
    dump = build(tmp_path, has_id, link)
    files = [tmp_path / "kernel.elf", move(tmp_path / "kernel.debug", tmp_path / "far/symbols")]
    for order in (files, files[::-1]):
        listing = kprof("annotate", "hot", dump, *order).stdout
        assert 'void hot(void) { __asm__ volatile("int3"); }' in listing
        assert listing.count("int3") == 2
        assert ("is taken for the debug file" in listing) == (not has_id and not link)


@pytest.mark.parametrize("has_id", [True, False])
def test_a_debug_file_of_another_build_is_not_believed(tmp_path, has_id):
    dump = build(tmp_path, has_id)
    build(tmp_path / "other", has_id, name="old")
    stale = move(tmp_path / "other/kernel.debug", tmp_path / "kernel.debug")
    for named in ([], [stale, tmp_path / "kernel.elf"]):
        assert [name[:2] for name in kprof_json(dump, *named)["named"]] == ["0x"]
        assert f"Cannot use {stale}, the debug file of" in kprof("report", dump, *named).stdout


def test_a_missing_or_broken_debug_file_is_named(tmp_path):
    dump = build(tmp_path)
    (tmp_path / "kernel.debug").write_text("version https://git-lfs")
    assert f"Cannot use {tmp_path}/kernel.debug" in kprof("report", dump).stdout
    os.remove(tmp_path / "kernel.debug")
    assert "Cannot find kernel.debug" in kprof("report", dump).stdout


def test_a_missing_debug_file_is_no_news_while_the_symbols_are_enough(tmp_path):
    dump = build(tmp_path, flags=["-c"])
    os.remove(tmp_path / "kernel.debug")
    assert "kernel.debug" not in kprof("report", dump).stdout
    assert "Cannot find kernel.debug" in kprof("report", "--by", "line", dump).stdout
