"""kprof.h and kprof.c ask nothing of their kernel, whatever the compiler and its flags."""

import re
import shutil
import subprocess

import pytest

from harness import ROOT, make, output_of
from targets import FEATURES, MORE_TARGETS, TARGETS, compiler, features_of

DIST = ROOT / "build" / "dist"
STRICT = ["-ffreestanding", "-nostdinc", "-fno-pie", "-fno-stack-protector", "-Wall", "-Wextra",
          "-Wundef", "-Wshadow", "-Werror"]
NOT_OURS = {"profclock", "kmupetext", "addupc_intr", "addupc_task", "startprofclock",
            "stopprofclock", "mcount", "_mcount", "__gnu_mcount_nc", "__fentry__", "mexitcount",
            "__return__", "__cyg_profile_func_enter", "__cyg_profile_func_exit"}


def compiled(folder, command, *flags, dist=DIST):
    """The symbols that the object defines. It must need none."""
    output_of(*command, "-std=gnu99", *STRICT, *flags, "-c", dist / "kprof.c", "-o", folder / "k.o")
    rows = [line.split() for line in output_of("readelf", "-sW", folder / "k.o").splitlines()]
    named = {row[7]: row[6] for row in rows if len(row) == 8 and row[4] in ("GLOBAL", "WEAK")}
    assert [name for name, section in named.items() if section == "UND"] == [], flags
    assert {name for name in named if not name.startswith("kprof_")} <= NOT_OURS
    return set(named)


def assert_self_contained(tmp_path, cpu, name, levels):
    pg = ["-pg", "-mfentry"] if name == "gcc-16" else ["-pg"]  # it warns of a plain one
    for level in levels:
        for hooks in ([], pg):
            defined = compiled(tmp_path, compiler(cpu, name), level, *hooks)
            assert {"kprof_init", "profclock", "kprof_dump", "kprof_print"} <= defined
            assert not {"kprof_control", "addupc_intr", "__cyg_profile_func_enter"} & defined
    everything = [f"-DKPROF_WITH_{feature}=1" for feature in features_of(cpu)]
    for flags in (["-O0", *pg], ["-Os"]):
        assert "kprof_control" in compiled(tmp_path, compiler(cpu, name), *everything, *flags)


@pytest.mark.parametrize("name", ["gcc", "clang"])
@pytest.mark.parametrize("cpu", TARGETS)
def test_it_compiles_cleanly_and_needs_no_symbol(tmp_path, cpu, name):
    assert_self_contained(tmp_path, cpu, name, ["-O0", "-O2", "-Os"])


@pytest.mark.parametrize("name", ["gcc", "clang"])
@pytest.mark.parametrize("cpu", ["aarch64", "riscv32", "riscv32-imc"])
def test_newer_cpus_need_no_libgcc_either(tmp_path, cpu, name):
    """Both compilers for aarch64 are Linux's here, and so would call it for atomic operations."""
    everything = [f"-DKPROF_WITH_{feature}=1" for feature in features_of(cpu)]
    for flags in (["-O2"], [*everything, "-Os", "-pg"], [*everything, "-O0"]):
        defined = compiled(tmp_path, compiler(cpu, name), *flags)
        assert ("_mcount" in defined) == (len(flags) > 1 or cpu != "riscv32-imc")


@pytest.mark.parametrize("flags, masking", [("", "csrrci\t\\w+,mstatus,8"),
                                            ("-DKPROF_RISCV_SUPERVISOR", "csrrci\t\\w+,sstatus,2")])
def test_riscv_without_atomics_masks_only_for_more_than_samples(tmp_path, flags, masking):
    for arcs in (0, 1):
        compiled(tmp_path, compiler("riscv32-imc", "gcc"), "-march=rv32imc_zicsr", "-Os",
                 f"-DKPROF_WITH_ARCS={arcs}", *flags.split())
        listing = output_of("riscv64-linux-gnu-objdump", "-d", "-Mno-aliases", tmp_path / "k.o")
        assert bool(re.search(masking, listing)) == ("csr" in listing) == arcs


@pytest.mark.parametrize("feature", FEATURES)
def test_each_feature_compiles_alone(tmp_path, feature):
    for name in ("gcc", "clang"):
        assert FEATURES[feature] in compiled(tmp_path, compiler("i386", name),
                                             f"-DKPROF_WITH_{feature}=1")


@pytest.mark.parametrize("feature, gone, kept", [
    ("MCOUNT", "mcount", "__fentry__"), ("FENTRY", "__fentry__", "mcount"),
    ("ARCS", "mcount", "profclock")])
def test_each_hook_can_be_left_out(tmp_path, feature, gone, kept):
    for cpu in ("amd64", "i386"):
        defined = compiled(tmp_path, compiler(cpu, "gcc"), f"-DKPROF_WITH_{feature}=0")
        assert gone not in defined and kept in defined


@pytest.mark.parametrize("hook", ["mcount", "_mcount"])
@pytest.mark.parametrize("cpu", ["amd64", "i386"])
def test_the_plain_pg_that_gcc_16_miscompiles_does_not_link(tmp_path, cpu, hook):
    (tmp_path / "user.c").write_text("void _start(void) {}")

    def link(*flags):
        return subprocess.run(
            [*compiler(cpu, "gcc"), "-U__GNUC__", "-D__GNUC__=16", "-DKPROF_WITH_PATCHING=1", "-pg",
             "-fno-pie", "-fno-stack-protector", "-nostdlib", "-static", *flags, "user.c",
             DIST / "kprof.c"], cwd=tmp_path, capture_output=True, text=True)

    plain = ["-mno-fentry", f"-mfentry-name={hook}"]
    refused = link(*plain)
    assert refused.returncode != 0 and "miscompiles a plain -pg; add -mfentry" in refused.stderr
    for cure in (["-mfentry"], [*plain, "-fno-shrink-wrap", "-DKPROF_WITH_MCOUNT=1"]):
        linked = link(*cure)
        assert (linked.returncode, linked.stderr) == (0, "")


@pytest.mark.parametrize("target", ["aarch64-none-elf", "mips-none-elf -fno-pic -mno-abicalls",
                                    "riscv32-none-elf -march=rv32im"])
def test_any_other_cpu_can_sample(tmp_path, target):
    assert "profclock" in compiled(tmp_path, ["clang", *f"--target={target}".split()], "-O2")


def test_a_new_cpu_takes_one_folder_and_one_row(tmp_path):
    shutil.copytree(ROOT / "arch", tmp_path / "arch")
    for name in ("include", "kern", "LICENSE"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "arch/new-cpu").mkdir()
    for name, text in {
            "traits.h": '#define KPROF_ARCH_NEW_CPU\n#define KPROF_ARCH_CPU_H "new-cpu/cpu.h"',
            "cpu.h": "#define KPROF_MACHINE 8\n#define KPROF_FRAME_RECORD 0",
            "timer.c": "int kprof_new_timer[KPROF_MACHINE];"}.items():
        (tmp_path / "arch/new-cpu" / name).write_text(text + "\n")
    table = tmp_path / "arch/cpu_table.h"
    table.write_text(table.read_text().replace(
        "#elif", '#elif defined(__mips__)\n#include "new-cpu/traits.h"\n#elif', 1))
    result = make("-C", tmp_path, "-f", "kern/build.mk", "two-files")
    assert result.returncode == 0, result.stdout
    mips = ["clang", "--target=mips-none-elf", "-fno-pic", "-mno-abicalls"]
    for command in (mips, compiler("i386", "gcc")):
        defined = compiled(tmp_path, command, "-O2", "-DKPROF_WITH_STACKS=1",
                           dist=tmp_path / "build/dist")
        assert "kprof_sample_stack" in defined
        assert ("kprof_new_timer" in defined) == (command is mips)


def test_a_copy_of_the_public_headers_needs_no_other_folder(tmp_path):
    shutil.copytree(ROOT / "include", tmp_path / "sysroot/include")
    (tmp_path / "user.c").write_text(
        "#include <kprof/kprof.h>\nvoid f(void) { kprof_thread_exit(); }")
    output_of("gcc", *STRICT, "-Isysroot/include", "-DKPROF_WITH_TRACE=1",
              "-DKPROF_WITH_PATCHING=1", "-c", "user.c", cwd=tmp_path)
    assert output_of("nm", "-uj", tmp_path / "user.o") == "kprof_thread_exit\n"


@pytest.mark.parametrize("cpu", ["cortex-m4", "cortex-m33", "cortex-m55"])
def test_later_cortex_m_cores_have_the_same_hooks(tmp_path, cpu):
    defined = compiled(tmp_path, ["arm-none-eabi-gcc", f"-mcpu={cpu}"], "-O2")
    assert {"__gnu_mcount_nc", "kprof_sample_exception"} <= defined


@pytest.mark.parametrize("flags, cause", [
    ("-DKPROF_WITH_STACKS=1 -DKPROF_SMALL_STACKS=0", "cannot follow"),
    ("-DKPROF_UNWIND_BYTES=1024", "need KPROF_WITH_STACKS"),
    ("-DKPROF_MACHINE_HARTS=1", "for riscv64"),
    ("-DKPROF_WITH_PATCHING=1", "for i386, amd64, powerpc"),
    ("-DKPROF_WITH_ARCS=0 -DKPROF_WITH_MCOUNT=1", "need KPROF_WITH_ARCS")])
def test_what_cannot_work_does_not_compile(flags, cause):
    result = subprocess.run([*compiler("cortex-m3", "gcc"), *flags.split(), "-E", DIST / "kprof.c"],
                            capture_output=True, text=True)
    assert result.returncode != 0 and cause in result.stderr


@pytest.mark.parametrize("cpu", TARGETS | MORE_TARGETS)
def test_the_assembler_macros_exist_with_and_without_arcs(tmp_path, cpu):
    (tmp_path / "f.S").write_text('#include "kprof.h"\nKPROF_MCOUNT\nKPROF_MEXITCOUNT\n')
    for arcs in (0, 1):
        output_of(*compiler(cpu, "gcc"), f"-I{DIST}", f"-DKPROF_WITH_ARCS={arcs}", "-fno-pie",
                  "-c", "f.S", cwd=tmp_path)
        assert bool(output_of("readelf", "-rW", tmp_path / "f.o").count("R_")) == arcs


@pytest.mark.parametrize("name", ["g++", "clang++"])
def test_the_header_is_cplusplus_too(tmp_path, name):
    (tmp_path / "user.cpp").write_text(
        '#include "kprof.h"\nunsigned f() { return kprof_check(nullptr); }\n')
    output_of(name, "-std=c++17", *STRICT, f"-I{DIST}", "-c", "user.cpp", cwd=tmp_path)
    assert output_of("nm", "--undefined-only", "-j", tmp_path / "user.o") == "kprof_check_with\n"


@pytest.mark.parametrize("cpu", ["i386", "powerpc"])
def test_the_header_can_add_the_exit_hooks_that_gcc_lacks(tmp_path, cpu):
    (tmp_path / "user.c").write_text(
        "struct big { int a[9]; } f(void) { return (struct big){{1}}; }")
    flags = ["-O2", "-fno-pie", "-pg", "-ffunction-sections", "-DKPROF_ADD_EXIT_HOOKS", "-include",
             DIST / "kprof.h", "-ffreestanding", *["-mfentry"] * (cpu == "i386"), "-c", "user.c"]
    output_of(*compiler(cpu, "gcc"), *flags, cwd=tmp_path)
    assert {"__return__", "mexitcount"} & {*output_of("nm", "-uj", tmp_path / "user.o").split()}
