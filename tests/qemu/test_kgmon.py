"""kgmon in the guest."""

import re

import pytest

from dump_spec import parse_dump
from harness import WORD_BYTES, kprof_json


def states(run):
    return re.findall(r"^kgmon: kernel profiling is (\w+)\.$", run.output, re.M)


def test_flags_combine_as_on_bsd(guest):
    run = guest("kgmon; kgmon -r; kgmon -b; kgmon; kgmon -p; kgmon -r; kgmon -bh; kgmon -P")
    assert states(run) == ["off", "off"] + ["running"] * 4 + ["off", "off"]


def test_the_dump_comes_before_the_reset(guest):
    run = guest("kgmon -b; kbench extra 10; kgmon -rp; mv gmon.out first.out; kbench extra 3;"
                "kgmon -hp", kernel="calls.c")
    assert run.gprof("first.out").calls["twice"] == 10
    assert run.gprof().calls["twice"] == 3


def test_an_empty_profile_is_a_file_that_gprof_reads(guest):
    assert guest("kgmon -p").gprof().total_seconds == 0


def test_the_dump_follows_its_specification(guest, arch):
    run = guest("kgmon -b; kbench extra 100; kgmon -h -p -P", kernel="calls.c")
    dump = parse_dump((run.out / "kprof.out").read_bytes())
    machine = {"amd64": 62, "i386": 3, "powerpc": 20}[arch]
    assert dump.system == [machine, WORD_BYTES[arch], arch == "powerpc", 1, 0, 8000]
    assert dump.images[0].name == b"kernel"
    assert dump.images[0].build_id in (run.out / "kernel.elf").read_bytes()
    assert len(dump.images[0].build_id) == 20
    assert sum(arc[-1] for arc in dump.arcs) == run.numbers(r"calls: (\d+)")[-1]
    assert sum(sample[-1] for sample in dump.samples) == run.numbers(r"kernel (\d+)")[-1]
    leaf = next(address for address, name in run.symbols() if name == "leaf")
    start = dump.images[0].start
    assert sum(arc[-1] for arc in dump.arcs if 0 <= start + arc[-2] - leaf < 16) == 800


@pytest.mark.parametrize("flags", ["-b", "-h", "-r", "-p", "-P", "-f 100"])
def test_an_unprivileged_user_is_refused(guest, flags):
    before, after = ("true", "off") if flags == "-b" else ("kgmon -b", "running")
    run = guest(f"{before}; su kgmon; su kgmon {flags}", check=False)
    assert run.status != 0
    assert "permission denied" in run.output
    assert states(run)[-2:] == [after, after]
    assert not list(run.out.glob("*.out"))


@pytest.mark.parametrize("name", ["gmon.out", "kprof.out"])
def test_an_unprivileged_user_cannot_read_a_saved_profile(guest, name):
    run = guest(f"kgmon -pP; su cat {name}", check=False)
    assert f"cat: {name}: Permission denied" in run.output


@pytest.mark.parametrize("flags, status, message", [
    ("-x", 2, "usage: kgmon"), ("-f 0", 2, "from 1 to 100000, not '0'"),
    ("-f 100001", 2, "not '100001'"), ("-f 8k", 2, "not '8k'"), ("extra", 2, "argument 'extra'"),
    ("-c 0", 2, "-c needs -p"), ("-g", 2, "-g needs -b"),
    ("-p -c 1", 1, "there is no CPU 1"),
])
def test_bad_usage_fails_and_names_the_cause(guest, flags, status, message):
    run = guest(f"kgmon {flags}", check=False)
    assert message in run.output
    assert f"kgmon failed with status {status}" in run.output


def test_a_new_rate_needs_a_reset(guest):
    run = guest("kgmon -b; sleep 0.01; kgmon -r -f 500; sleep 0.01; kgmon -f 900", check=False)
    assert "samples at another rate exist; reset first, by adding -r" in run.output
    assert run.numbers(r"at (\d+) Hz") == [8000, 500, 500]
    assert states(run) == ["running"] * 3


@pytest.mark.parametrize("free", ["true", "rm spare"], ids=["at-open", "at-write"])
def test_a_failed_write_loses_neither_the_old_file_nor_the_counts(guest, free):
    run = guest("kgmon -b; kbench extra 10; kgmon -p; kbench extra 5; true > spare; fill_disk;"
                f"{free}; kgmon -p -r", kernel="calls.c", user="fill_disk.c", check=False)
    assert "cannot write gmon.out: No space left on device" in run.output
    assert "kgmon failed with status 1" in run.output
    assert run.gprof().calls["twice"] == 10
    before, after = run.numbers(r"calls: (\d+)")[-2:]
    assert after > before and states(run)[-1] == "running"
    assert not list(run.out.glob("*.tmp"))


def calls_of(name, *dumps):
    return kprof_json(*dumps)["named"][name]["calls"]


def test_dumps_beside_a_running_workload_cost_it_no_call(guest):
    run = guest("kgmon -b; kbench extra 600000 & kgmon -P; mv kprof.out early; kgmon -p;"
                "kgmon -b -g -C >/tmp/c; wait; kgmon -h -P", kernel="calls.c")
    assert 0 < calls_of("twice", run.out / "early") < 600000
    assert calls_of("twice", run.out / "kprof.out") == 600000


def test_no_call_falls_between_a_dump_and_its_reset(guest):
    run = guest("kgmon -b -g; kbench extra 600000 & kgmon -P -r; mv kprof.out a; kgmon -P -p -r;"
                "mv kprof.out b; wait; kgmon -h -P", kernel="calls.c")
    parts = [calls_of("twice", run.out / name) for name in ("a", "b", "kprof.out")]
    assert all(parts) and sum(parts) == 600000


def test_a_dump_does_not_undo_a_halt(guest):
    run = guest("kgmon -b -g; kbench fork 10; kgmon -C >/tmp/c & sleep 0.002; kgmon -h; "
                "wait; kgmon")
    assert states(run) == ["running", "off", "off"]


@pytest.mark.parametrize("commands, options, kinds", [
    ("kgmon -b -g; kbench fork 20", {}, 0),
    ("kgmon -b -g; kbench fork 20", {"BOOTARGS": "samples=4 arcs=8 stacks=64"}, 3),
    ("kgmon -b -g; kbench extra 0", {"kernel": "bad_frames.c"}, 1),
    ("kgmon -b -g -f 100000; kbench fork 600", {}, 1),
    ("kgmon -t; kgmon -P; kbench fork 1", {"PROFILE": "timing"}, 1),
], ids=["none", "small tables", "cut stacks", "many processes", "paused trace"])
def test_kgmon_and_the_report_list_the_same_losses(guest, commands, options, kinds):
    run = guest(f"{commands}; kgmon -h -P", **options)
    last_status = run.output.rpartition("kgmon: kernel profiling")[2]
    by_kgmon = re.findall(r"^  lost: (\d+ .{20})", last_status, re.M)
    by_report = [note[6:] for note in kprof_json(run.out / "kprof.out")["notes"]
                 if note.startswith("Lost: ")]
    assert len(by_kgmon) == len(by_report) >= kinds
    for count, _, words in (loss.partition(" ") for loss in by_kgmon):
        [reported] = [int(note.split()[0]) for note in by_report if f" {words}" in note[:40]]
        # A stack that begins at an entry stub has lost nothing, which only the host can tell.
        assert int(count) * (0.98 if "stacks are cut" in words else 1) <= reported <= int(count)
    assert ("lost: nothing" in last_status) == (not by_report) == (kinds == 0)
