"""How often sampled stacks are the true ones, and what a small stack costs."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product

from harness import kprof_json
from true_stacks import TABLE, TASKS, folded, judge, sample_and_record

LEVELS = ["-O0", "-O2", "-Os"]
LONGER = "-DROUNDS=150000 -DTURNS=4000"
# Each row's CPU, workload and flags, and the most that may not be right, in percent.
ROWS = [
    *((cpu, "shapes.c", "", 0.5) for cpu in ("amd64", "i386", "powerpc", "riscv64", "riscv32",
                                             "aarch64", "cortex-m0", "cortex-m3")),
    *((cpu, "shapes.c", TABLE, 1) for cpu in ("amd64", "i386", "riscv64", "aarch64")),
    *((cpu, "tasks.c", "-DARENA_BYTES=8192", 1) for cpu in ("cortex-m0", "cortex-m4f"))]


def report_stack_truth(folder, row):
    print("stacks against kprof record: the worst of GCC and Clang at -O0, -O2 and -Os")
    for cpu, workload, flags, target in ROWS:
        def verdict_of(build):
            out = folder / "".join(build)
            log, true = sample_and_record(cpu, out, build[0], f"{build[1]} {flags} {LONGER}",
                                          workload)
            return judge(folded(log, out / "bare.elf"), folded(true, out / "kernel.elf"), TASKS)
        with ThreadPoolExecutor(2) as pool:
            verdicts = list(pool.map(verdict_of, product(["gcc", "clang"], LEVELS)))
        label = f"{cpu}, {workload}{', a table' * (flags == TABLE)}"
        row(f"{label}: % not right", max(100 - 100 * one.share("right") for one in verdicts),
            target)
        row(f"{label}: % wrong", max(100 * one.share("wrong") for one in verdicts), 0.1)


def report_small_stack_cost(folder, row):
    for cpu in ("cortex-m0", "cortex-m3"):
        _, true = sample_and_record(cpu, folder / "cost", flags="-DARENA_BYTES=8192")
        named = kprof_json(true, folder / "cost/kernel.elf")["named"]
        row(f"{cpu}: a sample with its stack",
            named["kprof_sample_exception"]["total"] / named["kprof_count_small_stack"]["calls"])


def report_whole_sample_costs(folder, row):
    """In the examples, by frame pointers."""
    for cpu in ("aarch64", "riscv64", "riscv32"):
        _, true = sample_and_record(cpu, folder / "cost")
        sampler = kprof_json(true, folder / "cost/kernel.elf")["named"]["kprof_sample_stack"]
        row(f"{cpu}: a sample with its stack", sampler["total"] / sampler["calls"])
