"""Kernels in Rust and C++, and the calls that take only scalars."""

import re

import pytest

from harness import ROOT, kprof, kprof_json, make, output_of
from targets import run_example


def stacks_of(log):
    folded = kprof("export", "--format", "folded", "-o", "-", log).stdout
    rows = [line.rsplit(" ", 1) for line in folded.splitlines()]
    return {stack: int(count) / sum(int(row[1]) for row in rows) for stack, count in rows}


def test_a_rust_kernel_gives_the_known_answers_by_rusts_names(tmp_path):
    run_example("amd64", tmp_path, WRITTEN_IN="rust")
    assert [path.name for path in tmp_path.glob("*.c.o")] == ["kprof.c.o"]
    stacks, run = stacks_of(tmp_path / "console.log"), "boot;example_main;kernel::workload::run"
    assert stacks[f"{run};kernel::workload::seventy"] == pytest.approx(0.7, abs=0.02)
    assert stacks[f"{run};kernel::workload::thirty"] == pytest.approx(0.3, abs=0.02)
    assert kprof_json(tmp_path / "console.log")["notes"] == []
    assert "nop; nop" in kprof("annotate", "kernel::workload::thirty",
                               tmp_path / "console.log").stdout


@pytest.mark.parametrize("cpu, compiler", [("amd64", "gcc"), ("cortex-m3", "gcc"),
                                           ("powerpc", "clang")])
def test_a_cplusplus_kernel_gives_the_known_answers_through_virtual_calls(tmp_path, cpu, compiler):
    assert "passed its check" in run_example(cpu, tmp_path, WRITTEN_IN="c++", COMPILER=compiler)
    log = tmp_path / "console.log"
    stacks, named = stacks_of(log), kprof_json(log)["named"]
    for percent in (70, 30):
        name = f"jobs::Burner<{percent}>::run() const"
        assert 100 * stacks[f"boot;example_main;workload;{name}"] == pytest.approx(percent, abs=2)
        assert named[name]["calls"] == 100


@pytest.mark.parametrize("cpu", ["powerpc", "i386"])
def test_fields_set_by_name_equal_those_set_in_c(tmp_path, cpu):
    """On a big-endian and a 32-bit CPU: the same kernel, with no struct passed."""
    (tmp_path / "scalars.h").write_text("""
        #define kprof_init(config) (                                  \\
            kprof_configure("cycles_hz", (config)->cycles_hz) |       \\
            kprof_configure("bintr", (config)->bintr) |               \\
            kprof_configure("eintr", (config)->eintr) |               \\
            kprof_configure("name", (uintfptr_t)"by name") |          \\
            kprof_init_scalars((config)->arena, (config)->arena_bytes, (config)->text_start, \\
                               (config)->text_end, (config)->rate_hz))
        """)
    (tmp_path / "main.c").write_text(
        f'#include "kprof.h"\n#include "scalars.h"\n#include "{ROOT}/qemu/examples/main.c"\n')
    run_example(cpu, tmp_path, c_MAIN=tmp_path / "main.c",
                EXAMPLE_FLAGS="-DKPROF_WITH_SCALARS=1 -UKPROF_WITH_CHECK -Wno-unused-value")
    info = kprof("info", tmp_path / "console.log", tmp_path / "kernel.elf").stdout
    report = kprof_json(tmp_path / "console.log", tmp_path / "kernel.elf")
    named, seconds = report["named"], float(re.search(r"sampled +for (\S+) sec", info)[1])
    assert "by name" in info and seconds == pytest.approx(report["ticks"] / 10000, rel=0.02)
    assert [caller["name"] for caller in named["timer_stub"]["callers"]] == ["bintr"]


def test_every_field_of_the_configuration_can_be_set_by_name():
    layout = output_of("clang", "-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete",
                       ROOT / "include/kprof/kprof.h")
    [config] = re.findall(r"\| struct kprof_config\n(.*?)\[sizeof", layout, re.S)
    fields = set()
    for kind, name in re.findall(r"\|   (\S.*) (\w+)$", config, re.M):
        fields |= {f"{name}.start", f"{name}.end"} if "kprof_section" in kind else {name}
    table = re.findall(r"CONFIG_FIELD\(([\w.]+)\),", (ROOT / "kern/control/scalars.c").read_text())
    assert fields - {*table} == {"arena", "arena_bytes", "text_start", "text_end", "rate_hz"}


@pytest.mark.parametrize("settings, message", [
    ("WRITTEN_IN=zig", "must be c, c++ or rust"), ("WRITTEN_IN=rust ARCH=i386", "only ARCH=amd64"),
    ("WRITTEN_IN=c++ RECORD=trace", "only RECORD=samples")])
def test_an_example_that_does_not_exist_is_refused(settings, message):
    result = make("example", *settings.split())
    assert result.returncode != 0 and message in result.stdout
