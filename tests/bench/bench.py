"""`make bench`: what profiling costs and how true it is. Exits 1 if a target is newly missed.

Usage: bench.py all|exact [ARCH...]
"""

import io
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import accuracy
from analyser import report_analyser, report_analyser_scaling
from ceilings import KNOWN_MISSES, OTHER_CEILINGS, ceilings_of
from costs import (LEAF, MANY, NO_SAMPLES, ONE, ROUNDS, SAMPLES, STAND_IN, bill_costs,
                   kernel_costs, module_off_cost, stack_cost, whole_sample_cost)
from example_costs import report_example_costs, report_other_example_costs
from exit_hooks import report_timing_accuracy, report_trace_costs, report_trace_size
from footprint import report_embedded_hooks, report_footprint, report_small_arena
from harness import ARCHES, CROSS, PLUGIN, ROOT, output_of, read_instruction_counts, run_guest
from line_analyser import report_line_analyser
from page import report_page
from real_calls import report_real_calls
from real_cpu import report_real_cpu
from recorder import report_recorder_speed, report_recorder_truth
from size_limits import report_sizes
from stack_truth import report_small_stack_cost, report_stack_truth, report_whole_sample_costs
from stream_costs import report_stream_costs
from trace_analyser import report_trace_analyser
from worst_cases import report_worst_cases

USER_QEMU = {"amd64": "qemu-x86_64", "i386": "qemu-i386", "powerpc": "qemu-ppc"}
TARGETS = {"amd64": (14, 5), "i386": (22, 5), "powerpc": (34, 11)}
LEAF_FRAME = {"amd64": 3, "i386": 3, "powerpc": 0}
# Rates and runs that give a little over 8,000 samples.
CONSOLE_RUNS = {"amd64": [(48000, 1), (8000, 7)], "i386": [(28000, 1), (8000, 4)],
                "powerpc": [(36000, 1), (8000, 6)]}


def print_row(ceilings, misses, label, ours, target=None, peer=None):
    """Judges the figure as printed: the guest's cycle rate is calibrated, so 48 may be 48.0002."""
    target = ceilings.pop(label, target)
    missed = target is not None and round(ours, 2) > target
    is_known = missed and ours <= KNOWN_MISSES.get(label, target)
    if missed and not is_known:
        misses.append(label)
    print(f"  {label:<44}{ours:8.2f}{'' if target is None else target:>8}"
          f"{'' if peer is None else format(peer, '.2f'):>9}{'  MISSED' * missed}"
          f"{', as docs/performance.md explains' * is_known}", flush=True)


def glibc_costs(arch, folder):
    """Returns added(pattern, on), counted by the plugin under qemu-user."""
    for name, flags in (("plain", []), ("hooked", ["-pg"])):
        output_of(CROSS[arch] + "gcc", "-O2", "-static", "-fno-pie", "-fno-omit-frame-pointer",
                  "-fno-optimize-sibling-calls", f"-I{ROOT / 'include'}", *flags,
                  ROOT / "tests/bench/glibc_costs.c", "-o", folder / name)

    def executed(name, pattern, calls, on):
        output_of(USER_QEMU[arch], "-plugin", f"{PLUGIN},out=counts", name, pattern, calls, on,
                  cwd=folder)
        return sum(read_instruction_counts(folder / "counts").values())

    def per_call(name, pattern, on):
        return (executed(name, pattern, 3 * ROUNDS, on)
                - executed(name, pattern, 2 * ROUNDS, on)) / ROUNDS
    return lambda pattern, on: per_call("hooked", pattern, on) - per_call("plain", pattern, on)


def report_hooks(arch, folder, row):
    on_target, off_target = TARGETS[arch]
    glibc = glibc_costs(arch, folder)
    peer = glibc(ONE, 1), glibc(MANY, 1), glibc(ONE, 0), glibc(LEAF, 1)
    plain, _ = kernel_costs(arch, folder, PROFILE="none")
    variants = {"_mcount" if arch == "powerpc" else "__fentry__": {},
                "shared table": {"BOOTARGS": "percpu=0"}}
    if arch != "powerpc":
        variants["mcount"] = {"KERNEL_CFLAGS": "-mno-fentry"}
    print(f"\n{arch + ': instructions added':<46}{'kprof':>8}{'target':>8}{'glibc':>9}")
    for name, variables in variants.items():
        bootargs = "patch=0 " + variables.pop("BOOTARGS", "")
        off, on = kernel_costs(arch, folder, BOOTARGS=bootargs, **variables)
        many_target = 18 if arch == "amd64" else round(on[ONE] - plain[ONE]) + 6
        row(f"{name}, on", on[ONE] - plain[ONE], on_target, peer[0])
        row(f"{name}, 64 callees at one site", on[MANY] - plain[MANY], many_target, peer[1])
        row(f"{name}, off", off[ONE] - plain[ONE], off_target, peer[2])
        row(f"{name}, on, leaf and its new frame", on[LEAF] - plain[LEAF],
            on_target + LEAF_FRAME[arch], peer[3])
    off, on = kernel_costs(arch, folder)
    row("off, patched", off[ONE] - plain[ONE], 4 if arch == "powerpc" else 1)
    if arch != "powerpc":
        row("off, patched, in a module", module_off_cost(arch, folder), 1.1)
    row("on, patched back", on[ONE] - plain[ONE], on_target)
    row("one sample, mean over 3,200 PCs", on[SAMPLES] - on[NO_SAMPLES] + STAND_IN[arch],
        60 if arch == "amd64" else None)


def report_stack_cost(arch, folder, row):
    sample, (off, on) = stack_cost(arch, folder, 12), bill_costs(arch, folder, 12)
    row(f"{arch}: a sample, known stack of 12 frames", sample, 900)
    row("a bill, off", off, 4)
    row("a bill, known stack of 12 frames", on)
    row("that, beyond the sample", on - sample, 200)


def report_sampling_share(arch, folder, row):
    rate, instructions = whole_sample_cost(arch, folder)
    row("a sample of kbench, with stack and handler", instructions)
    row(f"% of 10^9 instructions a second, at {rate} Hz", instructions * rate / 1e7)


def report_accuracy(arch, folder, row):
    verdict = accuracy.judge(arch, folder)
    print(f"{arch}: % by which shares differ from the plugin's, on {verdict.samples} samples")
    row("unmaskable clock", 100 * verdict.difference, 0.8 if arch == "powerpc" else 1)
    row("a perfect sampler's average", 100 * verdict.perfect)
    row("maskable clock", 100 * accuracy.judge(arch, folder, "clock=maskable").difference)
    for group, (sampled, executed) in verdict.apart.items():
        print(f"  left out: {group}, {sampled:.2%} of samples and {executed:.2%} of instructions")


def report_run_time(arch, folder, row):
    start = time.monotonic()
    run_guest(arch, folder / "out", None)
    row("seconds for `make run`, all built", time.monotonic() - start, 15)


def report_console_time(arch, folder, row):
    """With ten bits a character, and a carriage return on each line."""
    print(f"{arch}: seconds at 115,200 baud for kbench with stacks and arcs")
    for rate, runs in CONSOLE_RUNS[arch]:
        run = run_guest(arch, folder / "out",
                        f"kgmon -b -g -f {rate};{'kbench;' * runs} kgmon -h -C")
        characters = sum(len(line) + 2 for line in run.output.splitlines() if line.startswith("@k"))
        samples = run.numbers(r"samples: (\d+)")[-1]
        row(f"{samples} samples at {rate} Hz", characters / 11520, 10)


# Exact rows count instructions and bytes, which no load changes, so they run side by side.
EXACT_FOR_EACH_ARCH = [report_hooks, report_stack_cost, report_trace_costs, report_trace_size,
                       report_worst_cases, report_recorder_truth]
EXACT = [report_footprint, report_sizes, report_embedded_hooks, report_example_costs,
         report_small_stack_cost, report_stream_costs, report_analyser_scaling]
# The others are times, or statistics of long runs.
OTHERS_FOR_EACH_ARCH = [report_run_time, report_sampling_share, report_accuracy,
                        report_console_time, report_timing_accuracy, report_recorder_speed]
OTHERS = [report_small_arena, report_analyser, report_line_analyser, report_trace_analyser,
          report_other_example_costs, report_whole_sample_costs, report_real_calls, report_real_cpu,
          report_stack_truth, report_page]


def run(reports, ceilings, *arguments):
    """Returns the misses."""
    misses = []
    with tempfile.TemporaryDirectory() as folder:
        for report in reports:
            report(*arguments, Path(folder), partial(print_row, ceilings, misses))
    return misses + [f"no row is named '{label}'" for label in ceilings]


def run_quietly(job):
    with redirect_stdout(io.StringIO()) as output:
        return run(*job), output.getvalue()


def main(rows, *arches):
    if rows not in ("all", "exact"):
        sys.exit(f"ROWS is '{rows}'; it must be all or exact")
    arches, misses = arches or ARCHES, []
    with ProcessPoolExecutor() as pool:
        for missed, output in pool.map(run_quietly, [
                (EXACT, dict(OTHER_CEILINGS)),
                *((EXACT_FOR_EACH_ARCH, ceilings_of(arch), arch) for arch in arches)]):
            print(output, end="", flush=True)
            misses += missed
    if rows == "all":
        for arch in arches:
            print(f"\n{arch}: times and statistics")
            misses += run(OTHERS_FOR_EACH_ARCH, {}, arch)
        misses += run(OTHERS, {})
    if misses:
        print(f"\nMissed: {'; '.join(misses)}")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
