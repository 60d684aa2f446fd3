"""The note on masked interrupts. In each program, most samples are at the label `pile`."""

import pytest

from assembled import SETS, assemble
from harness import kprof_json

RISCV_UNMASKS = ["csrsi mstatus, 8", "csrsi sstatus, 2", "csrs mstatus, a5", "csrs sstatus, a5",
                 "csrw mstatus, a0", "csrw sstatus, a0", "csrrs a0, mstatus, a1", "csrs mie, a0",
                 "csrrw a0, sstatus, a1", "csrwi mstatus, 8", "csrw sie, a0", "csrw 0x347, zero"]
RISCV_OTHERS = ["csrci mstatus, 8", "csrc sstatus, a5", "csrr a0, mstatus", "csrw mstatus, zero",
                "csrsi mstatus, 1", "csrw mepc, a0", "csrs mip, a0"]
A_UNMASKS = ["cpsie i", "cpsie if", "cpsie f", "cpsie i, #19", "msr cpsr_c, r0",
             "msr cpsr_fsxc, r3", "mcr p15, 0, r0, c4, c6, 0", "cpsie i; dsb; isb; nop; nop"]
A_OTHERS = ["cpsid i", "cpsie a", "cps #19", "msr cpsr_f, r0", "msr spsr_fsxc, r0", "mrs r0, cpsr"]
# Instructions that may unmask, and their neighbours in the manual that do not.
INSTRUCTIONS = {
    "amd64": (["sti; nop", "popfq", "mov %rax, %cr8"], ["cli", "pushfq", "mov %rax, %cr0"]),
    "i386": (["sti; nop", "popfl"], ["cli", "mov $0xfbfbfbfb, %eax"]),
    "powerpc": (["wrteei 1", "wrtee 3", "mtmsr 3; isync", "mtdec 3"],
                ["wrteei 0", "mfmsr 3", "mtspr 26, 3", "oris 3, 3, 4; sync; mtmsr 3; isync"]),
    "riscv64": (RISCV_UNMASKS, RISCV_OTHERS), "riscv32": (RISCV_UNMASKS, RISCV_OTHERS),
    "cortex-m": (["cpsie i", "cpsie f", "cpsie i; isb", "msr primask, r0", "msr faultmask, r1",
                  "msr basepri, r3", "msr basepri, r3; dsb; isb; nop; nop", "msr primask_ns, r0",
                  "msr basepri_ns, r0", "it eq; msreq primask, r0"],
                 ["cpsid i", "msr basepri_max, r0", "msr psp, r0", "msr control, r0",
                  "mrs r0, primask", "msr apsr_nzcvq, r0", "b pile; .short 0xb662"]),
    "thumb": (A_UNMASKS, A_OTHERS),
    "a32": ([*A_UNMASKS, "msr cpsr_c, #0x13", "msrne cpsr_c, r1"],
            [*A_OTHERS, "msr cpsr_c, #0xd3"]),
    "aarch64": (["msr daifclr, #2", "msr daifclr, #15; isb", "msr daif, x0", "msr daif, xzr",
                 "msr icc_pmr_el1, x1; dsb sy"],
                ["msr daifset, #2", "msr daifclr, #8", "mrs x0, daif", "msr nzcv, x0"]),
}
REST = "nop; nop; nop; nop; {ret}"
UNLOCK = "{unmask}; pile: " + REST


def masking_notes(program, samples, *options):
    files = program.dump(*((6, 0, 0, program.offset(label), count)
                           for label, count in samples.items()))
    return [note for note in kprof_json(*options, *files)["notes"] if "re-enabled" in note]


@pytest.fixture(params=["amd64", "riscv64", "cortex-m", "aarch64"])
def notes(request, tmp_path):
    def run(samples=None, **functions):
        program = assemble(tmp_path, request.param, {**functions, "other": REST})
        return masking_notes(program, samples or {"pile": 900, "other": 100})
    return run


def is_certain(notes):
    return len(notes) == 1 and notes[0].startswith("90% ") and "stand for the masked" in notes[0]


@pytest.mark.parametrize("instruction_set", SETS)
def test_each_way_to_unmask_is_known_and_no_other_instruction(tmp_path, instruction_set):
    unmasks, others = INSTRUCTIONS[instruction_set]
    program = assemble(tmp_path, instruction_set, {"other": REST, **{
        f"f{index}": f"nop; {code}; pile: {REST}".replace("pile", f"pile{index}")
        for index, code in enumerate(unmasks + others)}})
    noted = [code for index, code in enumerate(unmasks + others)
             if is_certain(masking_notes(program, {f"pile{index}": 900, "other": 100}))]
    assert noted == unmasks


def test_a_late_interrupt_is_followed_past_a_jump_or_a_return(notes):
    assert is_certain(notes(work="pile: nop; {mask}; {call} other; {unmask}; {jump} pile"))
    assert is_certain(notes(unlock="{unmask}; {ret}", work="{mask}; {call} unlock; pile: " + REST))
    assert not notes(unlock="{unmask}; " + REST, work="{mask}; {call} unlock; pile: " + REST)


def test_an_unmasking_that_a_loop_may_skip_counts(notes):
    assert is_certain(notes(work="1: {mask}; {branch} pile; {unmask}; pile: nop; {jump} 1b"))


def test_many_small_piles_add_up(notes):
    locks = {f"f{index}": UNLOCK.replace("pile", f"pile{index}") for index in range(30)}
    assert is_certain(notes({"other": 100, **{f"pile{index}": 30 for index in range(30)}}, **locks))


@pytest.mark.parametrize("functions", [
    {"idle": "{mask}; {unmask}; {halt}; pile: {jump} idle"},
    {"idle": "{mask}; {branch} 1f; {halt}; 1: {unmask}; pile: {jump} idle"},
    {"idle": "{unmask}; pile: {mask}; {call} other; {halt}; {jump} idle"},
    {"idle": "{mask}; {call} wait; {unmask}; pile: {jump} idle", "wait": "{halt}; {ret}"},
    {"idle": "{mask}; {halt}; {call} unlock; {jump} idle", "unlock": UNLOCK},
    {"idle": "{mask}; {halt}; {call} unlock; pile: {jump} idle", "unlock": "{unmask}; {ret}"},
    {"idle": "{unmask}; pile: {jump} pile"},
    {"busy": "{unmask}; 1: nop; pile: {branch} 1b; {ret}"},
], ids=lambda functions: " / ".join(functions.values()))
def test_idling_and_spinning_raise_no_alarm(notes, functions):
    assert not notes(**functions)


def test_a_lock_beside_a_halt_is_still_found(notes):
    assert is_certain(notes(loop="{halt}; {mask}; {call} other; {unmask}; pile: {jump} loop"))


def test_an_unlock_that_idle_shares_names_both_causes(notes):
    [note] = notes(idle="{mask}; {halt}; {call} unlock; {jump} idle", unlock=UNLOCK,
                   work="{mask}; {call} other; {call} unlock; {ret}")
    assert "idle time or for masked code" in note


def test_a_clock_that_samples_masked_code_too_is_not_blamed(notes):
    assert not notes(dict.fromkeys(["work", "inside", "pile", "again"], 250),
                     work="{mask}; inside: {unmask}; pile: nop; again: {jump} work")
