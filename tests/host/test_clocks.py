"""What the reports say of the profiling clock, the cycle counter, threads and CPUs."""

import pytest

from dump_spec import make_dump
from harness import kprof, kprof_json
from synthetic import BASE, STEP, link_program, measures_dump, script, trace_dump

FUNCTIONS = ["main", "work"]
KNOWN, FROZEN, INDEPENDENT, APART = 0x80, 0x100, 0x200, 0x400
SAMPLES, ARCS = 1, 2
GOOD = KNOWN | SAMPLES | INDEPENDENT


def run_record(flags, seconds=None):
    return (22, 0, 0, flags, *((1, 1, 2, seconds * 1000, 3, 1000) if seconds else ()))


@pytest.fixture
def files(tmp_path):
    """Gives the arguments that name these dumps and their program."""
    elf = link_program("amd64", tmp_path / "kernel.elf", FUNCTIONS)

    def save(*dumps):
        for number, dump in enumerate(dumps):
            (tmp_path / f"{number}.kprof").write_bytes(dump)
        return [*(tmp_path / f"{number}.kprof" for number in range(len(dumps))), elf]
    return save


def sampled(ticks, *extra, **options):
    """At 100 Hz."""
    return measures_dump(FUNCTIONS, {"@work": ticks} if ticks else {}, extra=extra, **options)


def losses(report):
    return [note for note in report["notes"] if note.startswith("Lost")]


def test_ticks_that_fall_short_of_the_duration_are_a_loss(files):
    report = kprof_json(*files(sampled(90, run_record(GOOD, 10))))
    assert report["duration_ns"] == 10**10
    [note] = losses(report)
    assert note.startswith("Lost: 910 of the 1000 samples that were due (91%) never came")
    assert losses(kprof_json(*files(sampled(990, run_record(GOOD, 10))))) == []


def test_the_loss_stays_through_sums_merges_and_filters(files, tmp_path):
    inputs = files(sampled(90, run_record(GOOD, 10)), sampled(1000, run_record(GOOD, 10)),
                   sampled(5000))
    merged = tmp_path / "merged.kprof"
    assert kprof("merge", "-o", merged, *inputs).returncode == 0
    for arguments in (inputs, [merged, inputs[-1]], ["--ignore", "work", merged, inputs[-1]]):
        report = kprof_json(*arguments)
        assert "910 of the 2000 samples" in losses(report)[0]
        assert report["duration_ns"] is None


def test_a_damaged_dump_does_not_blame_the_clock(files):
    dump = sampled(1000, run_record(GOOD, 10)).replace(bytes([STEP + 8, 0xe8, 7]), b"bad")
    result = kprof("report", *files(dump))
    assert result.returncode == 3 and "never came" not in result.stdout


@pytest.mark.parametrize("extra, said, unsaid", [
    ([run_record(KNOWN | SAMPLES)], "clock never ticked", "never started"),
    ([run_record(KNOWN)], "never started", "timer"),
    ([run_record(KNOWN | ARCS)], "only calls were asked for", "timer"),
    ([], "its timer never fired; this dump cannot tell", "only calls"),
], ids=["dead timer", "never started", "arcs alone", "release 1.0"])
def test_an_empty_profile_names_only_a_cause_that_it_shows(files, extra, said, unsaid):
    notes = " ".join(kprof_json(*files(sampled(0, *extra)))["notes"])
    assert said in notes and unsaid not in notes


@pytest.mark.parametrize("flags, doubted", [([GOOD], False), ([KNOWN | SAMPLES], True), ([0], True),
                                            ([GOOD, KNOWN | SAMPLES], True)])
def test_bounds_are_doubted_unless_every_clock_was_independent(files, tmp_path, flags, doubted):
    inputs = files(*(sampled(100, run_record(each)) for each in flags))
    lines = kprof("report", *inputs).stdout.splitlines()
    after_bounds = lines[1 + next(n for n, line in enumerate(lines) if "error bound" in line)]
    assert kprof("flame", "-o", tmp_path / "f.html", *inputs).returncode == 0
    for text in (after_bounds, str(kprof_json(*inputs)["caveats"]),
                 kprof("diff", inputs[0], *inputs[-2:]).stdout,
                 kprof("annotate", "work", *inputs).stdout, (tmp_path / "f.html").read_text()):
        assert ("clock is independent" in text) == doubted, text


def test_more_ticks_than_time_and_silent_cpus_are_doubted(files):
    assert "1000 more samples than the 1000" in kprof_json(
        *files(sampled(2000, run_record(GOOD, 10))))["caveats"][0]
    four = make_dump((1, 62, 8, 0, 4, 0, 100), (3, 0, 0, BASE, 2 * STEP, 0, b"kernel", b""),
                     run_record(GOOD | APART, 10), (6, 2, 0, 8, 1000))
    report = kprof_json(*files(four))
    assert losses(report) == [] and report["caveats"][0].startswith("3 of 4 CPUs have no sample")


def test_a_frozen_profile_says_so(files):
    info = kprof("info", *files(sampled(1, run_record(GOOD | FROZEN)))).stdout
    assert "state     frozen\n" in info


def test_a_trace_says_how_often_its_counter_wraps(files):
    dump = trace_dump(FUNCTIONS, [(0, script("0 +work; 9 -work"))], rate=1000,
                      extra=[(22, 0, 0, KNOWN, 4, 499)])
    assert "wraps every 0.5 seconds" in kprof_json(*files(dump))["caveats"][0]


@pytest.mark.parametrize("flags, name, caveat", [
    (KNOWN | APART, "0", None), (KNOWN, "[any]", "All CPUs share"), (0, "0", "does not say")])
def test_a_shared_table_is_no_cpu(files, flags, name, caveat):
    report = kprof_json("--by", "cpu", *files(sampled(9, run_record(flags))))
    assert list(report["named"]) == [name]
    assert caveat in report["rows_caveat"] if caveat else report["rows_caveat"] is None


def rows(*arguments):
    return {name: row["self"] for name, row in kprof_json(*arguments)["named"].items()}


def test_threads_need_no_process_and_no_stack(files, tmp_path):
    """The stack is thread 7's."""
    def dump(name):
        return measures_dump(FUNCTIONS, {"main;work": 100, "@work": 60},
                             extra=[(23, 65535, 7, 20, 8, 30, 0, 4), (16, 7, name)])
    inputs = files(dump(b"net"), dump(b"disk"))
    merged = tmp_path / "merged.kprof"
    assert kprof("merge", "-o", merged, *inputs).returncode == 0
    for each in (inputs, [merged, inputs[-1]]):
        assert rows("--by", "thread", *each) == {
            "net 7": 120, "disk 7": 120, "[thread 8]": 60, "[other threads]": 8, "[none]": 12}
        assert rows("--by", "process", *each) == {"[none]": 320}
    assert "raise thread_slots" in kprof("report", "--by", "thread", *inputs).stdout
    assert rows("--by", "thread", "--focus", "main", *inputs) == {"net 7": 100, "disk 7": 100}
    assert "net;main;work 100" in kprof("export", "--format", "folded", "-o", "-", *inputs).stdout
    assert "thread    7 net\n" in kprof("info", *inputs).stdout


def test_by_thread_says_why_it_has_nothing(files):
    text = kprof("report", "--by", "thread", *files(sampled(5))).stdout
    assert "No sample names its thread" in text
