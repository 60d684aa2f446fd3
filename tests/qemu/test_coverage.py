"""Coverage, value profiles and guided builds of the reference kernel."""

import json
import re

import pytest

import self_coverage
from gcov_tools import read_counters, read_info, top_values
from harness import CROSS, GUEST, ROOT, assignments, kprof, make, output_of

SOURCE = GUEST / "covered.c"
LINE = {found[1]: number for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
        if (found := re.search(r"/\* (\w+) \*/", text))}


@pytest.fixture
def toolchain():
    """Variables for make that choose another compiler. tests/toolchains gives some."""
    return {}


def exported(run, name, *more):
    result = kprof("export", "--format", "gcda", "-o", run.out / "gcda", run.out / "kprof.out",
                   *more)
    assert result.returncode == 0, result.stderr
    [gcda] = (run.out / "gcda").rglob(f"{name}.gcda")
    return gcda


def function_counts(run, *more):
    report = output_of(CROSS[run.arch] + "gcov", "-j", "-t", exported(run, "covered.c", *more))
    return {function["name"]: function["execution_count"]
            for function in json.loads(report)["files"][0]["functions"]}


def test_one_command_has_exact_function_line_and_branch_counts(arch, tmp_path, toolchain):
    result = make("coverage", f"ARCH={arch}", f"OUT={tmp_path}", f"KERNEL_SRC={SOURCE}",
                  "CMD=kbench extra 77; kgmon -r; kbench extra 3000", *assignments(toolchain))
    assert result.returncode == 0, result.stdout
    assert ("conditions" in result.stdout) == bool(toolchain)
    files = read_info(tmp_path / "coverage.info")
    covered = files[str(SOURCE)]
    assert covered.functions == {"kbench_extra": 1, "third": 1000, "never": 0}
    assert {name: covered.lines[line] for name, line in LINE.items()} == {
        "third": 1000, "never": 0, "once": 1, "loop": 3001, "choice": 3000, "rest": 2000,
        "impossible": 1}
    assert [sorted(covered.branches[LINE[name]]) for name in ("loop", "choice", "impossible")] == [
        [1, 3000], [1000, 2000], [0, 1]]
    assert set(files[str(ROOT / "qemu/kernel/pipe.c")].functions.values()) == {0}
    assert files[str(ROOT / "qemu/kernel/main.c")].functions["kernel_main"] == 0
    assert all(0 <= count < 2**32 for file in files.values() for count in file.lines.values())
    [page] = (tmp_path / "coverage").rglob("covered.c.func.html")
    assert re.search(r">never<.*?>0<", page.read_text(), re.S)


def test_runs_of_one_build_merge(guest):
    first, second = (guest(f"kbench extra {n}; kgmon -P", kernel="covered.c", PROFILE="coverage")
                     for n in (30, 600))
    assert function_counts(first, second.out / "kprof.out")["third"] == 210


@pytest.mark.parametrize("arch", ["amd64", "i386"])
def test_x86_counts_are_exact_on_four_cpus(guest):
    run = guest("kbench -j 4 extra 300000; kgmon -P", kernel="covered.c", PROFILE="coverage", SMP=4,
                ICOUNT=0)
    assert function_counts(run) == {"kbench_extra": 4, "third": 400000, "never": 0}


def test_every_kind_of_value_profile_is_exact(guest, arch, toolchain):
    run = guest("kbench extra 100; kgmon -r; kbench extra 1000; kgmon -P", kernel="valued.c",
                PROFILE="values", **toolchain)
    cross = toolchain.get("CROSS", CROSS[arch])
    functions = sorted(read_counters(exported(run, "valued.c"), cross),
                       key=lambda function: function["time_profiler"])
    extra, dispatch, common, divide, modulo, many, fill, rare = functions
    assert extra["time_profiler"] > [0] and max(extra["arcs"]) <= 1000
    assert top_values(dispatch["indirect_call"]) == (1000,
                                                     {common["ident"]: 700, rare["ident"]: 300})
    assert top_values(divide["topn"]) == (1000, {7: 750, 1000: 250})
    assert modulo["pow2"] == [200, 800]
    assert modulo["interval"] == [500, 0, 500, 0]  # of the quotient: 0, 1, more, less
    total, values = top_values(many["topn"])
    assert (total, values[3], len(values)) == (1000, 500, 32)
    assert fill["average"] == [20 * 1000, 1000] and fill["ior"][0] % 256 == 16 | 64
    if arch != "powerpc":
        code = output_of(CROSS[arch] + "objdump", "-d", run.out / "kernel.elf")
        assert "__gcov_info_to_gcda" in code and not re.search(r"%[xy]?mm\d", code)


def test_value_profiles_survive_four_cpus_and_a_full_table(guest):
    run = guest("kbench -j 4 extra 1000; kbench -j 4 pipe 200; kgmon -P", kernel="valued.c",
                PROFILE="values", SMP=4, ICOUNT=0, BOOTARGS="values=8")
    assert run.numbers(r"lost: (\d+) values were not profiled")[0] > 1000
    assert exported(run, "file.c")


def test_a_guided_build_uses_its_profile_and_runs_fewer_instructions(arch, toolchain):
    result = make("pgo", f"ARCH={arch}", *assignments(toolchain))
    assert result.returncode == 0, result.stdout
    before, after = map(int, re.search(r"(\d+) before, (\d+) after", result.stdout).groups())
    assert 10_000_000 < after < before
    dumps = ROOT / re.search(r"dumps are under (.*)\.", result.stdout)[1] / "qemu" / "kernel"
    assert "speculative call fd_write" in (dumps / "file.c.o.estimate").read_text()
    # kbench makes 100,000 system calls in its first workload alone.
    calls = re.search(r"^syscall_dispatch/.*?Function flags: count:(\d+) \(precise\)",
                      (dumps / "syscall.c.o.profile").read_text(), re.S | re.M)[1]
    assert 100_000 < int(calls) < 200_000


def test_the_tests_run_most_lines_of_the_core(tmp_path):
    lines = self_coverage.measure(tmp_path)
    sources = {str(path.relative_to(ROOT)) for path in ROOT.glob("kern/**/*.c")}
    # Data; and what only kernels with hooks, or with other CPUs, can run.
    assert sources - set(lines) == {"kern/counts/unwind_table.c", "kern/control/patching.c",
                                    "kern/measures/pmu.c"}
    assert self_coverage.share(lines) >= self_coverage.TARGET
