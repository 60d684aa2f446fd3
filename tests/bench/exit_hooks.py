"""What timing and traces cost, and how true timing is."""

import timing_accuracy
from costs import ONE, kernel_costs
from dump_spec import events
from harness import ROOT, output_of, run_guest

TRACE_TARGETS = {"amd64": 52, "i386": 56, "powerpc": 100}
PORTABLE_TRACE_TARGETS = {"amd64": 100, "i386": 120, "powerpc": 150}
TIMING_TARGETS = {"amd64": 160, "i386": 200, "powerpc": 260}
# The first three call kprof's core, which has no hooks and so is billed to them. The others run
# more often in a run that takes longer.
UNEQUAL = {"proc_fork", "switch_program", "proc_exit", "sched_tick", "interrupt_handler"}


def uftrace_cost(folder):
    for name, flags in (("untraced", []), ("hooked", ["-pg"])):
        output_of("gcc", "-O2", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls",
                  f"-I{ROOT / 'include'}", *flags, ROOT / "tests/bench/uftrace_costs.c",
                  "-o", folder / name)
    return (float(output_of("uftrace", "record", "--no-libcall", "--no-event", "./hooked",
                            cwd=folder)) - float(output_of(folder / "untraced")))


def report_trace_costs(arch, folder, row):
    plain = kernel_costs(arch, folder, PROFILE="none")[0][ONE]

    def added(start, **variables):
        return [side[ONE] - plain
                for side in kernel_costs(arch, folder, start, PROFILE="timing", **variables)]
    print(f"{arch + ': entry and exit together':<46}{'kprof':>8}{'target':>8}{'uftrace':>9}")
    off, traced = added("-t -o")
    row("traced", traced, TRACE_TARGETS[arch], uftrace_cost(folder) if arch == "amd64" else None)
    row("traced through a filter", added(f"-t -o -F 1-{'f' * (16 if arch == 'amd64' else 8)}")[1])
    row("refused by a filter", added("-t -F 1-2")[1])
    row("traced by -finstrument-functions", added("-t -o", HOOKS="portable")[1],
        PORTABLE_TRACE_TARGETS[arch])
    row("timed and counted", added("-B")[1], TIMING_TARGETS[arch])
    row("counted only", added("-b -f 1")[1])
    row("off, patched", off, 4 if arch == "powerpc" else 2)
    row("off, gated", added("-t", BOOTARGS="patch=0")[0])


def report_trace_size(arch, folder, row):
    run = run_guest(arch, folder / "out", "kgmon -t; kbench syscall 5000; kbench pipe 1000;"
                    "kbench fork 30; kbench fault 2000; kbench file 20; kgmon -h -P",
                    PROFILE="timing")
    dump = (run.out / "kprof.out").read_bytes()
    kinds = [event.kind for event in events(dump)]
    # The ring has a switch as two events, one thread's out and the next one's in.
    row("bytes an event in the ring", 8 * run.numbers(r"events: (\d+)")[-1]
        / (len(kinds) + kinds.count("switch")), 8, 16)
    row("bytes an event in the dump", len(dump) / len(kinds), 4, 16)


def report_timing_accuracy(arch, folder, row):
    for label, commands, options in (("known shapes", "kbench extra 2000", {"kernel": "timed.c"}),
                                     ("kbench", "kbench", {})):
        true = timing_accuracy.executed(arch, folder, commands, **options)
        _, named = timing_accuracy.timed(arch, folder, commands, **options)
        errors = {name: abs(function["self"] / true[name] - 1) for name, function in named.items()
                  if name not in UNEQUAL and true[name] >= 100 * function["calls"] >= 10_000}
        worst = max(errors, key=errors.get)
        row(f"% off, {label}: {worst}, of {len(errors)}", 100 * errors[worst],
            round(100 * timing_accuracy.TOLERANCE[arch]))
