"""How true self time is on this machine's own CPU, which runs instructions out of order."""

import platform
from collections import defaultdict
from statistics import median

from harness import ROOT, kprof_json, output_of

# Rounds are short, so that most escape the scheduler, and the median ignores the others.
ROUNDS, CALLS = 101, 200
MODES = ["trace", "timing"]
JUDGED_NS, TARGET_PERCENT = 300, 10


def build(folder, dist):
    gcc = ["gcc", "-O2", "-g", "-fno-pie", "-no-pie", "-fno-optimize-sibling-calls",
           f"-I{ROOT / 'include'}", "-DKPROF_WITH_TIMING=1", "-DKPROF_WITH_TRACE=1"]
    shapes = ROOT / "tests/bench/real_shapes.c"
    output_of(*gcc, "-mgeneral-regs-only", "-c", dist / "kprof.c", cwd=folder)
    output_of(*gcc, "-DHOOKED", "-pg", "-mfentry", "-minstrument-return=call", "-c", shapes,
              "-o", "hooked.o", cwd=folder)
    output_of(*gcc, ROOT / "tests/bench/real_cpu.c", shapes, "hooked.o", "kprof.o",
              "-o", "real_cpu", cwd=folder)


def measure(folder):
    """For each shape: its nanoseconds without hooks, and each mode's error in percent."""
    cycles_per_ns, *lines = output_of("./real_cpu", ROUNDS, CALLS, cwd=folder).splitlines()
    profiles, lengths, ratios = {}, defaultdict(list), defaultdict(list)
    for dump, shape, cycles in map(str.split, lines):
        if dump not in profiles:
            profiles[dump] = kprof_json(folder / dump, folder / "real_cpu")["named"]
        function = profiles[dump][f"hooked_{shape}"]
        assert function["calls"] == CALLS
        lengths[shape].append(int(cycles) / CALLS / float(cycles_per_ns))
        ratios[shape, dump.split(".")[0]].append(function["self"] / int(cycles))
    return {shape: (median(times), [100 * (median(ratios[shape, mode]) - 1) for mode in MODES])
            for shape, times in lengths.items()}


def report_real_cpu(folder, row):
    assert platform.machine() == "x86_64", "the run on a real CPU needs an x86-64 host"
    build(folder, ROOT / "build/dist")
    shapes = measure(folder)
    print(f"\n{'this CPU: % by which self time is off':<38}{'ns':>8}"
          + "".join(f"{mode:>8}" for mode in MODES))
    for shape, (nanoseconds, errors) in shapes.items():
        print(f"  {shape:<36}{nanoseconds:8.0f}" + "".join(f"{error:+8.1f}" for error in errors))
    for kind in ("multiplies", "loads", "stores"):
        judged = [errors for shape, (nanoseconds, errors) in shapes.items()
                  if shape.startswith(kind) and nanoseconds >= JUDGED_NS]
        for mode, errors in zip(MODES, zip(*judged), strict=True):
            row(f"{mode}: worst of {kind}, from {JUDGED_NS} ns", max(map(abs, errors)),
                TARGET_PERCENT)
