"""An interrupt before each instruction of Cortex-M3's hooks for -finstrument-functions."""

import re

import pytest

from bare import run_kernel
from dump_spec import dump_in_log, events, parse_dump
from harness import ROOT, output_of

STOPPED, FILTERED, RUNNING, LAST_SLOT, LAP_ENDS, STARTING = range(6)
EVENTS_DROPPED = 8
CALL, NESTED = ["enter subject", "exit subject"], ["enter other", "exit other"]
STORIES = [CALL[:cut] + NESTED + CALL[cut:] for cut in range(3)]


def instructions(elf):
    """Each address's function."""
    places = {}
    for line in output_of("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", elf).splitlines():
        if label := re.match(r"\w+ <(.*)>:", line):
            function = label[1]
        elif row := re.match(r"\s*(\w+):\t(?!\.word|nop)", line):
            places[int(row[1], 16)] = function
    return places


@pytest.mark.parametrize("in_c", [0, 1])
def test_the_hooks_may_be_interrupted_anywhere(tmp_path, in_c):
    log = run_kernel(
        tmp_path, ["arm-none-eabi-gcc", "-mcpu=cortex-m3", "-finstrument-functions",
                   "-DKPROF_WITH_INSTRUMENT=1", "-DKPROF_WITH_TRACE=1", f"-DKPROF_WITH_CPUS={in_c}",
                   "-finstrument-functions-exclude-file-list=kprof.c"], ["thumb_sweep.c"],
        ["-Wl,--defsym=CODE_ADDRESS=0,--defsym=DATA_ADDRESS=0x20000000", "-T",
         ROOT / "qemu/examples/link.ld"],
        ["qemu-system-arm", "-M", "mps2-an385", "-serial", "chardev:log"])
    places, reached, scenes = instructions(tmp_path / "kernel.elf"), set(), set()
    for scene, pc, text in re.findall(rb"^=(\d)(\w{8})\n+((?:@k.*\n)+)", log.read_bytes(), re.M):
        scene, dump = int(scene), dump_in_log(text)
        scenes.add(scene)
        reached.add(int(pc, 16))
        calls = [event for event in events(dump) if event.kind in ("enter", "exit")]
        story = [f"{event.kind} {places[max(at for at in places if at <= event.args[0])]}"
                 for event in calls]
        room = {STOPPED: 0, LAST_SLOT: 1}.get(scene, 4)
        assert story in [whole[:room] for whole in STORIES], (scene, pc)
        assert [counter[1:] for counter in parse_dump(dump).counters] == (
            [(EVENTS_DROPPED, 3)] if scene == LAST_SLOT else []), (scene, pc)
        for earlier, later, name in zip(calls, calls[1:], story[1:]):
            leap = 2 ** 32 - 2 if scene == LAP_ENDS and name == "enter other" else 0
            assert 0 <= later.time - earlier.time - leap < 100, (scene, pc)
    assert len(scenes) == 6
    hooks = {pc for pc, function in places.items() if function.startswith("__cyg_profile")}
    assert len(hooks) > 80 and [hex(pc) for pc in sorted(hooks - reached)] == []
