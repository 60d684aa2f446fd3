"""gmon.out files from anyone, and the estimate of inclusive time."""

import random
import re

import pytest

from harness import CROSS, Run, kprof, kprof_json, output_of
from synthetic import bsd_gmon, gnu_gmon, link_program

NAMES = ["main", "a", "b", "leaf"]
TICKS = [10, 20, 30, 40]
ARCS = [(0, 1, 1), (0, 2, 1), (1, 3, 3), (2, 3, 1), (3, 3, 5)]


def write(path, data):
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("encode", [gnu_gmon, bsd_gmon])
def test_both_formats_read_as_gprof_reads_them(arch, tmp_path, encode):
    elf = link_program(arch, tmp_path / "program", NAMES)
    gmon = write(tmp_path / "gmon.out", encode(arch, TICKS, ARCS))
    named, theirs = kprof_json(gmon, elf)["named"], Run(arch, tmp_path, 0, "").gprof(elf="program")
    assert [named[name]["self"] for name in NAMES] == TICKS
    assert [named[name]["total"] for name in NAMES] == [100, 50, 40, 40]
    assert all(named[name]["calls"] == theirs.calls[name] for name in NAMES)
    assert named["leaf"]["recursive_calls"] == 5
    assert "only estimated from call counts" in kprof("report", gmon, elf).stdout


@pytest.mark.parametrize("encode", [gnu_gmon, bsd_gmon])
def test_without_an_elf_the_word_size_is_found_and_addresses_are_shown(arch, tmp_path, encode):
    report = kprof_json(write(tmp_path / "gmon.out", encode(arch, TICKS, ARCS)))
    assert report["named"]["0x100060"]["self"] == 40
    assert "No ELF file for program" in report["notes"][0]


def test_a_bin_is_shared_by_overlap(tmp_path):
    elf = link_program("amd64", tmp_path / "program", NAMES)
    gmon = write(tmp_path / "gmon.out", gnu_gmon("amd64", [90, 30], bin_bytes=48))
    assert [kprof_json(gmon, elf)["named"][name]["self"] for name in NAMES[:3]] == [60, 40, 20]
    assert "120 samples are in bins that hold several" in kprof("report", gmon, elf).stdout
    gmon = write(tmp_path / "gmon.out", gnu_gmon("amd64", [90, 30]))
    assert "in bins" not in kprof("report", gmon, elf).stdout


def test_inputs_are_summed_and_merge_keeps_everything(arch, tmp_path):
    elf = link_program(arch, tmp_path / "program", NAMES)
    gnu = write(tmp_path / "gnu", gnu_gmon(arch, TICKS, ARCS, blocks=[(1, 777)]))
    bsd = write(tmp_path / "bsd", bsd_gmon(arch, TICKS, ARCS))
    assert kprof("merge", "-o", tmp_path / "sum", gnu, elf, bsd).returncode == 0
    assert kprof_json(tmp_path / "sum", elf) == kprof_json(gnu, bsd, elf)
    assert kprof_json(tmp_path / "sum")["named"]["leaf"]["self"] == 80
    assert " 777 " in kprof("annotate", "a", tmp_path / "sum", elf).stdout


def test_different_rates_are_not_summed(tmp_path):
    files = [write(tmp_path / str(rate), gnu_gmon("amd64", TICKS, rate=rate)) for rate in (10, 20)]
    result = kprof("report", *files)
    assert result.returncode == 1 and "at 20 Hz, and the files before it at 10 Hz" in result.stderr


def test_a_cut_file_gives_what_is_intact_and_status_3(tmp_path):
    elf = link_program("amd64", tmp_path / "program", NAMES)
    result = kprof("report", write(tmp_path / "cut", gnu_gmon("amd64", TICKS, ARCS)[:-3]), elf)
    assert result.returncode == 3 and "cut short" in result.stderr
    assert "100 samples" in result.stdout and "6 calls" in result.stdout


@pytest.mark.parametrize("seed", range(5))
def test_random_graphs_with_cycles_get_gprofs_totals(tmp_path, seed):
    chance, count = random.Random(seed), 40
    elf = link_program("amd64", tmp_path / "program", [f"f{index}" for index in range(count)])
    arcs = [(chance.randrange(count), chance.randrange(count), chance.randint(1, 99))
            for _ in range(60)]
    gmon = write(tmp_path / "gmon.out",
                 gnu_gmon("amd64", [chance.randint(1, 999) for _ in range(count)], arcs))
    named = kprof_json(gmon, elf)["named"]
    rows = re.findall(r"^\[\d+\] +[\d.]+ +([\d.]+) +([\d.]+) .*?(f\d+)( <cycle)?",
                      output_of(CROSS["amd64"] + "gprof", "-bq", elf, gmon), re.M)
    assert len(rows) == count
    for own, children, name, cycle in rows:
        assert named[name]["total"] / 100 == pytest.approx(float(own) + float(children), abs=0.011)
        assert bool(named[name]["cycle"]) == bool(cycle)


def test_a_position_independent_glibc_program(tmp_path):
    (tmp_path / "p.c").write_text("void leaf(void) { for (volatile int i = 0; i < 99999; i++); }\n"
                                  "int main(void) { for (int i = 0; i < 1234; i++) leaf(); }\n")
    output_of("gcc", "-pg", "-g", "-fPIE", "-pie", "p.c", "-o", "p", cwd=tmp_path)
    output_of("./p", cwd=tmp_path)
    leaf = kprof_json(tmp_path / "gmon.out", tmp_path / "p")["named"]["leaf"]
    assert [(edge["name"], edge["calls"]) for edge in leaf["callers"]] == [("main", 1234)]
    assert "p.c" in kprof("annotate", "leaf", tmp_path / "gmon.out", tmp_path / "p").stdout
