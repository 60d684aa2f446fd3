"""The tests of the two files and of the examples, with the compilers that users have today."""

import subprocess

import pytest

import test_examples as examples
import test_two_files as two_files
from harness import kprof_json
from targets import ALL_TARGETS, TARGETS, compiler, run_example

# conda-forge has GCC for these CPUs only.
GCCS = [("amd64", "gcc-14"), ("amd64", "gcc-15"), ("amd64", "gcc-16"), ("i386", "gcc-14"),
        ("i386", "gcc-16"), ("aarch64", "gcc-15")]
CLANG = "clang-23"


@pytest.mark.parametrize("cpu, name", [*GCCS, *((cpu, CLANG) for cpu in [*TARGETS, "aarch64"])])
def test_the_two_files_compile_cleanly_and_need_no_symbol(tmp_path, cpu, name):
    two_files.assert_self_contained(tmp_path, cpu, name, ["-O2"])


@pytest.mark.parametrize("cpu, name", [*GCCS, *((cpu, CLANG) for cpu in ALL_TARGETS)])
def test_samples_arcs_and_markers_give_the_known_answers(tmp_path, cpu, name):
    examples.test_samples_arcs_and_markers_give_the_known_answers(tmp_path, cpu, name)


@pytest.mark.parametrize("cpu, name, record", [
    ("aarch64", "gcc-15", "timing"), ("cortex-m3", CLANG, "trace"), ("riscv64", CLANG, "timing")])
def test_timing_and_traces_give_the_known_answers(tmp_path, cpu, name, record):
    examples.test_timing_and_traces_give_the_known_answers(tmp_path, cpu, name, record)


@pytest.mark.parametrize("cpu, name", [("amd64", "gcc-16"), ("cortex-m3", CLANG)])
def test_every_instruction_shows_its_true_callers(tmp_path, cpu, name):
    examples.test_every_instruction_shows_its_true_callers(tmp_path, cpu, name)


def test_a_plain_pg_is_refused_with_gcc_16_and_its_cure_counts_exactly(tmp_path):
    (tmp_path / "user.c").write_text("void _start(void) {}")
    refused = subprocess.run(
        [*compiler("amd64", "gcc-16"), "-pg", "-mno-fentry", "-fno-pie", "-nostdlib", "-static",
         "user.c", two_files.DIST / "kprof.c"], cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode != 0 and "miscompiles a plain -pg; add -mfentry" in refused.stderr
    run_example("amd64", tmp_path, COMPILER="gcc-16",
                samples_FLAGS="-pg -mno-fentry -fno-shrink-wrap -DKPROF_WITH_MCOUNT=1")
    examples.assert_known_answers(kprof_json(tmp_path / "console.log"), 0.02)
