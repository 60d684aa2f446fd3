"""kprof_sample_exception on a Cortex-M33 with both security states."""

from bare import HERE, run_kernel
from harness import kprof_json

# From trustzone_boot.S: one tick for each scene, and the threads' scenes run twice.
SECURE = {"secure_on_main": 2, "secure_on_process": 2, "secure_in_handler": 1,
          "secure_tail_chained": 1}
NON_SECURE = {"non_secure_on_main": 2, "non_secure_on_process": 2, "non_secure_in_handler": 1}


def ticks(folder, address, *flags):
    log = run_kernel(
        folder, ["arm-none-eabi-gcc", "-mcpu=cortex-m33", "-DKPROF_WITH_ARCS=0", *flags],
        ["trustzone_boot.S", "trustzone_kernel.c"],
        [f"-Wl,--defsym=PROFILER_ADDRESS={address}", "-T", HERE / "trustzone.ld"],
        ["qemu-system-arm", "-M", "mps2-an505", "-semihosting-config", "enable=on,chardev=log"])
    named = kprof_json(log, folder / "kernel.elf")["named"]
    return {name: function["self"] for name, function in named.items() if function["self"]}


def test_a_secure_handler_finds_the_frame_on_each_of_the_four_stacks(tmp_path):
    assert ticks(tmp_path, 0x10001000) == {**SECURE, **NON_SECURE}


def test_a_non_secure_handler_counts_secure_code_as_outside(tmp_path):
    assert ticks(tmp_path, 0x201000, "-DNON_SECURE_PROFILER") == {
        "[outside]": sum(SECURE.values()), **NON_SECURE}
