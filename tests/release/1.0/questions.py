"""The ports whose results are stored, and the commands that were run on them.

A question is the name of a comparison in compare.py, and a shell command.
"""

CPUS = ["amd64", "i386", "powerpc", "riscv64", "cortex-m3"]
SCENES = ["sampled", "crowded", "timed", "traced", "filtered", "overflowed", "overwritten"]
# Each port's dumps, in the order of its log.
PORTS = {**{f"{cpu}-{kind}": ["sampled"] for cpu in CPUS for kind in ("smallest", "arcs")},
         **{f"{cpu}-fullest": SCENES for cpu in CPUS}, "i386-portable": SCENES,
         **{f"{cpu}-coverage": ["covered"] for cpu in CPUS[:3]}, "amd64-values": ["covered"]}


def exports(files, *formats):
    for form in formats:
        show = "gzip -dc" if form == "pprof" else "cat"
        yield form, f"kprof export --format {form} -o $T/out {files} && {show} $T/out"


def about_any_profile(file):
    yield "report_json", f"kprof report --json {file}"
    yield "table", f"kprof report {file}"
    yield "figures", f"kprof info {file}"
    yield from exports(file, "folded", "callgrind", "pprof", "dot")


def about_a_scene(scene, number):
    yield from about_any_profile(f"{scene}.kprof")
    yield "report_json", f"kprof report --json --dump {number} console.log"
    yield "report_json", f"kprof report --json {scene}.core kernel.elf"
    yield "figures", f"kgmon -M {scene}.ram"
    if scene in ("sampled", "crowded", "timed"):
        yield from exports(f"{scene}.kprof", "gmon")
        yield "gmon", f"cd $T && kgmon -M $HERE/{scene}.arena -p >status && cat gmon.out"
        yield "report_json", (f"kprof merge -o $T/sum {scene}.kprof {scene}.arena && "
                              "kprof report --json --search . $T/sum")
        yield "annotation", f"kprof annotate {'crowd' if scene == 'crowded' else 'seventy'} " \
                            f"{scene}.kprof"
    if scene in ("traced", "overwritten"):
        yield from exports(f"{scene}.kprof", "chrome", "dmtrace")


def about_options():
    """For a fullest port."""
    for kind in ("line", "image", "process", "thread", "cpu"):
        yield "report_json", f"kprof report --json --by {kind} sampled.kprof"
        yield "table", f"kprof report --by {kind} sampled.kprof"
    for options in ("--inline sampled.kprof", "--top 2 sampled.kprof", "--use counts traced.kprof",
                    "--use trace traced.kprof", "traced.kprof overwritten.kprof", "console.log",
                    "app.elf sampled.kprof module.elf crowded.kprof kernel.elf"):
        yield "report_json", f"kprof report --json {options}"
    yield "table", "kprof report --flat --top 3 timed.kprof"
    yield "report_json", "kprof report --json --search . - < sampled.kprof"
    yield "folded", "kprof export --format folded --inline -o - sampled.kprof"
    yield from exports("--image module sampled.kprof", "gmon")
    yield from exports("--tick 1 traced.kprof", "dmtrace")
    yield "annotation", "kprof annotate seventy traced.kprof"
    for options in ("", "--inline"):
        yield "page", (f"kprof export --format folded {options} -o - sampled.kprof | "
                       "sed 's/ [0-9]*$//; y/;/\\n/' | grep -x '[a-z_]*' | sort -u && "
                       f"kprof flame {options} -o $T/page sampled.kprof && cat $T/page")
    yield "table", "kprof diff sampled.kprof crowded.kprof kernel.elf"
    yield "table", "kprof diff --top 2 --fail-above 90 timed.kprof traced.kprof"
    yield "table", "kprof diff --fail-above 10 sampled.kprof crowded.kprof"
    yield "report_json", ("kprof export --format gmon -o $T/gmon.out sampled.kprof && "
                          "kprof report --json $T/gmon.out kernel.elf")
    for options, file in (("-N $HERE/kernel.elf", "gmon-module.out"), ("-c 1", "gmon-1.out"),
                          ("-c all", "gmon-0.out")):
        yield "gmon", f"cd $T && kgmon -M $HERE/sampled.core -p {options} >status && cat {file}"
    yield "exact", ("cd $T && kgmon -M $HERE/sampled.core -pP -c all >status && "
                    "stat -c '%a %n' *.out")
    yield "report_json", ("kgmon -M timed.core -C >$T/log && "
                          "kprof report --json --search . $T/log")


def about_failures():
    """For a fullest port: statuses 1 to 3."""
    for damage in ("head -c -100 sampled.kprof", "sed '8d; /^@k1\\./q' console.log"):
        yield "report_json", f"{damage} >$T/bad && kprof report --json --search . $T/bad"
    for command in (
            "kprof report missing", "kprof report sampled.kprof timed.kprof",
            "kprof annotate nowhere sampled.kprof", "kprof merge -o $T/sum traced.kprof",
            "kprof export --format chrome -o $T/out sampled.kprof",
            "kprof export --format gmon --image nowhere -o $T/out sampled.kprof",
            "kprof flame -o $T/no/folder sampled.kprof", "kprof report --dump 8 console.log",
            "kprof", "kprof nothing", "kprof report", "kprof report kernel.elf",
            "kprof report --nothing sampled.kprof", "kprof report --by nothing sampled.kprof",
            "kprof report --top x sampled.kprof", "kprof flame sampled.kprof",
            "kprof export --format nothing -o - sampled.kprof", "kprof diff sampled.kprof",
            "kprof --version", "kprof report --version", "kgmon --version",
            "kgmon -M missing", "kgmon -M kernel.elf", "kgmon -M sampled.core -N module.elf",
            "cd $T && kgmon -M $HERE/sampled.core -p -c 2", "kgmon -M sampled.core -r",
            "kgmon -N kernel.elf", "kgmon -Z"):
        yield "status", command
    for verb in ("", "report", "flame", "annotate", "diff", "merge", "info", "export"):
        yield "options", f"kprof {verb} --help"


def about_gcda(file):
    yield "exact", (f"kprof export --format gcda -o $T {file} && cd $T && "
                    "find . -name '*.gcda' -print -exec cat {} +")


def about_a_port(name):
    if PORTS[name] == ["covered"]:
        yield from about_gcda("console.log")
        yield from about_gcda("covered.kprof covered.kprof")
        return
    for number, scene in enumerate(PORTS[name], 1):
        yield from about_a_scene(scene, number)
    if PORTS[name] == SCENES:
        yield from about_options()
    if name == "powerpc-fullest":
        yield from about_failures()


def about_the_fixtures():
    """Those of the reference kernel, which come without ELF files."""
    for arch in CPUS[:3]:
        for kind in ("sampled", "timed", "trace"):
            yield "report_json", f"kprof report --json {arch}-{kind}.kprof"
            yield "figures", f"kprof info {arch}-{kind}.kprof"
            yield from exports(f"{arch}-{kind}.kprof", "folded")
        yield from exports(f"{arch}-trace.kprof", "chrome")
    yield "report_json", "kprof report --json powerpc-sampled.log"
    yield from about_gcda("amd64-coverage.kprof")


QUESTIONS = {**{name: list(about_a_port(name)) for name in PORTS},
             "fixtures": list(about_the_fixtures())}
