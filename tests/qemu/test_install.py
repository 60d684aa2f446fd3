"""A copy of the sources outside the checkout builds, runs and installs."""

import shutil

import pytest

from copies import clone, unpack
from harness import KGMON, KPROF, ROOT, kprof_json, make, output_of
from targets import compiler, run_example


def assert_record_top_and_flame_work(kprof, folder):
    """On a kernel whose shares are known."""
    run_example("i386", folder, RECORD="stream")
    assert "seventy" in output_of(kprof, "top", "--once", "console.log", cwd=folder)
    output_of(kprof, "record", "--from", "workload", "--until", "kprof_stop", "--",
              "qemu-system-i386", "-icount", "shift=0", "-display", "none", "-no-reboot", "-kernel",
              "kernel.elf", cwd=folder)
    assert kprof_json(folder / "kprof.out")["named"]["leaf"]["calls"] == 1000
    output_of(kprof, "flame", "-o", "installed.html", "kprof.out", cwd=folder)
    assert '"seventy"' in (folder / "installed.html").read_text()


@pytest.mark.parametrize("fetch", [unpack, clone])
def test_the_installed_tools_report_on_a_run_of_that_copy(tmp_path, fetch):
    source, prefix = fetch(tmp_path), tmp_path / "a stage" / "opt" / "kprof"
    shutil.copytree(ROOT / "build/amd64/newlib", source / "build/amd64/newlib")
    for goal in (["run", "CMD=kgmon -b; kbench syscall 5000; kgmon -h -P"],
                 ["install", f"DESTDIR={tmp_path / 'a stage'}", "PREFIX=/opt/kprof"]):
        result = make("-C", source, *goal, "CFLAGS=-O0")
        assert result.returncode == 0, result.stdout
    results = shutil.move(source / "build/amd64/out", tmp_path / "results")
    shutil.rmtree(source)
    report = output_of(prefix / "bin/kprof", "report", results / "kprof.out")
    assert str(kprof_json(results / "kprof.out")["named"]["syscall_handler"]["calls"]) in report
    assert_record_top_and_flame_work(prefix / "bin/kprof", tmp_path / "example")
    for name in ("bin/kgmon", "share/kprof/CMakeLists.txt", "share/man/man1/kprof.1",
                 "share/man/man8/kgmon.8", "lib/kprof/record.so",
                 "share/man/man2/profil.2", "share/bash-completion/completions/kgmon"):
        assert (prefix / name).stat().st_size > 0
    output_of(*compiler("cortex-m3", "gcc"), "-c", prefix / "share/kprof/kprof.c", cwd=tmp_path)
    libgmon = prefix / "share/kprof/libgmon"
    output_of("gcc", "-fsyntax-only", "-nostdinc", "-isystem", ROOT / "build/amd64/newlib/include",
              "-isystem", output_of("gcc", "-print-file-name=include").strip(), "-D_LIBC_LIMITS_H_",
              "-Iinclude", "-Iuserland/libgmon", "arch/amd64/hooks.c", "kern/arc_table.c",
              *libgmon.glob("userland/*/*.c"), cwd=libgmon)


@pytest.mark.parametrize("command", [[KPROF], [KPROF, "report"], [KGMON]])
def test_every_tool_tells_the_version_of_the_header(command):
    name, version = output_of(*command, "--version").split()
    assert name == command[0].name
    assert f'KPROF_VERSION "{version}"' in (ROOT / "build/dist/kprof.h").read_text()


@pytest.mark.parametrize("line, offered", [
    ("kprof re", "report record"), ("kprof export --format g", "gmon gcda"),
    ("kprof diff --fa", "--fail-above"), ("kprof report kern", ""), ("kgmon -M", "-M")])
def test_the_shell_completes(line, offered):
    script = ('. userland/completion.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
              '"_$1" "build/bin/$1"; echo "${COMPREPLY[@]}"')
    assert output_of("bash", "-c", script, "bash", *line.split(), cwd=ROOT) == offered + "\n"
