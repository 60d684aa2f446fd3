"""What a call costs in the bare-metal examples, counted by the plugin."""

from harness import PLUGIN, by_function, output_of, read_instruction_counts
from targets import ALL_TARGETS, PATCHABLE, run_example

CALLS = 200_000
CPUS = ["aarch64", "riscv64", "riscv32", "riscv32-imc", "cortex-m3", "cortex-m0"]
TRACE_TARGETS = dict.fromkeys(CPUS[:-1], 90)


def symbols_of(cpu, elf):
    rows = output_of(f"{ALL_TARGETS[cpu][0]}-nm", "-n", elf).splitlines()
    return [(int(address, 16), symbol) for address, _, symbol in map(str.split, rows)]


def added_to_a_call(cpu, folder, record, *flags, **variables):
    """The instructions that most calls run: not those of interrupts, or of a ring that turns."""
    run_example(cpu, folder / "calls", WORKLOAD="tests/examples/hooked_calls.c", RECORD=record,
                EXAMPLE_FLAGS=" ".join([f"-DCALLS={CALLS} -DARENA_BYTES=65536 -UKPROF_WITH_CHECK",
                                        *flags]),
                QEMU_FLAGS=f"-plugin {PLUGIN},out={folder / 'counts'}", **variables)
    counts = read_instruction_counts(folder / "counts")
    each = by_function(symbols_of(cpu, folder / "calls/kernel.elf"),
                       {pc: round(count / CALLS) for pc, count in counts.items()})
    return each.total() - 2 * (each["plain_loop"] + each["plain_callee"]) - each["plain_leaf"]


def report_example_costs(folder, row):
    print(f"\n{'instructions added to a call':<46}{'kprof':>8}{'target':>8}")
    for cpu in CPUS:
        row(f"{cpu}: traced", added_to_a_call(cpu, folder, "trace"), TRACE_TARGETS.get(cpu))
    for cpu, flags in PATCHABLE.items():
        row(f"{cpu}: off, patched",
            added_to_a_call(cpu, folder, "samples", "-DSTOPPED", samples_FLAGS=flags), 2)


def report_other_example_costs(folder, row):
    """Those that have no target."""
    print(f"\n{'instructions added to a call':<46}{'kprof':>8}")
    counting = {"samples_FLAGS": "-pg -DKPROF_WITH_ARCS=1"}
    for cpu in CPUS:
        row(f"{cpu}: counted", added_to_a_call(cpu, folder, "samples", **counting))
        row(f"{cpu}: off", added_to_a_call(cpu, folder, "samples", "-DSTOPPED", **counting))
        row(f"{cpu}: timed and counted", added_to_a_call(cpu, folder, "timing"))
        if cpu in PATCHABLE:
            row(f"{cpu}: counted, patched",
                added_to_a_call(cpu, folder, "samples", samples_FLAGS=PATCHABLE[cpu]))
        if cpu.startswith("riscv"):
            row(f"{cpu}: traced, with read_cycles",
                added_to_a_call(cpu, folder, "trace", "-UKPROF_COUNTER"))
