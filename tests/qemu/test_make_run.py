"""The contract of `make run`, and the reference kernel behind it."""

import os
import shutil

import pytest

from harness import GUEST, ROOT, make, run_guest


def test_the_default_run_profiles_the_benchmark(guest):
    run = guest(None)
    assert "Flat profile:" in run.output and f"Results are in {run.out}" in run.output
    assert "kbench: pipe" in (run.out / "console.log").read_text()
    assert (run.out / "bin" / "kgmon").is_file()
    assert "bench_pipe" in (run.out / "flame.html").read_text()
    report = run.gprof()
    for function in ("pipe_write", "proc_fork", "exec_user", "page_fault", "inode_write"):
        assert report.calls[function] >= 150


def test_runs_repeat_exactly_under_icount(guest):
    first, second = (guest("kgmon -b; kbench pipe; kgmon -h -P") for _ in range(2))
    assert (first.out / "kprof.out").read_bytes() == (second.out / "kprof.out").read_bytes()


def test_processes_are_isolated_and_preempted(guest):
    run = guest("GREETING=hello system_check 'two words'", user="system_check.c")
    assert "0.9093 two words hello\n" in run.output


def test_commands_stop_at_the_first_failure_and_files_are_kept(guest):
    run = guest("echo a | cat > kept; false; echo b > lost", check=False)
    assert run.status != 0 and "sh: false failed with status 1" in run.output
    assert (run.out / "kept").read_text() == "a\n"
    assert not (run.out / "lost").exists()


@pytest.mark.parametrize("n, message", [(0, "the kernel panicked"), (1, "time ran out after 4 s")])
def test_a_crash_fails_the_run_and_files_are_kept(guest, n, message):
    run = guest(f"echo a > kept; kbench extra {n}", kernel="crash.c", TIMEOUT=4, check=False)
    assert run.status != 0 and message in run.output
    assert (run.out / "kept").read_text() == "a\n"


def test_the_shell_reads_its_input(arch, tmp_path):
    result = make("shell", f"ARCH={arch}", f"OUT={tmp_path}", "TIMEOUT=60",
                  stdin="absent\necho typed > file\n")
    assert result.returncode == 0 and "absent: No such file" in result.stdout
    assert (tmp_path / "file").read_text() == "typed\n"


def test_users_text_stays_text(tmp_path):
    source = tmp_path / "my folder" / "it's.c"
    source.parent.mkdir()
    source.write_bytes(b'\xef\xbb\xbf#include <stdio.h>\r\nint main(void) { int unused;\r\n'
                       b'return puts(WORD) < 0; }\r\n')
    run = run_guest("amd64", tmp_path / "a, 'b'", """echo '$(x) `y` #; é' > z; "it's" """,
                    USER_SRC=source, USER_CFLAGS="""'-DWORD="a b"'""")
    assert (run.out / "z").read_text() == "$(x) `y` #; é\n"
    assert "a b\n" in run.output


def test_a_new_run_replaces_results_and_nothing_else(tmp_path):
    (tmp_path / "mine").write_text("precious")
    run_guest("amd64", tmp_path, "echo a > old; echo b > kernel.elf")
    assert (tmp_path / "guest-kernel.elf").read_text() == "b\n"
    run_guest("amd64", tmp_path, "echo a > new")
    assert {path.name for path in tmp_path.glob("[!.]*")} == {
        "mine", "new", "kernel.elf", "bin", "console.log"}


@pytest.mark.parametrize("setting, message", [
    ("ARCH=vax", "ARCH is 'vax'"), ("PROFILE=all", "PROFILE is 'all'"), ("SMP=0", "SMP is '0'"),
    ("ICOUNT=yes", "ICOUNT is 'yes'"), ("TIMEOUT=soon", "TIMEOUT is 'soon'"),
    ("KERNEL_SRC=absent.c", "no such file: absent.c"), ("BOOTARGS=arcs=x", "argument 'arcs=x'"),
    ("BOOTARGS=arcs=9000000", "the arena is too small"), ("CMD=kbench extra", "set KERNEL_SRC"),
    (f"USER_SRC={GUEST / 'calls.c'}", "cannot build"), ("CMD=echo 'a", "a quote is not closed"),
])
def test_a_bad_setting_is_named(tmp_path, setting, message):
    result = make("run", f"OUT={tmp_path}", setting)
    assert result.returncode != 0 and message in result.stdout


def bare_system(folder, **scripts):
    """A PATH on which dpkg knows no package, and apt-get only notes what it was asked."""
    scripts = {"dpkg-query": "exit 1", "apt-get": f'echo "$@" >> {folder}/asked', **scripts}
    for name, body in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}", "PACKAGES": "install"}


def test_missing_packages_are_named_and_then_installed(tmp_path):
    env = bare_system(tmp_path, id="echo 0")
    result = make("run", "CMD=true", f"OUT={tmp_path / 'out'}", env=env)
    assert result.returncode == 0 and "newlib-source" in result.stdout.splitlines()[0]
    assert "qemu-system-x86" in (tmp_path / "asked").read_text()


def late_tools(folder, real, late):
    """A system on which apt-get brings the programs whose paths start with late."""
    bring = f'for tool in {real}*; do ln -sf "$tool" "{late}${{tool#{real}}}"; done'
    return bare_system(folder, id="echo 0", **{"apt-get": bring})


def test_an_example_finds_the_headers_of_a_compiler_that_it_has_just_installed(tmp_path):
    env = late_tools(tmp_path, "/usr/bin/arm-none-eabi-", tmp_path / "late-")
    workload = tmp_path / "workload.c"
    workload.write_text(f'#include <string.h>\n#include "{ROOT}/qemu/examples/workload.c"\n')
    result = make("example", "ARCH=cortex-m3", "COMPILER=clang", f"CROSS={tmp_path}/late-",
                  f"WORKLOAD={workload}", f"OUT={tmp_path / 'out'}", env=env)
    assert result.returncode == 0, result.stdout


def test_an_example_finds_the_libraries_of_a_rustc_that_it_has_just_installed(tmp_path):
    env = late_tools(tmp_path, "/usr/bin/rustc", tmp_path / "late-rustc")
    result = make("example", "WRITTEN_IN=rust", f"RUSTC={tmp_path}/late-rustc",
                  f"OUT={tmp_path / 'out'}", env=env)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("user, policy", [("1000", "install"), ("0", "check")])
def test_without_leave_to_install_the_list_is_printed(tmp_path, user, policy):
    env = bare_system(tmp_path, id=f"echo {user}", sudo=shutil.which("false"))
    result = make("run", f"PACKAGES={policy}", f"OUT={tmp_path / 'out'}", env=env)
    assert result.returncode != 0 and "apt-get install" in result.stdout
    assert not (tmp_path / "asked").exists() and not (tmp_path / "out").exists()


def test_plain_make_installs_nothing(tmp_path):
    assert make(env=bare_system(tmp_path, id="echo 0")).returncode == 0
    assert not (tmp_path / "asked").exists()
