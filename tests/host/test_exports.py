"""The four exports, each judged by the program that it is for."""

import functools
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

import harness

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
SVG = "{http://www.w3.org/2000/svg}"
ODD_NAME = "</script><script>window.ran=1</script>\"a';b\\N&amp;\nfn=c 12"
ODD_TEXT = ODD_NAME.replace("\n", r"\x0a")
CROWD = 20000

# Three quarters of the time go to `bottom`, below six levels of recursion.
RECURSION = """
#include "known.h"
static inline __attribute__((always_inline)) void folded_in(void) { BURN(30000); }
KEPT void bottom(void) { folded_in(); }
KEPT void beside(void) { BURN(10000); }
KEPT void ping(int depth);
KEPT void pong(int depth) { depth ? ping(depth - 1) : bottom(); }
KEPT void ping(int depth) { pong(depth); }
long kbench_extra(long n) { while (n-- > 0) { ping(2); beside(); } return 0; }
"""

# In assembly, which builds far faster. Each function lasts two periods of the 100 kHz clock.
CROWDED = "void crowd(void);\nlong kbench_extra(long n) { crowd(); return n; }\n" + "".join(
    f'__asm__(".text; .type {name},@function; {name}: {body}; ret; .size {name},.-{name}");\n'
    for name, body in [*((f"crowd_{n}", "mov $21000,%ecx; loop .") for n in range(CROWD)),
                       ("crowd", ";".join(f"call crowd_{n}" for n in range(CROWD)))])

WORKLOADS = {
    "split": ("kgmon -b -g -f 50000; kbench extra 2000", {"kernel": "split.c"}),
    "stackless": ("kgmon -b -f 50000; kbench extra 2000", {"kernel": "split.c"}),
    "calls": ("kgmon -b -g; kbench extra 12345", {"kernel": "calls.c"}),
    "recursion": ("kgmon -b -g; kbench extra 400", {"source": RECURSION}),
    "crowded": ("kgmon -b -f 100000; kbench extra 0",
                {"source": CROWDED, "BOOTARGS": "samples=65536"}),
    "lossy": ("kgmon -b -g; kbench extra 200", {"kernel": "split.c", "BOOTARGS": "arcs=4"}),
    "mixed": ("kgmon -b -f 1000; sleep 1; kgmon -b -g; app split 4000; kbench extra 4000",
              {"kernel": "split.c", "user": "app.c", "USER_CFLAGS": "-pg"}),
    "empty": ("kgmon -r", {}),
}


@functools.lru_cache(maxsize=None)
def record(base, workload):
    """A dump, with its ELF files beside it. "odd" is "split" with a function renamed."""
    folder = Path(tempfile.mkdtemp(prefix=workload, dir=base))
    if workload == "odd":
        shutil.copytree(record(base, "split").parent, folder / "out")
        harness.output_of(harness.CROSS["amd64"] + "objcopy", "--redefine-sym",
                          f"seventy={ODD_NAME}", folder / "out" / "kernel.elf")
        return folder / "out" / "kprof.out"
    commands, options = WORKLOADS[workload]
    options = dict(options)
    if "source" in options:
        (folder / "workload.c").write_text(options.pop("source"))
        options.update(KERNEL_SRC=folder / "workload.c", KERNEL_CFLAGS=f"-I{harness.GUEST}")
    return harness.run_guest("amd64", folder / "out", f"{commands}; kgmon -h -P",
                             **options).out / "kprof.out"


def kprof(*arguments):
    result = harness.kprof(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def ticks_in(dump):
    return json.loads(kprof("report", "--json", dump))["ticks"]


def kernel_address(dump, name):
    symbols = harness.text_symbols("amd64", dump.parent / "kernel.elf")
    [address] = (address for address, symbol in symbols if symbol == name)
    assert address >> 32 == 0xffffffff
    return address


@pytest.fixture
def dump(tmp_path_factory):
    return functools.partial(record, tmp_path_factory.getbasetemp())


@pytest.fixture
def export(dump, tmp_path):
    def run(form, workload, *options):
        path = tmp_path / f"{workload}.{form}"
        kprof("export", "--format", form, *options, "-o", path, dump(workload))
        return path
    return run


def read_with(*command, path):
    """A reader that warns has not understood the file."""
    result = subprocess.run([*command, path], cwd=path.parent, capture_output=True, text=True,
                            timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def number(text):
    return int(text.replace(",", ""))


def flamegraph(path):
    """Samples by the name of a frame."""
    svg = ElementTree.fromstring(read_with("perl", FLAMEGRAPH, "--minwidth=0", path=path))
    samples = Counter()
    for title in svg.iter(SVG + "title"):
        name, count = re.fullmatch(r"(.*) \(([\d,]+) samples, .*\)", title.text).groups()
        samples[name] += number(count)
    return samples


def annotate(path, *options):
    return read_with("callgrind_annotate", "--threshold=100", "--show-percs=no", "--auto=no",
                     *options, path=path)


def callgrind_costs(path, *options):
    rows = re.findall(r"^ *([\d,]+) +[^:\n]*:(.*?)(?: \[[^\[\n]*\])?$", annotate(path, *options),
                      re.MULTILINE)
    costs = Counter()
    for cost, name in rows:
        costs[name] += number(cost)
    return costs


def callgrind_callers(path, callee):
    [entry] = (entry for entry in annotate(path, "--tree=caller").split("\n\n")
               if re.search(rf"\* .*:{callee} ", entry))
    return {name: number(calls) for name, calls in re.findall(r"< .*:(\w+) \(([\d,]+)x\)", entry)}


def pprof(path, *options):
    return read_with("go", "tool", "pprof", *options, path=path)


def pprof_top(path, *options, index="samples"):
    """Flat and cumulative values by name."""
    text = pprof(path, "-top", "-nodefraction=0", f"-sample_index={index}", *options)
    rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(.*)$", text, re.MULTILINE)
    return (Counter({name: int(flat) for flat, _, name in rows}),
            Counter({name: int(cumulative) for _, cumulative, name in rows}))


class Drawing:
    """The text that Graphviz drew."""

    def __init__(self, path):
        self.svg = read_with("dot", "-Tsvg", path=path)
        graph = ElementTree.fromstring(self.svg).find(SVG + "g")
        parts = {part.find(SVG + "title").text: [text.text for text in part.iter(SVG + "text")]
                 for part in graph.findall(SVG + "g")}
        self.caption = "\n".join(text.text for text in graph.findall(SVG + "text"))
        self.node_count = sum("->" not in key for key in parts)
        self.nodes = {lines[0]: dict(line.split() for line in lines[1:])
                      for key, lines in parts.items() if "->" not in key}
        self.edges = {tuple(parts[end][0] for end in key.split("->")): "".join(lines).split()
                      for key, lines in parts.items() if "->" in key}

    def percent(self, name, column):
        return float(self.nodes[name][column].rstrip("%"))


def share(fraction, whole):
    return pytest.approx(fraction * whole, abs=0.03 * whole)


def test_flamegraph_pl_finds_the_70_30_split(export, dump):
    samples, ticks = flamegraph(export("folded", "split")), ticks_in(dump("split"))
    assert samples["all"] == ticks
    assert samples["seventy"] == share(0.7, ticks)
    assert samples["thirty"] == share(0.3, ticks)
    assert samples["run_split"] == share(1, ticks)


def test_folded_stacks_start_at_the_process_and_appear_once(export):
    lines = export("folded", "split").read_text().splitlines()
    stacks = [line.rpartition(" ")[0] for line in lines]
    assert len(stacks) == len(set(stacks))
    assert any(re.fullmatch(r"kbench;.*;kbench_extra;run_split;seventy", stack) for stack in stacks)


def test_folded_has_inlined_frames_only_on_request(export):
    assert "folded_in" not in flamegraph(export("folded", "recursion"))
    samples = flamegraph(export("folded", "recursion", "--inline"))
    assert samples["folded_in"] == share(0.75, samples["all"])


def test_an_odd_name_is_one_folded_frame(export):
    samples = flamegraph(export("folded", "odd"))
    shown = ODD_TEXT.replace(";", r"\x3b").replace(" ", r"\x20")
    # flamegraph.pl itself turns angle brackets into round ones.
    assert samples[shown.translate(str.maketrans("<>", "()"))] == share(0.7, samples["all"])


@pytest.mark.parametrize("workload", ["split", "stackless"])
def test_callgrind_annotate_finds_self_and_inclusive_costs(export, dump, workload):
    path, ticks = export("callgrind", workload), ticks_in(dump(workload))
    own, inclusive = callgrind_costs(path), callgrind_costs(path, "--inclusive=yes")
    assert sum(own.values()) == ticks
    assert (own["seventy"], own["thirty"]) == (share(0.7, ticks), share(0.3, ticks))
    assert own["run_split"] == share(0, ticks)
    assert inclusive["run_split"] == share(1, ticks)
    assert inclusive["seventy"] == share(0.7, ticks)


def test_callgrind_annotate_finds_exact_call_counts(export):
    path = export("callgrind", "calls")
    callers = callgrind_callers(path, "leaf")
    assert (callers["twice"], callers["thrice"]) == (2 * 12345, 6 * 12345)
    assert callgrind_callers(path, "thrice")["run_calls"] == 2 * 12345


def test_callgrind_counts_recursion_once(export, dump):
    inclusive = callgrind_costs(export("callgrind", "recursion"), "--inclusive=yes")
    for name in ("ping", "pong", "bottom"):
        assert inclusive[name] == share(0.75, ticks_in(dump("recursion")))


def test_callgrind_annotate_puts_costs_on_source_lines(export, dump):
    text = annotate(export("callgrind", "split"), "--auto=yes", f"--include={harness.ROOT}")
    [cost] = re.findall(r"([\d,]+) +BURN\(7000\);", text)
    assert number(cost) == share(0.7, ticks_in(dump("split")))


def test_an_odd_name_is_one_callgrind_function(export, dump):
    costs = callgrind_costs(export("callgrind", "odd"))
    assert costs[ODD_TEXT] == share(0.7, ticks_in(dump("odd")))


def test_pprof_finds_flat_and_cumulative_samples(export, dump):
    (flat, cumulative), ticks = pprof_top(export("pprof", "split")), ticks_in(dump("split"))
    assert sum(flat.values()) == ticks
    assert (flat["seventy"], flat["thirty"]) == (share(0.7, ticks), share(0.3, ticks))
    assert cumulative["run_split"] == share(1, ticks)


def test_pprof_shows_time_by_default(export, dump):
    [total] = re.findall(r"of (\d+)us total", pprof(export("pprof", "split"), "-top", "-unit=us"))
    assert int(total) == ticks_in(dump("split")) * 10**6 // 50000


def test_pprof_finds_exact_call_counts(export):
    flat, _ = pprof_top(export("pprof", "calls"), index="calls")
    assert [flat[name] for name in ("twice", "thrice", "leaf")] == [12345, 2 * 12345, 8 * 12345]


def test_pprof_knows_inlined_functions(export, dump):
    path, ticks = export("pprof", "recursion"), ticks_in(dump("recursion"))
    assert pprof_top(path)[0]["folded_in (inline)"] == share(0.75, ticks)
    assert pprof_top(path, "-noinlines")[0]["bottom"] == share(0.75, ticks)


def test_pprof_can_pick_one_process(export):
    path = export("pprof", "mixed")
    everyone, app = pprof_top(path)[0], pprof_top(path, "-tagfocus=process=app")[0]
    assert app["seventy"] == share(0.5, everyone["seventy"])


def test_an_odd_name_is_one_pprof_function(export, dump):
    assert pprof_top(export("pprof", "odd"))[0][ODD_TEXT] == share(0.7, ticks_in(dump("odd")))


def test_graphviz_draws_the_70_30_split(export):
    drawing = Drawing(export("dot", "split"))
    assert drawing.percent("seventy", "self") == share(0.7, 100)
    assert drawing.percent("run_split", "total") == share(1, 100)
    percent, calls = drawing.edges["run_split", "thirty"]
    assert (float(percent.rstrip("%")), calls) == (share(0.3, 100), "2000x")


def test_a_big_graph_is_pruned_and_says_so(export):
    drawing = Drawing(export("dot", "crowded"))
    [(kept, offered)] = re.findall(r"Pruned to the heaviest (\d+) of (\d+)", drawing.caption)
    assert drawing.node_count == int(kept) == 100
    assert int(offered) >= CROWD


def test_an_odd_name_is_one_graphviz_label(export):
    assert Drawing(export("dot", "odd")).percent(ODD_TEXT, "self") == share(0.7, 100)


def test_kernel_addresses_keep_all_64_bits(export, dump):
    start = kernel_address(dump("split"), "seventy")
    assert f'xlink:title="{start:#x}"' in Drawing(export("dot", "split")).svg
    assert f"calls=2000 {start:#x} " in export("callgrind", "split").read_text()
    found = re.findall(r"(0x\w+) M=\d+ seventy ", pprof(export("pprof", "split"), "-raw"))
    assert found and all(0 <= int(address, 16) - start < 64 for address in found)


def test_losses_reach_the_readers(export):
    assert "dropped" in annotate(export("callgrind", "lossy"))
    assert "dropped" in pprof(export("pprof", "lossy"), "-comments")
    assert "dropped" in Drawing(export("dot", "lossy")).caption


def test_an_empty_profile_gives_files_that_can_be_read(export):
    assert export("folded", "empty").read_text() == ""
    assert not callgrind_costs(export("callgrind", "empty"))
    assert "Samples:" in pprof(export("pprof", "empty"), "-raw")
    assert Drawing(export("dot", "empty")).nodes == {}
