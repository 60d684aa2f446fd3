"""What real CPUs demand of kprof's instructions, where QEMU would run anything."""

import re

import pytest

from bare import DIST, disassemble
from harness import ROOT
from targets import CPU_SLOTS, TARGETS, compiler, features_of

TRACING = ["-DKPROF_WITH_TRACE=1", "-DKPROF_WITH_TIMING=1"]
# By the manuals: what lets all earlier work finish, and what holds later work back.
X86_FENCES = (r"lock\s+orl \$0, \(%.sp\)\nlfence", "lfence")
FENCES = {"amd64": X86_FENCES, "i386": X86_FENCES, "powerpc": ("^sync", "isync"),
          "riscv64": ("fence( iorw, iorw)?$",) * 2, "cortex-m3": ("dsb sy\nisb", "dsb sy"),
          "aarch64": ("dsb sy\nisb", "isb")}
AARCH64 = ["clang", "--target=aarch64-none-elf"]


def in_order(instructions, *patterns):
    return re.search(".*".join(f"(?:{pattern})" for pattern in patterns), "\n".join(instructions),
                     re.S | re.M)


@pytest.mark.parametrize("cpu", FENCES)
def test_c_reads_each_counter_between_fences(tmp_path, cpu):
    (tmp_path / "probe.c").write_text(
        f'#include "{ROOT}/kern/clock/cycles.c"\n'
        "__attribute__((flatten)) kprof_u64 ports(void) { return rising_value(); }\n"
        "__attribute__((flatten)) kprof_u64 own(void)\n"
        "{ return kprof_cycle_source.read ? 0 : kprof_cycles(); }")
    command = AARCH64 if cpu == "aarch64" else compiler(cpu, "gcc")
    code = disassemble(tmp_path, command, *TRACING, "-DKPROF_WITH_INSTRUMENT=1", source="probe.c")
    before, after = FENCES[cpu]
    assert in_order(code["ports"], before, r"^(call. \*|bctrl|jalr|blx|blr x)", after), code
    if cpu in ("amd64", "i386", "powerpc"):
        assert in_order(code["own"], before, r"^(rdtsc|mfspr \d+, 268)", after), code


@pytest.mark.parametrize("hook", ["kprof_entry_hook", "__return__"])
@pytest.mark.parametrize("cpu", ["amd64", "i386"])
def test_the_x86_hooks_wait_before_they_read_the_time(tmp_path, cpu, hook):
    code = disassemble(tmp_path, compiler(cpu, "gcc"), *TRACING, "-O0")[hook]
    # A trace reads it once. Timing reads it again, after locked table work.
    assert code.count("rdtsc") == 3
    assert in_order(code, *[X86_FENCES[0] + "\nrdtsc"] * 2, "^lfence\nrdtsc", "^lfence", "^ret")


def test_the_powerpc_hooks_order_their_accesses(tmp_path):
    functions = disassemble(tmp_path, compiler("powerpc", "gcc"), *TRACING, "-O0")
    for hook in ("kprof_entry_hook", "mexitcount"):
        assert in_order(functions[hook], "^sync", "^lwarx", "^isync", r"^mfspr \d+, 268", "^stwcx",
                        "^stwux", "^eieio\nstw 0, 4", "^sync", "^lwarx", "^isync",
                        r"^mfspr \d+, 268", "^sync\nlwarx", r"^mfspr \d+, 268",
                        "^isync"), functions[hook]


@pytest.mark.parametrize("cpu", FENCES)
def test_the_portable_hooks_read_the_time_between_fences(tmp_path, cpu):
    functions = disassemble(tmp_path, compiler(cpu, "gcc"), *TRACING, "-DKPROF_WITH_INSTRUMENT=1",
                            *["-DKPROF_COUNTER=cycle", "-march=rv64imac_zicsr"]
                            * (cpu == "riscv64"))
    before, after = FENCES[cpu]
    for hook in ("__cyg_profile_func_enter", "__cyg_profile_func_exit"):
        assert in_order(functions[hook], before, r"^(rdtsc|mfspr \d+, 268|rdcycle|mrs|blx)",
                        after), functions[hook]


@pytest.mark.parametrize("name", ["gcc", "clang"])
def test_a_generic_powerpc_build_has_nothing_that_an_e500v2_lacks(tmp_path, name):
    def mnemonics(*flags):
        functions = disassemble(tmp_path, compiler("powerpc", name), "-O0", *flags)
        return {line.split()[0] for body in functions.values() for line in body}
    everything = [f"-DKPROF_WITH_{feature}=1" for feature in features_of("powerpc")]
    assert mnemonics(*everything) & {"sync", "lwsync", "mftb", "mftbu"} == {"sync"}
    if name == "gcc":  # Clang has no 8xx
        assert {"mftb", "mftbu"} <= mnemonics(*TRACING, "-DKPROF_POWERPC_8XX")


@pytest.mark.parametrize("cpu, pad", [("amd64", "endbr64"), ("i386", "endbr32")])
def test_whatever_a_pointer_can_call_has_a_landing_pad(tmp_path, cpu, pad):
    functions = disassemble(tmp_path, compiler(cpu, "gcc"), *TRACING, "-fcf-protection",
                            f"-DKPROF_CPU_SLOT={CPU_SLOTS[cpu]}", "-O0")
    # Position-independent code and the large model reach even the hooks that way.
    for name in ("kprof_no_hooks", "kprof_hooks_only", "__fentry__", "mcount", "__return__",
                 "kprof_count_stub"):
        assert functions[name][0] == pad, name


ARM_FPU = r"^v\w"
WITH_FPU = {
    "cortex-m4": ("arm-none-eabi-gcc -mcpu=cortex-m4 -mfloat-abi=hard", ARM_FPU),
    "cortex-m55": ("arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard", ARM_FPU),
    "cortex-m55-clang": ("clang --target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard", ARM_FPU),
    "amd64": (f"{TARGETS['amd64'][0]}-gcc", r"%[xyz]?mm|%st"),
    "amd64-clang": ("clang --target=x86_64-linux-gnu -march=skylake", r"%[xyz]?mm|%st"),
    "i386": (f"{TARGETS['i386'][0]}-gcc -march=pentium4", r"%[xyz]?mm|%st"),
    "aarch64-clang": (" ".join(AARCH64), r"[ {][vqds]\d+[,.]"),
    "powerpc": ("powerpc-linux-gnu-gcc -mcpu=7450", r"^(f|v|lf|stf|lv|stv)"),
    "riscv64": ("riscv64-linux-gnu-gcc", r"\bf[tsa]\d"),
}


@pytest.mark.parametrize("build", WITH_FPU)
def test_flags_that_allow_an_fpu_put_none_of_its_instructions_in_kprof(tmp_path, build):
    command, pattern = WITH_FPU[build]
    (tmp_path / "user.c").write_text(
        f'#include "{DIST}/kprof.c"\nfloat control(float x) {{ return x * x; }}')
    functions = disassemble(tmp_path, command.split(), source="user.c")
    assert [name for name, body in functions.items()
            if any(re.search(pattern, line) for line in body)] == ["control"]
