"""Compares the sampler's shares on kbench with a count of every instruction."""

import math
from collections import Counter
from dataclasses import dataclass

from harness import PLUGIN, by_function, read_instruction_counts, run_guest

RATE_HZ = 100000
KBENCH_RUNS = {"amd64": 16, "i386": 9, "powerpc": 13}
SAMPLER = {"nmi_stub", "nmi_entry", "nmi_handler", "profclock_stub", "external_entry",
           "external_handler", "profclock_interrupt", "profclock_drive", "proftimer_arm",
           "kprof_pit_arm", "kprof_mpic_timer_arm", "kprof_pacer_advance", "kprof_sample",
           "count_away_from_home", "defer", "frame_read", "frame_undo_delay",
           "profile_read_frame",
           "take_any_sample", "count_without_stack", "count_thread_and_tick", "kprof_count_thread",
           "profclock_let_work_go_on"}
IDLE = {"cpu_idle", "kprof_idle"}


@dataclass
class Verdict:
    samples: int        # that took part
    difference: float   # half the sum of the differences between shares
    perfect: float      # what independent, unbiased samples would average
    apart: dict         # name: (share of all samples, share of all instructions)


def shares(counts):
    total = sum(counts.values())
    return Counter({name: count / total for name, count in counts.items()})


def judge(arch, folder, bootargs=""):
    """The kernel has hooks. They run in the sampler's handler too, and that counts against us."""
    start = f"kgmon -b -f {RATE_HZ}"
    symbols = run_guest(arch, folder / "out", "true").symbols()
    [mark] = (address for address, name in symbols if name == "profclock_set_rate")
    counts = folder / "counts"
    run = run_guest(arch, folder / "out", f"{start}; {'kbench;' * KBENCH_RUNS[arch]} kgmon -h -p",
                    BOOTARGS=bootargs, TIMEOUT=900,
                    QEMU_FLAGS=f"-plugin '{PLUGIN},out={counts},mark={mark:x}'")
    sampled = by_function(symbols, run.bins())
    executed = by_function(symbols, read_instruction_counts(counts))
    executed["user"] = executed.pop(None)

    groups = {"idle": IDLE, "sampler": SAMPLER}
    of_all = shares(sampled), shares(executed)
    apart = {group: tuple(sum(side[name] for name in names) for side in of_all)
             for group, names in groups.items()}
    for name in set().union(*groups.values()):
        del sampled[name], executed[name]

    count, seen, true = sum(sampled.values()), shares(sampled), shares(executed)
    return Verdict(
        count, sum(abs(seen[name] - true[name]) for name in {*seen, *true}) / 2,
        sum(math.sqrt(2 * share * (1 - share) / (math.pi * count)) for share in true.values()) / 2,
        apart)
