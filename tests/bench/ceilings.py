"""Limits for the exact rows that have no target: a little above what docs/performance.md states."""

from harness import ARCHES

# For amd64, i386 and powerpc.
BY_ARCH = {
    "one sample, mean over 3,200 PCs": (None, 74, 74),
    "traced through a filter": (67, 71, 107),
    "refused by a filter": (26, 28, 47),
    "counted only": (14, 23, 36),
    "off, gated": (10, 10, 19),
    "entry hook, arcs: instructions": (1600, 2230, 2000),
    "entry hook, timing and arcs: instructions": (2630, 3370, 3080),
    "exit hook, timing: instructions": (1020, 1140, 1080),
    "entry hook, trace: instructions": (1840, 2040, 2040),
    "exit hook, trace: instructions": (1840, 2040, 2040),
    "trap or switch: instructions": (1700, 1910, 1910),
    "kprof_mark: instructions": (5400, 5700, 5730),
    "profclock: instructions": (830, 930, 810),
    "kprof_sample: instructions": (1330, 1540, 1410),
    "kprof_sample, deepest stack: instructions": (40000, 46200, 46400),
}

# Bytes of code and of static RAM, for each of size_limits.py's builds.
BUILDS = ["samples", "default", "all features"]
SIZES = {
    "amd64": [(4120, 112), (10400, 200), (65100, 2060)],
    "i386": [(4680, 72), (12000, 144), (70500, 1560)],
    "powerpc": [(6144, 72), (15400, 152), (91100, 1590)],
    "riscv64": [(4310, 112), (10400, 200), (63700, 2050)],
    "cortex-m3": [(3072, 72), (6820, 160), (51800, 1540)],
}

OTHER_CEILINGS = {
    "cortex-m0: traced": 156,
    "cortex-m0: a sample with its stack": 2600,
    "cortex-m3: a sample with its stack": 1750,
    **{f"{build}: instructions in the hook": limit for build, limit in {
        "aarch64, gcc": 20, "aarch64, clang": 20, "riscv64, gcc": 18, "riscv32, gcc": 23,
        "riscv32-imc, gcc": 27, "cortex-m0, gcc": 39, "cortex-m3, gcc": 25}.items()},
    **{f"{cpu}, {build}: {what}": limit for cpu, builds in SIZES.items()
       for build, limits in zip(BUILDS, builds)
       for what, limit in zip(("code", "static RAM"), limits)},
}

# Targets that are out of reach. These rows say so each time, and fail beyond this.
KNOWN_MISSES = {
    "powerpc: a sample, known stack of 12 frames": 925,
    **{f"traced adds, over uftrace, {threads}": 0.6 for threads in (1, 2)},
    **{f"timed and counted adds, over traced, {threads}": 2.7 for threads in (1, 2)},
}


def ceilings_of(arch):
    column = ARCHES.index(arch)
    return {label: limits[column] for label, limits in BY_ARCH.items() if limits[column]}
