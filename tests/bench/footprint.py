"""What the two files take in flash and RAM, and what the smallest arena and the new hooks give."""

from example_costs import symbols_of
from harness import PLUGIN, ROOT, by_function, output_of, read_instruction_counts
from targets import (ALL_TARGETS, SMALL_ARENA, TARGETS, compiler, features_of, newlib_shares,
                     run_example)

# What a kernel that only samples would call.
SAMPLING = ["kprof_init", "kprof_start", "kprof_stop", "profclock", "kprof_print"]
HOOKS = {"_mcount", "mcount", "kprof_mcount", "__gnu_mcount_nc"}
HOOKED = [("aarch64", "clang"), *((cpu, "gcc") for cpu in (
    "aarch64", "riscv64", "riscv32", "riscv32-imc", "cortex-m0", "cortex-m3"))]


def sizes(folder, cpu, *flags, only=()):
    """Bytes of code and constants, and of static RAM."""
    output_of(*compiler(cpu, "gcc"), "-Os", "-ffreestanding", "-fno-pie", "-fno-stack-protector",
              "-fno-asynchronous-unwind-tables", "-ffunction-sections", "-fdata-sections", *flags,
              "-c", ROOT / "build/dist/kprof.c", "-o", folder / "all.o")
    output_of(f"{ALL_TARGETS[cpu][0]}-ld", "-r", *["--gc-sections"] * bool(only),
              *["-melf32lriscv"] * cpu.startswith("riscv32"),
              *(f"--undefined={name}" for name in only), folder / "all.o", "-o", folder / "kept.o")
    code, data, bss = map(int, output_of("size", folder / "kept.o").splitlines()[1].split()[:3])
    return code, data + bss


def least_table(cpu, *features):
    """The unwind table's room is the kernel's choice, and no part of kprof's size."""
    return ["-DKPROF_UNWIND_BYTES=64"] * (cpu.startswith("cortex-m") and "STACKS" in features)


def report_footprint(folder, row):
    print(f"\n{'bytes of code + static RAM, at -Os':<36}"
          + "".join(f"{cpu:>13}" for cpu in TARGETS))

    def line(label, measure):
        print(f"  {label:<34}" + "".join(f"{measure(cpu):>13}" for cpu in TARGETS), flush=True)

    def added(cpu, feature):
        if feature not in features_of(cpu):
            return ""
        grown = sizes(folder, cpu, f"-DKPROF_WITH_{feature}=1", *least_table(cpu, feature))
        return "{}+{}".format(*(after - before for after, before in zip(grown, default[cpu])))
    default = {cpu: sizes(folder, cpu) for cpu in TARGETS}
    line("samples and kprof_print, linked",
         lambda cpu: "{}+{}".format(*sizes(folder, cpu, "-DKPROF_WITH_ARCS=0", only=SAMPLING)))
    line("without arcs, whole",
         lambda cpu: "{}+{}".format(*sizes(folder, cpu, "-DKPROF_WITH_ARCS=0")))
    line("the default, whole", lambda cpu: "{}+{}".format(*default[cpu]))
    for feature in features_of("amd64"):
        line(f"{feature} adds", lambda cpu: added(cpu, feature))
    code, ram = sizes(folder, "cortex-m3", "-DKPROF_WITH_ARCS=0", *SMALL_ARENA, only=SAMPLING)
    row("cortex-m3, sampling: bytes of code", code, 3072)
    row("cortex-m3, sampling: bytes of static RAM", ram, 128)


def report_small_arena(folder, row):
    """Against the same run in an arena with room for every PC."""
    small, large = (newlib_shares(folder / "small", *flags) for flags in (SMALL_ARENA, []))
    print("cortex-m3: newlib's printf, strtoul and qsort in 300 KiB of text, with a 2 KiB arena")
    row("% of samples that name no function", 100 * small.get("[coarse]", 0))
    row("% by which shares differ from a large one's",
        50 * sum(abs(small.get(name, 0) - large.get(name, 0)) for name in {*small, *large}))


def report_embedded_hooks(folder, row):
    """The instructions that most of 1,300,000 calls run, by the plugin."""
    for cpu, name in HOOKED:
        run_example(cpu, folder / "hooks", WORKLOAD="tests/examples/arguments.c", COMPILER=name,
                    samples_FLAGS="-pg -DKPROF_WITH_ARCS=1",
                    QEMU_FLAGS=f"-plugin {PLUGIN},out={folder / 'counts'}")
        symbols = symbols_of(cpu, folder / "hooks/kernel.elf")
        counts = {pc: count for pc, count in read_instruction_counts(folder / "counts").items()
                  if {*by_function(symbols, {pc: 1})} & HOOKS}
        calls = max(counts.values())
        row(f"{cpu}, {name}: instructions in the hook",
            sum(count > calls / 2 for count in counts.values()))
