"""The examples on other models of their CPUs and boards, and under other flags."""

import subprocess

import pytest

from bare import DIST, PC_LINK, run_kernel
from harness import kprof_json, output_of
from targets import compiler, run_example

X86_HOOKS = "-pg -mfentry -minstrument-return=call"
POWERPC_HOOKS = "-pg -ffunction-sections -DKPROF_ADD_EXIT_HOOKS -include kprof.h"


def assert_seventy_to_thirty(cpu, folder, record, flags, **variables):
    run_example(cpu, folder, RECORD=record, **variables,
                **{f"{record}_FLAGS": f"{flags} -DKPROF_WITH_{record.upper()}=1"})
    named = kprof_json(folder / "console.log")["named"]
    assert named["leaf"]["calls"] == 1000
    assert named["seventy"]["self"] / named["thirty"]["self"] == pytest.approx(7 / 3, rel=0.02)


@pytest.mark.parametrize("record", ["timing", "trace"])
def test_an_i386_without_sse2_times_and_traces(tmp_path, record):
    # QEMU's pentium3 wrongly accepts lfence.
    assert_seventy_to_thirty("i386", tmp_path, record, X86_HOOKS, QEMU_FLAGS="-cpu pentium2")


@pytest.mark.parametrize("model, findings", [
    ("-cpu 486", ["no counter", "an 8254"]), ("-cpu pentium -M pit=off", ["a counter", "no 8254"])])
def test_a_missing_counter_or_8254_is_reported(tmp_path, model, findings):
    log = run_kernel(tmp_path, [*compiler("i386", "gcc"), *X86_HOOKS.split(), "-march=i486",
                                "-DKPROF_WITH_TIMING=1", "-DKPROF_WITH_CLOCK=1"], ["old_pc.c"],
                     PC_LINK, ["qemu-system-i386", *model.split(), "-serial", "chardev:log"])
    assert log.read_text().splitlines() == findings


@pytest.mark.parametrize("record, level", [("timing", "-O0"), ("trace", "-O2")])
def test_a_generic_powerpc_build_times_and_traces_on_an_e500v2(tmp_path, record, level):
    assert_seventy_to_thirty("powerpc", tmp_path, record, f"{POWERPC_HOOKS} {level}",
                             powerpc_FLAGS="-msoft-float", QEMU_FLAGS="-cpu e500v2", TIMEOUT=30)


@pytest.mark.parametrize("hooks", [[], ["-pg"]])
def test_powerpc_register_names_change_nothing(tmp_path, hooks):
    (tmp_path / "user.c").write_text(
        'void f(void) { __asm__("bltlr; beqlr+ FIELD; bgelr FIELD"); }')
    code = []
    for field, flags in (("7", []), ("%cr7", ["-mregnames"])):
        source = (tmp_path / "user.c").read_text().replace("FIELD", field)
        result = subprocess.run(
            [*compiler("powerpc", "gcc"), "-O2", "-fno-pie", f"-I{DIST}", *hooks, *flags,
             *POWERPC_HOOKS.split()[1:], "-xc", "-", "-c", "-o", "user.o"],
            input=source, cwd=tmp_path, capture_output=True, text=True)
        assert (result.returncode, result.stderr) == (0, "")
        code.append(output_of("powerpc-linux-gnu-objdump", "-dr", "user.o", cwd=tmp_path))
    assert code[0] == code[1] and code[0].count("cr7") == 2
