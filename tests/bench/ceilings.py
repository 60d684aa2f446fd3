"""Limits for the exact rows that have no target: a little above what docs/performance.md states."""

from harness import ARCHES

# For amd64, i386 and powerpc.
BY_ARCH = {
    "one sample, mean over 3,200 PCs": (None, 74, 74),
    "traced through a filter": (67, 71, 107),
    "refused by a filter": (26, 28, 47),
    "counted only": (14, 23, 42),
    "off, gated": (10, 10, 19),
    "entry hook, arcs: instructions": (1600, 2230, 2000),
    "entry hook, timing and arcs: instructions": (2630, 3370, 3080),
    "exit hook, timing: instructions": (1020, 1140, 1080),
    "entry hook, trace: instructions": (1970, 2080, 2110),
    "exit hook, trace: instructions": (1970, 2080, 2110),
    "trap or switch: instructions": (1830, 1940, 1960),
    "kprof_mark: instructions": (5570, 5780, 5840),
    "profclock: instructions": (830, 930, 810),
    "kprof_sample: instructions": (1320, 1530, 1380),
    "kprof_sample, deepest stack: instructions": (37900, 45400, 42700),
}

# Bytes of code and of static RAM, for each of size_limits.py's builds.
BUILDS = ["samples", "default", "all features"]
SIZES = {
    "amd64": [(4120, 112), (10400, 200), (41400, 528)],
    "i386": [(4760, 72), (12000, 144), (45900, 336)],
    "powerpc": [(13000, 84), (29300, 164), (87500, 308)],
    "riscv64": [(4310, 112), (10400, 200), (40100, 460)],
    "cortex-m3": [(3072, 72), (6820, 160), (34200, 328)],
}

OTHER_CEILINGS = {
    "cortex-m0: a sample with its stack": 2600,
    "cortex-m3: a sample with its stack": 1750,
    **{f"{build}: instructions in the hook": limit for build, limit in {
        "aarch64, gcc": 20, "aarch64, clang": 20, "riscv64, gcc": 18, "riscv32, gcc": 23,
        "riscv32-imc, gcc": 27, "cortex-m0, gcc": 39, "cortex-m3, gcc": 25}.items()},
    **{f"{cpu}, {build}: {what}": limit for cpu, builds in SIZES.items()
       for build, limits in zip(BUILDS, builds)
       for what, limit in zip(("code", "static RAM"), limits)},
}


def ceilings_of(arch):
    column = ARCHES.index(arch)
    return {label: limits[column] for label, limits in BY_ARCH.items() if limits[column]}
