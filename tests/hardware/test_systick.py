"""SysTick as the cycle counter of a trace."""

import pytest

from bare import run_kernel
from dump_spec import dump_in_log, events
from harness import ROOT, kprof_json

CYCLE_NS = 40


@pytest.mark.parametrize("is_system_tick, laps", [(1, 150), (0, 20)])
def test_a_trace_keeps_time_over_many_laps(tmp_path, is_system_tick, laps):
    log = run_kernel(
        tmp_path, ["arm-none-eabi-gcc", "-mcpu=cortex-m3", "-finstrument-functions",
                   "-DKPROF_WITH_INSTRUMENT=1", "-DKPROF_WITH_TRACE=1",
                   f"-DIS_SYSTEM_TICK={is_system_tick}"], ["systick_kernel.c"],
        ["-Wl,--defsym=CODE_ADDRESS=0,--defsym=DATA_ADDRESS=0x20000000", "-T",
         ROOT / "qemu/examples/link.ld"],
        ["qemu-system-arm", "-M", "mps2-an385", "-serial", "chardev:log"])
    report = kprof_json(log, tmp_path / "kernel.elf")
    [cycles] = [event.args[1] for event in events(dump_in_log(log.read_bytes()))
                if event.kind == "mark"]
    waits = report["named"]["wait_for_ticks"]
    assert cycles > laps * (5000 if is_system_tick else 2**24)
    # What lies between the calls is far less than a lap.
    assert waits["calls"] == 20 and 0 <= cycles - waits["total"] / CYCLE_NS < 2000
    assert not [note for note in report["notes"] if note.startswith("Lost")]
