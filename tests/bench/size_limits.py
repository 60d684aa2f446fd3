"""The size of kprof.c on each CPU, as rows that can fail."""

from footprint import SAMPLING, least_table, sizes
from targets import TARGETS, features_of


def report_sizes(folder, row):
    print(f"{'bytes at -Os':<46}{'kprof':>8}{'target':>8}")
    for cpu in TARGETS:
        everything = [f"-DKPROF_WITH_{feature}=1" for feature in features_of(cpu)]
        everything += least_table(cpu, "STACKS")
        for name, flags, only in (("samples", ["-DKPROF_WITH_ARCS=0"], SAMPLING),
                                  ("default", [], ()), ("all features", everything, ())):
            code, ram = sizes(folder, cpu, *flags, only=only)
            row(f"{cpu}, {name}: code", code)
            row(f"{cpu}, {name}: static RAM", ram)
