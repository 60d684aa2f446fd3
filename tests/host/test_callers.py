"""What lies between a call and the function that a stack shows below it."""

import random

import pytest

from assembled import assemble
from harness import kprof_json
from true_stacks import folded

FUNCTIONS = {
    "caller": "nop; {call} leaf; direct: {call} first; chained: {call} forks; forked:"
              "{call} other; elsewhere: {icall}; pointed: {call} cold_user;"
              "went_cold: {jump} caller",
    "leaf": "nop; {ret}",
    "first": "nop; {jump} second",
    "second": "nop; {jump} leaf",
    "forks": "{branch} first; {jump} second",
    "other": "nop; {ret}",
    "hidden": "nop; {ret}",
    "taken": "nop; {jump} hidden",
    "shared": "nop; {ret}",
    "also_taken": "nop; {jump} shared; .data; .dc.a taken, also_taken, shared; .text",
    "cold_user": "nop; {jump} cold_user.cold",
    "cold_user.cold": "nop; {jump} other",
}


@pytest.fixture(params=["amd64", "i386", "powerpc", "riscv64", "riscv32", "cortex-m", "aarch64"],
                scope="module")
def program(request, tmp_path_factory):
    return assemble(tmp_path_factory.mktemp("program"), request.param, FUNCTIONS)


@pytest.mark.parametrize("site, callee, between, note", [
    ("direct", "leaf", [], ""),
    ("chained", "leaf", ["first", "second"], ""),
    ("forked", "leaf", ["forks", "[gap]"], "several chains of tail calls lead to leaf"),
    ("elsewhere", "leaf", ["[gap]"], "the code does not show who called leaf"),
    ("pointed", "other", ["[gap]"], "the code does not show who called other"),
    ("pointed", "taken", [], ""),
    ("pointed", "hidden", ["taken"], ""),
    ("pointed", "shared", ["[gap]"], "several chains of tail calls lead to shared"),
    ("went_cold", "cold_user.cold", [], ""),
    ("went_cold", "other", ["cold_user.cold"], "")])
def test_tail_calls_are_filled_in_or_marked(program, site, callee, between, note):
    files = program.dump((9, 0, 1, 1, 0, 0, 13 + 32, 2, program.offset(site) - 1,
                          4, program.offset(callee), 6 + 64, 1, 10))
    assert folded(*files) == {("caller", *between, callee): 10}
    gaps = [text for text in kprof_json(*files)["notes"] if "[gap]" in text]
    assert [note in text for text in gaps] == [True] * bool(note)


@pytest.mark.parametrize("cpu", ["amd64", "i386", "powerpc", "riscv64", "riscv32", "cortex-m",
                                 "aarch64"])
def test_random_code_loses_no_sample(tmp_path, cpu):
    chance = random.Random(cpu)
    names = [f"f{index}" for index in range(100)]
    data = {"cortex-m": ".inst.n {}", "aarch64": ".inst {}"}.get(cpu, ".long {}")

    def instruction():
        junk = data.format(chance.getrandbits(15 if cpu == "cortex-m" else 32))
        return chance.choice([*[junk] * 9, "{icall}", "{ijump}", "{ret}",
                              *(f"{{{verb}}} {chance.choice(names)}" for verb in ("call", "jump"))])
    program = assemble(tmp_path, cpu, {name: ";".join(instruction() for _ in range(30))
                                       for name in names})
    items = [(1, 0, 0)]
    for _ in range(1000):
        for depth, kind in enumerate([*chance.choices([3, 13], k=3), 9, 8, 4]):
            items.append((kind + 32, 1 if depth else len(items) + 1,
                          chance.randrange(program.offset("the_end"))))
        items.append((6 + 64, 1, 1))
    files = program.dump(*((9, 0, number, *item) for number, item in enumerate(items, 1)))
    assert folded(*files).total() == 1000
