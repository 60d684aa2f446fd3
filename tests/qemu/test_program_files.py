"""kgmon.c and libgmon.c, as `make dist` writes them."""

import subprocess

import pytest

from harness import ROOT, Report, kprof_json, make, output_of, parse_flat_profile
from targets import compiler

DIST = ROOT / "build/dist"
SYSTEM = ROOT / "tests/examples/semihosted.c"
CC = [*compiler("cortex-m3", "gcc"), "-O2", "-Wall", "-Wextra", "-Werror"]
PICOLIBC = ["-specs=picolibc.specs", "--oslib=semihost", "--crt0=semihost",
            "-Wl,--defsym=__flash=0,--defsym=__flash_size=0x400000,--defsym=__ram=0x20000000",
            "-Wl,--defsym=__ram_size=0x400000,--defsym=__stack_size=0x10000"]


@pytest.fixture(autouse=True, scope="module")
def program_files():
    assert make("program-files").returncode == 0


def run(folder, *words):
    arguments = "".join(f",arg={word}" for word in words)
    result = subprocess.run(
        ["qemu-system-arm", "-M", "mps2-an385", "-nodefaults", "-display", "none", "-kernel",
         "kernel.elf", "-semihosting-config", f"enable=on{arguments}"],
        cwd=folder, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr
    return result.stdout + result.stderr


def test_kgmon_runs_with_picolibc(tmp_path):
    output_of(*CC, *PICOLIBC, "-DFOR_KGMON", "-DKPROF_WITH_CONTROL=1", f"-I{DIST}", SYSTEM,
              DIST / "kgmon.c", DIST / "kprof.c", "-o", tmp_path / "kernel.elf")
    assert "is off.\n  samples: 7 at 100 Hz" in run(tmp_path, "-hpP")
    assert kprof_json(tmp_path / "kprof.out")["named"]["kprof_call"]["self"] == 7
    assert kprof_json(tmp_path / "gmon.out", tmp_path / "kernel.elf")["ticks"] == 7


@pytest.mark.parametrize("ids, written", [(None, "chosen.1"), ("5,5,6,6", "chosen.1"),
                                          ("5,0,6,6", "gmon.out"), ("5,5,6,0", "gmon.out")])
def test_libgmon_runs_with_picolibc_and_a_setuid_program_ignores_the_prefix(tmp_path, ids, written):
    output_of(*CC, PICOLIBC[0], "-pg", *[f"-DIDS={ids}"] * bool(ids), f"-I{DIST}", "-c", SYSTEM,
              "-o", tmp_path / "main.o")
    output_of(*CC, *PICOLIBC, tmp_path / "main.o", DIST / "libgmon.c",
              "-o", tmp_path / "kernel.elf")
    run(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"kernel.elf", "main.o", written}
    report = Report()
    parse_flat_profile(output_of("arm-none-eabi-gprof", "-bp", tmp_path / "kernel.elf",
                                 tmp_path / written), report)
    assert report.calls["leaf"] == 123


@pytest.mark.parametrize("source, flags", [
    ("kgmon.c", ["-DFOR_KGMON", "-DKPROF_WITH_CONTROL=1", DIST / "kprof.c"]), ("libgmon.c", [])])
def test_each_links_with_newlib(tmp_path, source, flags):
    output_of(*CC, "-specs=rdimon.specs", *flags, f"-I{DIST}", SYSTEM, DIST / source,
              "-o", tmp_path / "program")


@pytest.mark.parametrize("source", ["kgmon.c", "libgmon.c"])
@pytest.mark.parametrize("name", ["gcc", "clang"])
def test_each_compiles_alone_on_the_host(tmp_path, source, name):
    (tmp_path / source).write_bytes((DIST / source).read_bytes())
    output_of(name, "-std=c11", "-O2", "-Wall", "-Wextra", "-Werror", "-c", source, cwd=tmp_path)


def test_the_guides_flags_link_lto_with_pg(tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    output_of(*CC, "-c", DIST / "kprof.c", cwd=tmp_path)
    link = [*CC, "-flto", "-pg", "main.c", "kprof.o"]
    assert "-lc_p" in subprocess.run([*link, "-specs=nosys.specs"], cwd=tmp_path, text=True,
                                     capture_output=True, timeout=60).stderr
    output_of(*link, "-nolibc", "-lc", "-lnosys", cwd=tmp_path)
    assert "__gnu_mcount_nc" in output_of("arm-none-eabi-objdump", "--disassemble=main",
                                          tmp_path / "a.out")
