"""Coverage, conditions and value profiles with GCC 14 to 16."""

import json

import pytest

import test_coverage as in_kernel
import test_gcda as hosted
from harness import GUEST, make, output_of
from targets import prefix

DECISION = GUEST / "conditions.c"
LINE = 4
FLAGS = ["--coverage", "-fcondition-coverage"]
EVERY_GCC = ["gcc-14", "gcc-15", "gcc-16"]
OLDEST_AND_NEWEST = pytest.mark.parametrize("cross", ["gcc-14", "gcc-16"], indirect=True)


@pytest.fixture(params=EVERY_GCC)
def cross(request):
    return prefix("amd64", request.param)


@pytest.fixture
def arch():
    return "amd64"


def cases(*triples):
    """The argument that tries each (a, b, c)."""
    return sum(1 << (4 * a + 2 * b + c) for a, b, c in triples)


def uncovered(cross, gcda):
    [file] = json.loads(output_of(f"{cross}gcov", "-j", "-t", "--conditions", gcda))["files"]
    [[decision]] = [line["conditions"] for line in file["lines"] if line["line_number"] == LINE]
    assert decision["count"] == 6
    return decision["not_covered_true"], decision["not_covered_false"]


def test_hosted_runs_merge(tmp_path, cross):
    covered = hosted.Program(tmp_path / "build", GUEST / "covered.c", "COVERAGE", "--coverage",
                             cross=cross)
    hosted.test_runs_merge_directly_and_through_a_merged_dump(covered, tmp_path, cross)


def test_value_profiles_equal_those_of_libgcov(tmp_path, cross):
    hosted.test_value_profiles_equal_those_of_libgcov_merged_by_libgcov(tmp_path, cross)


def test_the_conditions_of_two_dumps_merge_as_in_libgcov(tmp_path, cross):
    runs = cases((1, 1, 0), (0, 0, 0)), cases((1, 1, 0), (0, 0, 1))
    program = hosted.Program(tmp_path / "build", DECISION, "COVERAGE", *FLAGS, cross=cross)
    hosted.export(tmp_path / "out", *map(program.dump, runs))
    ours = uncovered(cross, program.gcda(tmp_path / "out"))
    assert ours == ([], [1]) == uncovered(cross, program.run_with_libgcov(DECISION, FLAGS, *runs))


@OLDEST_AND_NEWEST
def test_the_kernel_has_the_conditions_of_a_hosted_program(tmp_path, cross):
    """With a false and c true, c decides alone. With a and b true, both decide."""
    tried = cases((1, 1, 0), (0, 0, 1))
    result = make("coverage", f"CROSS={cross}", f"OUT={tmp_path / 'out'}", f"KERNEL_SRC={DECISION}",
                  f"CMD=kbench extra 255; kgmon -r; kbench extra {tried}")
    assert result.returncode == 0, result.stdout
    [gcda] = (tmp_path / "out").rglob("conditions.c.gcda")
    program = hosted.Program(tmp_path / "build", DECISION, "COVERAGE", *FLAGS, cross=cross)
    assert (uncovered(cross, gcda) == ([], [0, 1, 2])
            == uncovered(cross, program.run_with_libgcov(DECISION, FLAGS, tried)))
    summary, _, *rows = (tmp_path / "out/conditions.txt").read_text().splitlines()
    assert f"{DECISION}:{LINE}: 3 of 6; not covered: 0 false, 1 false, 2 false" in rows
    covered, total = (sum(int(row.split()[word].strip(";")) for row in rows) for word in (1, 3))
    assert summary in result.stdout and f"({covered} of {total} outcomes)" in summary


@OLDEST_AND_NEWEST
def test_the_kernel_has_exact_function_line_and_branch_counts(arch, tmp_path, cross):
    in_kernel.test_one_command_has_exact_function_line_and_branch_counts(arch, tmp_path,
                                                                         {"CROSS": cross})


@pytest.mark.parametrize("cross", ["gcc-16"], indirect=True)
def test_the_kernel_has_exact_value_profiles_and_gains_by_them(guest, arch, cross):
    in_kernel.test_every_kind_of_value_profile_is_exact(guest, arch, {"CROSS": cross})
    in_kernel.test_a_guided_build_uses_its_profile_and_runs_fewer_instructions(arch,
                                                                               {"CROSS": cross})
