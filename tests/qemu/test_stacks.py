"""Call stacks, from the guest to kprof's output."""

from collections import Counter

import pytest

from dump_spec import parse_dump
from harness import kprof, kprof_json

HOOKS = {"__fentry__", "mcount", "_mcount", "mexitcount"}
NO_LEAVE = "-mtune-ctrl=^use_leave -maccumulate-outgoing-args"  # epilogues of mov and pop
# The scheduler's tick, and the hook's slow path, which is documented to lack a frame.
ELSEWHERE = {"interrupt_entry", "tick_stub", "return_from_trap", "kprof_hook_miss",
             "kprof_arc_miss", "interrupt_handler"}


def record(guest, commands, rate=8000, **options):
    return guest(f"kgmon -b -g -f {rate}; {commands}; kgmon -h -p -P", **options)


def stacks(run):
    result = kprof("export", "--format", "folded", "-o", "-", run.out / "kprof.out")
    assert result.returncode == 0, result.stderr
    counts = Counter()
    for line in result.stdout.splitlines():
        names, _, ticks = line.rpartition(" ")
        counts[tuple(names.split(";"))] += int(ticks)
    return counts


def ticks_through(counts, *chain):
    return sum(ticks for names, ticks in counts.items() if ";".join(chain) in ";".join(names))


@pytest.mark.parametrize("profile, flags", [("arcs", ""), ("none", ""), ("arcs", "-mno-fentry"),
                                            ("timing", ""), ("none", NO_LEAVE)])
def test_every_instruction_shows_its_true_callers(guest, arch, profile, flags):
    flags = flags if arch != "powerpc" else ""
    counts = stacks(record(guest, "kbench extra 500000", 100000, kernel="nested.c",
                           PROFILE=profile, KERNEL_CFLAGS=flags))
    chain = ("syscall_dispatch", "run_kbench", "kbench_extra", "outer", "middle", "inner")
    seen = Counter()
    for names, ticks in counts.items():
        if set(chain[3:]) & set(names) and not ELSEWHERE & set(names):
            below = [name for name in names[names.index("syscall_dispatch"):]
                     if name not in HOOKS and name != "run_kbench"]
            assert below == [name for name in chain if name != "run_kbench"][:len(below)], names
            assert names[:4] == ("kbench", "_start", "start_program", "main")
            seen[names[-1] if names[-1] not in HOOKS else "hook"] += ticks
    assert min(seen[name] for name in chain[3:] + ("hook",) * (profile != "none")) > 20


def test_stacks_give_measured_totals_and_the_same_gmon(guest):
    run = record(guest, "kbench extra 5000", 40000, kernel="split.c")
    report = kprof_json(run.out / "kprof.out")
    named = report["named"]
    assert report["totals"] == "measured" and report["ticks"] == run.numbers(r"samples: (\d+)")[-1]
    assert named["run_split"]["total"] / report["ticks"] > 0.98
    assert named["seventy"]["share_low"] - 0.01 < 0.7 < named["seventy"]["share_high"] + 0.01
    shown = report["ticks"] - named.get("_mcount", {"self": 0})["self"]  # gprof hides that one
    assert run.gprof().percent["seventy"] == pytest.approx(100 * named["seventy"]["self"] / shown,
                                                           abs=0.01)
    assert run.numbers(r"stacks: \d+; (\d+) of")[-1] < report["ticks"] / 3


def test_stacks_cross_trap_frames_into_the_program(guest):
    counts = stacks(record(guest, "kbench fault; kbench extra 20000000", 100000, kernel="nested.c",
                           PROFILE="none"))
    assert ticks_through(counts, "bench_fault", "trap_entry", "trap_handler", "page_fault") > 500
    assert ticks_through(counts, "outer", "middle", "interrupt_entry", "interrupt_handler") > 0
    assert ticks_through(counts, "[cut]") < sum(counts.values()) / 200


def test_bad_frame_pointers_cut_the_stack_and_harm_nothing(guest):
    counts = stacks(record(guest, "kbench extra; bad_user", kernel="bad_frames.c",
                           user="bad_user.c"))
    for process in ("kbench", "bad_user"):
        own = Counter({names: ticks for names, ticks in counts.items()
                       if names[0] == process and names[-1] == "with_bad_link"})
        # A null link is how a stack ends. The other six are marked.
        assert ticks_through(own, "[cut]") / sum(own.values()) == pytest.approx(6 / 7, abs=0.02)
        assert max(map(len, own)) < 12


def test_recursion_counts_once_and_a_deep_stack_is_marked(guest):
    run = record(guest, "kbench extra -20; kbench extra -100", kernel="nested.c")
    report, counts = kprof_json(run.out / "kprof.out"), stacks(run)
    recurse = report["named"]["recurse"]
    assert recurse["self"] <= recurse["total"] <= recurse["self"] * 1.02
    assert (recurse["calls"], recurse["recursive_calls"]) == (2, 120)
    for chain in (("kbench_extra",) + ("recurse",) * 21, ("[cut]",) + ("recurse",) * 50):
        assert ticks_through(counts, *chain) == pytest.approx(recurse["total"] / 2, rel=0.06)


def test_endless_forking_fits_and_the_surplus_is_counted(guest):
    run = record(guest, "kbench fork 3000")
    rows = kprof_json("--by", "process", run.out / "kprof.out")
    assert len(rows["rows"]) <= 512 + 2 and rows["named"]["[other]"]["share"] > 0.3
    assert sum(row["self"] for row in rows["rows"]) == run.numbers(r"samples: (\d+)")[-1]
    assert any("[other]" in note for note in rows["notes"])
    assert "stack table was full" not in run.output


def test_a_full_stack_table_keeps_every_sample(guest):
    run = record(guest, "kbench extra 3000", 40000, kernel="split.c", BOOTARGS="stacks=32")
    report = kprof_json(run.out / "kprof.out")
    [dropped] = run.numbers(r"lost: (\d+) samples have no stack")
    assert dropped + run.numbers(r"stacks: (\d+)")[-1] == report["ticks"]
    assert report["named"]["seventy"]["share"] == pytest.approx(0.7, abs=0.03)


def test_each_pc_resolves_to_the_image_of_its_time(guest):
    run = record(guest, "modload crc.ko; kbench module 100; modunload crc; modload primes.ko;"
                 "kbench module 50000; app split 500; kbench syscall", user="app.c")
    counts = stacks(run)
    assert ticks_through(counts, "module_run", "crc_run", "crc_page") > 100
    assert ticks_through(counts, "module_run", "primes_run", "is_prime") > 50
    assert {names[0] for names in counts if "seventy" in names} == {"app"}
    assert {names[0] for names in counts if "bench_syscall" in names} == {"kbench"}
    dump = parse_dump((run.out / "kprof.out").read_bytes())
    [(_, parent, flags, _)] = (row for row in dump.processes.values() if row[3] == b"app")
    assert (parent, flags) == (1, 1 | 4)
    assert sum(ticks for *_, ticks in dump.stacks) == sum(counts.values())

    for image, elf, hot in (("app", "bin/app", "seventy"), ("crc", "bin/crc.ko", "crc_page")):
        assert kprof("export", "--format", "gmon", "--image", image, "-o", run.out / "image.out",
                     run.out / "kprof.out").returncode == 0
        assert run.gprof("image.out", elf).percent[hot] > 60


@pytest.mark.parametrize("icount", [1, 0])
def test_stacks_name_their_cpu_process_and_thread(guest, icount):
    run = record(guest, f"kbench -j 6 extra {1000 if icount else 60000}", 2000, kernel="split.c",
                 SMP=4, ICOUNT=icount)
    dump = run.out / "kprof.out"
    assert set(kprof_json("--by", "cpu", dump)["named"]) == {"0", "1", "2", "3"}
    threads = {name for name in kprof_json("--by", "thread", dump)["named"] if "kbench" in name}
    # A thread runs on for a moment after its process has exited.
    assert threads - {f"kbench {pid}" for pid in range(3, 9)} == {
        f"kbench {pid}/{pid}" for pid in range(3, 9)}
    assert {names[-3:] for names in stacks(run) if names[-1] == "seventy"} == {
        ("kbench_extra", "run_split", "seventy")}


def test_reset_and_dump_may_race_with_stack_sampling(guest):
    run = record(guest, "kbench -j 3 & " + "kgmon -r; kgmon -P;" * 5 + " wait; kgmon -r;"
                 "kbench pipe", 2000, SMP=4, ICOUNT=0)
    names = set(kprof_json(run.out / "kprof.out")["named"])
    assert "pipe_write" in names and "bench_fault" not in names


def test_kprof_and_gprof_agree_on_the_kernels_gmon(guest):
    run = guest("kgmon -b; kbench; kgmon -h -p -P")
    theirs = run.gprof()
    for source in ("gmon.out", "kprof.out"):
        ours = kprof_json(run.out / source, run.out / "kernel.elf")
        assert ours["totals"] == "estimated"
        for name, calls in (+theirs.calls).items():
            assert ours["named"][name]["calls"] == calls
    assert kprof("export", "--format", "gmon", "-o", run.out / "again.out",
                 run.out / "kprof.out").returncode == 0
    assert (run.out / "again.out").read_bytes() == (run.out / "gmon.out").read_bytes()


def test_merged_dumps_double_every_stack(guest):
    run = record(guest, "kbench fork 20; kbench pipe 500")
    once, dump = stacks(run), run.out / "kprof.out"
    assert kprof("merge", "-o", dump, dump, dump).returncode == 0
    assert stacks(run) == once + once


def test_a_maskable_clock_is_recognised(guest):
    notes = [" ".join(kprof_json(guest("kgmon -b; kbench file; kgmon -h -P", BOOTARGS=bootargs).out
                                 / "kprof.out")["notes"]) for bootargs in ("clock=maskable", "")]
    assert "just after interrupts are re-enabled" in notes[0] and notes[1] == ""


@pytest.mark.parametrize("arch", ["amd64", "i386"])
def test_missing_frame_pointers_are_recognised(guest):
    """powerpc always has its back chain."""
    run = record(guest, "kbench extra 50000000", kernel="no_frames.c",
                 PROFILE="none", KERNEL_CFLAGS="-fomit-frame-pointer")
    assert "-fno-omit-frame-pointer" in " ".join(kprof_json(run.out / "kprof.out")["notes"])


def test_annotate_shows_where_the_samples_fell(guest):
    run = guest("kgmon -b; kbench extra 2000; kgmon -h -P", kernel="split.c")
    text = kprof("annotate", "seventy", run.out / "kprof.out").stdout
    [line] = (line for line in text.splitlines() if "BURN(7000);" in line)
    assert float(line.split()[0]) > 99
    rows = [line.split() for line in text.partition("instruction\n")[2].splitlines()]
    total = kprof_json(run.out / "kprof.out")["named"]["seventy"]["self"]
    assert sum(int(row[1]) for row in rows if row and "." in row[0]) == total
    assert sum(row[-1] == "nop" for row in rows if row) >= 8
    assert " 2000 " in kprof("annotate", "run_split", run.out / "kprof.out").stdout
