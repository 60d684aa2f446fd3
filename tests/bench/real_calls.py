"""What a hook adds to a call on this machine's own CPU, beside glibc's mcount and uftrace."""

from harness import ROOT, output_of

ARCS, TIMING, TRACE, OVERWRITE = 2, 8, 16, 32
REPEATS = 7
KPROF = ["-DWITH_KPROF", "-DKPROF_WITH_CONTROL=1", "-DKPROF_CPU_SLOT=%fs:own_slot@tpoff"]
EVENTS = ["-DKPROF_WITH_TIMING=1", "-DKPROF_WITH_TRACE=1"]
COMMANDS = {
    "no hook": ["./plain"],
    "counted": ["./counting", ARCS],
    "glibc's mcount": ["./pg"],
    "traced": ["./events", TRACE | OVERWRITE],
    "uftrace": ["uftrace", "record", "--no-libcall", "--no-event", "./pg"],
    "timed and counted": ["./events", TIMING | ARCS],
}
# Each may add that many times what the other adds.
TARGETS = [("counted", "glibc's mcount", 0.5), ("traced", "uftrace", 0.5),
           ("timed and counted", "traced", 2)]


def build(folder):
    gcc = ["gcc", "-O2", "-fno-pie", "-no-pie", "-fno-omit-frame-pointer", "-pthread",
           "-fno-optimize-sibling-calls", f"-I{ROOT / 'include'}"]
    source = ROOT / "tests/bench/real_calls.c"
    output_of(*gcc, source, "-o", "plain", cwd=folder)
    output_of(*gcc, "-pg", source, "-o", "pg", cwd=folder)
    for name, features, hooks in (("counting", KPROF, []),
                                  ("events", KPROF + EVENTS, ["-minstrument-return=call"])):
        output_of(*gcc, *features, "-c", ROOT / "build/dist/kprof.c", cwd=folder)
        output_of(*gcc, *features, "-pg", "-mfentry", *hooks, "-c", source, cwd=folder)
        output_of(*gcc, "real_calls.o", "kprof.o", "-o", name, cwd=folder)


def nanoseconds(folder, threads):
    """They take turns, so that a busy spell of the machine meets all of them."""
    def once(command):
        has_mode = isinstance(command[-1], int)
        words = [command[0], threads, command[1]] if has_mode else [*command, threads]
        return float(output_of(*words, cwd=folder))
    rounds = [[once(command) for command in COMMANDS.values()] for _ in range(REPEATS)]
    return dict(zip(COMMANDS, map(min, zip(*rounds))))


def report_real_calls(folder, row):
    build(folder)
    for threads in (1, 2):
        print(f"this CPU: ns for a call with its hooks, in {threads} thread{'s' * (threads > 1)}")
        times = nanoseconds(folder, threads)
        for name, time in times.items():
            row(name, time)
        for ours, other, target in TARGETS:
            row(f"{ours} adds, over {other}, {threads}",
                (times[ours] - times["no hook"]) / (times[other] - times["no hook"]), target)
