"""Instructions that the hooks add, counted in the reference kernel."""

import re

from dump_spec import parse_dump
from harness import CROSS, PLUGIN, by_function, output_of, read_instruction_counts, run_guest

ROUNDS = 6400
ONE, MANY, LEAF, NO_SAMPLES, SAMPLES = range(5)
CALLERS = (3, 11)  # kinds of frame: a return address, and the hint that stands for one on powerpc
# The stand-in that is subtracted from a sample has a call and a return, which are ours to pay for.
STAND_IN = {"amd64": 2, "i386": 2, "powerpc": 6}


def kernel_costs(arch, folder, start="-b -f 1", **variables):
    """Instructions for each round of each pattern: with profiling off, and then on."""
    each = "".join(f"kbench extra {what};" for what in range(5))
    run = run_guest(arch, folder / "out", f"{each} kgmon {start}; {each}",
                    kernel="../bench/kernel_costs.c", **variables)
    costs = [total / ROUNDS for total in run.extras()]
    return costs[:5], costs[5:]


def stack_cost(arch, folder, frames):
    """Instructions in kprof_sample for a stack that it has seen. The dump must show its depth."""
    run = run_guest(arch, folder / "out", f"kgmon -b -g -f 1; kbench extra {frames}; kgmon -h -P",
                    kernel="../bench/stack_costs.c")
    dump = parse_dump((run.out / "kprof.out").read_bytes())
    [node] = [node for _, node, _, count in dump.stacks if count > ROUNDS]
    nodes, kinds = {frame[1]: frame for frame in dump.frames}, []
    while node:
        _, _, node, kind, *_ = nodes[node]
        kinds.append(kind)
    assert sum(kind in CALLERS for kind in kinds) == frames - 1, kinds
    return run.extras()[0] / ROUNDS + STAND_IN[arch]


def bill_costs(arch, folder, frames):
    """Instructions for a bill with alloc off, and on."""
    run = run_guest(arch, folder / "out",
                    f"kbench extra -{frames}; kgmon -e alloc; kbench extra -{frames}",
                    kernel="../bench/stack_costs.c")
    return [total / ROUNDS for total in run.extras()]


def count_instructions(arch, folder, commands, mark=None, **variables):
    options = f"{PLUGIN},out={folder / 'counts'}" + (f",mark={mark:x}" if mark else "")
    run = run_guest(arch, folder / "out", commands, QEMU_FLAGS=f"-plugin '{options}'", **variables)
    return run, read_instruction_counts(folder / "counts")


def module_off_cost(arch, folder):
    """x86: what runs at a module's sites and in the hook, for each call, while profiling is off."""
    run, counts = count_instructions(arch, folder, "modload primes.ko; kbench module 100000")
    listing = output_of(CROSS[arch] + "objdump", "-d", run.out / "bin/primes.ko")
    calls = sum(counts.get(int(site, 16), 0)
                for site in re.findall(r"(\w+):.*call .*<__fentry__>", listing))
    return 1 + by_function(run.symbols(), counts)["__fentry__"] / calls


def whole_sample_cost(arch, folder):
    """The default rate; and all that a sample adds to kbench, with its stack and its interrupt."""
    symbols = run_guest(arch, folder / "out", "true", PROFILE="none").symbols()
    [mark] = (address for address, name in symbols if name == "profclock_set_rate")
    (_, rare), (run, usual) = (
        count_instructions(arch, folder, f"kgmon -b -g {rate}; {'kbench;' * 3} kgmon -h; kgmon",
                           mark, PROFILE="none") for rate in ("-f 1", ""))
    return (run.numbers(r"(\d+) Hz")[-1],
            (sum(usual.values()) - sum(rare.values())) / run.numbers(r"samples: (\d+)")[-1])
