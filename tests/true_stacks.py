"""Sampled stacks, judged by `kprof record`, which watches every call of the same run."""

from collections import Counter
from dataclasses import dataclass

from harness import KPROF, kprof, output_of
from targets import ALL_TARGETS, run_example

MARKS = {"[cut]", "[gap]", "[outside]"}
OWN_WORK = {"kprof_start", "kprof_stop", "kprof_print", "board_power_off", "kprof_sample_stack",
            "sample_interrupt"}
TASKS = {"Sort": "sorter", "Log": "logger", "Parse": "parser", "Filter": "filter",
         "Driver": "driver"}
TABLE = "-fomit-frame-pointer -DKPROF_UNWIND_BYTES=32768"


def folded(*files):
    result = kprof("export", "--format", "folded", "-o", "-", *files)
    assert result.returncode == 0, result.stderr
    counts = Counter()
    for line in result.stdout.splitlines():
        names, _, amount = line.rpartition(" ")
        counts[tuple(names.split(";"))] += int(amount)
    return counts


@dataclass
class Verdict:
    """A stack is right if it ran. It is marked if it has a mark, and each piece of it ran."""
    right: Counter
    marked: Counter
    wrong: Counter
    distance: float  # the share of the samples that would have to move, to give the true shares

    @property
    def total(self):
        return self.right.total() + self.marked.total() + self.wrong.total()

    def share(self, kind):
        return getattr(self, kind).total() / self.total

    def __str__(self):
        return "\n".join([
            f"{self.total} samples: {self.share('right'):.2%} right,"
            f" {self.share('wrong'):.2%} wrong, {self.distance:.1%} from the true shares",
            *(f"  {kind} {count} {';'.join(names)}" for kind in ("wrong", "marked")
              for names, count in getattr(self, kind).most_common(6))])


def tidied(stacks, roots):
    """Without those roots, and without the profiler's own work."""
    counts = Counter()
    for names, count in stacks.items():
        while names[0] in roots:
            names = names[1:]
        counts[names] += 0 if OWN_WORK & {*names} else count
    return +counts


def judge(sampled, true, tasks=()):
    """`kprof record` knows no task's name, and may not see where a task or a handler began."""
    sampled, true = tidied(sampled, {"bintr", *tasks}), tidied(true, {"bintr", "[cut]"})
    lines = "\n".join(f";{';'.join(names)};" for names in true)
    kinds = {"right": Counter(), "marked": Counter(), "wrong": Counter()}
    for names, count in sampled.items():
        pieces = ";".join("|" if name in MARKS else name for name in ("", *names, "")).split("|")
        is_marked = len(pieces) > 1 and all(piece in lines for piece in pieces)
        kinds["right" if names in true else "marked" if is_marked else "wrong"][names] = count
    distance = sum(abs(true[names] / true.total() - sampled[names] / sampled.total())
                   for names in true | sampled) / 2
    return Verdict(**kinds, distance=distance)


def sample_and_record(cpu, out, compiler="gcc", flags="", workload="shapes.c", **variables):
    """Returns the example's files, and those of its exact profile."""
    rate = 20000 if "-O0" in flags else 50000  # so that no sample takes a whole period
    run_example(cpu, out, COMPILER=compiler, WORKLOAD=f"tests/examples/{workload}",
                samples_FLAGS="-DKPROF_WITH_STACKS=1 -DKPROF_WITH_ARCS=0",
                EXAMPLE_FLAGS=f"-foptimize-sibling-calls -DTIMER_HZ={rate} {flags}",
                QEMU_WRAPPER=f"{KPROF} record --quiet --from workload -o {out}/true.out --",
                **variables)
    output_of(ALL_TARGETS[cpu][0] + "-objcopy", "-R", ".debug_frame", "-R", ".eh_frame",
              out / "kernel.elf", out / "bare.elf")
    return out / "console.log", out / "true.out"
