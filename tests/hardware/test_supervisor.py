"""kprof_clint_start: samples of a riscv64 kernel with paging, from machine mode."""

import pytest

from bare import run_kernel
from harness import ROOT, kprof_json
from true_stacks import folded


@pytest.mark.parametrize("cpus, level", [(1, "-O2"), (2, "-O0")])
def test_masked_code_is_sampled_with_its_stacks_and_the_tick_goes_on(tmp_path, cpus, level):
    log = run_kernel(
        tmp_path, ["riscv64-linux-gnu-gcc", "-mcmodel=medany", "-fno-omit-frame-pointer",
                   "-DKPROF_WITH_STACKS=1", "-DKPROF_MACHINE_HARTS=2", f"-DCPUS={cpus}"],
        ["supervisor_kernel.c"],
        [level, "-Wl,--defsym=CODE_ADDRESS=0x80000000,--defsym=DATA_ADDRESS=0", "-T",
         ROOT / "qemu/examples/link.ld"],
        ["qemu-system-riscv64", "-M", "virt", "-bios", "none", "-smp", cpus, "-serial",
         "chardev:log"])
    stacks = folded(log)
    seventy, thirty = (stacks["enter", "kernel_main", "work", name]
                       for name in ("seventy", "thirty"))
    assert seventy + thirty > 1500 and seventy / (seventy + thirty) == pytest.approx(0.7, abs=0.03)
    assert max((names for names in stacks if names[-1] == "wander"), key=stacks.get)[0] == "[cut]"
    assert len(kprof_json("--by", "cpu", log)["rows"]) == cpus
    assert log.read_text().partition("\n")[0] in ("." * 20, "." * 19, "." * 21)
