"""Hooks are no-ops until they are needed."""

import pytest

from harness import ARCHES, kprof_json
from targets import PATCHABLE, run_example
from true_stacks import folded, judge, sample_and_record

ON_X86 = pytest.mark.parametrize("arch", ARCHES[:2])
LOOK = "kbench extra 0; kbench extra 1"


def test_only_the_hooks_that_a_mode_needs_are_calls(guest):
    modes = ["true", "kgmon -b", "kgmon -h", "kgmon -r -B", "kgmon -t", "kgmon -r -b", "kgmon -h"]
    run = guest("; ".join(f"{mode}; {LOOK}" for mode in modes), kernel="hook_sites.c",
                PROFILE="timing")
    assert run.extras() == [0, 0, 100, 0, 0, 0, 100, 100, 100, 100, 100, 0, 0, 0]


def test_a_kernel_that_cannot_patch_keeps_its_calls_and_its_counts(guest):
    run = guest(f"{LOOK}; kgmon -b; {LOOK}; kgmon -h -p; {LOOK}", kernel="hook_sites.c",
                PROFILE="timing", BOOTARGS="patch=0")
    assert run.extras() == [100] * 6
    assert run.gprof().calls["kbench_extra"] == 2


@ON_X86
def test_a_modules_hooks_follow_the_kernels(guest):
    steps = ["modload crc.ko", "kgmon -b; kbench module 7", "modunload crc; modload primes.ko",
             "kbench module 50; kgmon -h -p", "kgmon -r -t",
             "modunload primes; kgmon -h; modload crc.ko"]
    run = guest("; ".join(f"{step}; kbench extra 2; kbench extra 3" for step in steps),
                kernel="hook_sites.c", PROFILE="timing")
    assert run.extras() == [0, 0, 100, 0, 100, 0, 0, 0, 100, 100, 0, 0]
    assert run.gprof("gmon-crc.out", "bin/crc.ko").calls["crc_page"] == 7
    assert run.gprof("gmon-primes.out", "bin/primes.ko").calls["is_prime"] == 50


def test_only_a_module_can_be_added_to_what_is_patched(guest):
    assert guest("kbench extra 4", kernel="hook_sites.c", PROFILE="timing").extras() == [1]


@ON_X86
def test_plain_pg_sites_get_their_own_hook_back(guest):
    run = guest("kgmon -b; kgmon -h; kgmon -b; kbench extra 10; kgmon -hp", kernel="calls.c",
                KERNEL_CFLAGS="-mno-fentry")
    assert run.gprof().callers["leaf"] == {"twice": 20, "thrice": 60}


def test_patching_is_safe_beside_busy_cpus_and_nmis(guest):
    run = guest("kbench -j 4 extra 8", kernel="restart.c", PROFILE="timing", SMP=4, ICOUNT=0)
    assert set(run.extras()) == {0}


@pytest.mark.parametrize("cpu, compiler, flags", [
    ("aarch64", "gcc", "-mbranch-protection=standard"), ("aarch64", "clang", "-DARENA_BYTES=8192"),
    ("riscv64", "clang", "'-DKPROF_CPU_SLOT=8(tp)'"), ("riscv64", "gcc", "-DARENA_BYTES=8192")])
def test_patchable_entries_count_calls_and_keep_arguments(tmp_path, cpu, compiler, flags):
    said = run_example(cpu, tmp_path, COMPILER=compiler, WORKLOAD="tests/examples/arguments.c",
                       samples_FLAGS=PATCHABLE[cpu], EXAMPLE_FLAGS=flags,
                       QEMU_FLAGS="-cpu max,pauth-impdef=on" if "protection" in flags else "")
    named = kprof_json(tmp_path / "console.log")["named"]
    assert "the port passed its check" in said
    assert (named["weigh"]["calls"], named["intact"]["calls"]) == (64 * 20000, 20000)


@pytest.mark.parametrize("cpu", PATCHABLE)
def test_a_sample_in_the_patched_hook_has_no_false_caller(tmp_path, cpu):
    log, true = sample_and_record(cpu, tmp_path, flags=f"-UKPROF_WITH_ARCS {PATCHABLE[cpu]}")
    verdict = judge(folded(log, tmp_path / "bare.elf"), folded(true, tmp_path / "kernel.elf"))
    assert verdict.share("wrong") < 0.001, str(verdict)
    assert any(names[-1] == "kprof_patched_entry" for names in verdict.right)
    assert sum(count for names, count in verdict.marked.items()
               if names[-1] != "kprof_patched_entry") < verdict.total / 1000, str(verdict)
