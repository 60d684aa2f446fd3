"""The paths that make is given, and the files that a run must leave alone or remove."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from harness import GUEST, KPROF, ROOT, make, make_environment, output_of


@pytest.mark.parametrize("settings, folder", [
    (["PREFIX=~/.local"], ".local"), (["PREFIX=~"], ""), (["PREFIX=~/Ann's ~/x"], "Ann's ~/x"),
    (["DESTDIR=~/stage", "PREFIX=/usr"], "stage/usr")])
def test_install_takes_a_tilde_that_the_shell_left(tmp_path, settings, folder):
    result = make("install", *settings, env={"HOME": str(tmp_path)})
    assert result.returncode == 0, result.stdout
    assert (tmp_path / folder / "bin/kprof").read_bytes() == KPROF.read_bytes()
    assert not (ROOT / "~").exists()


@pytest.mark.parametrize("goal, name", [("install", "PREFIX"), ("run", "OUT"), ("run", "USER_SRC"),
                                        ("example", "OUT")])
def test_the_home_of_an_unknown_user_is_an_error(goal, name):
    result = make(goal, f"{name}=~no-such-user/x")
    assert result.returncode != 0 and "there is no home folder ~no-such-user" in result.stdout
    assert "Traceback" not in result.stdout and not (ROOT / "~no-such-user").exists()


def test_an_example_takes_a_tilde_in_both_of_its_paths(tmp_path):
    (tmp_path / "work.c").write_text(f'#include "{ROOT}/qemu/examples/workload.c"\n')
    result = make("example", "OUT=~/out", "WORKLOAD=~/work.c", env={"HOME": str(tmp_path)})
    assert result.returncode == 0, result.stdout
    assert (tmp_path / "out/work.c.o").exists() and (tmp_path / "out/flame.html").exists()


def test_a_run_spares_the_users_own_kernel(tmp_path):
    shutil.copy(KPROF, tmp_path / "kernel.elf")
    result = make("run", f"OUT={tmp_path}", "CMD=kgmon")
    assert result.returncode != 0 and f"will not replace {tmp_path}/kernel.elf" in result.stdout
    assert (tmp_path / "kernel.elf").read_bytes() == KPROF.read_bytes()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_temporary_folder(tmp_path, number):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with subprocess.Popen(
            ["make", "run", f"OUT={tmp_path / 'out'}", "CMD=kbench extra 0", "TIMEOUT=60",
             f"KERNEL_SRC={GUEST / 'hang.c'}"],
            cwd=ROOT, env={**make_environment(), "TMPDIR": str(scratch)}, text=True,
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL), start_new_session=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
        assert "hanging\n" in run.stdout and list(scratch.iterdir())
        os.killpg(run.pid, number)
        run.stdout.read()
    assert not list(scratch.iterdir())
    assert "hanging" in (tmp_path / "out/console.log").read_text()


@pytest.mark.parametrize("free, is_blamed", [(0, True), (1 << 30, False)])
def test_a_failure_names_tmpdir_only_if_that_is_full(tmp_path, free, is_blamed):
    """Mounting a small disk needs privileges, so the free space is made up."""
    said = output_of(sys.executable, "-B", "-c", f"""if True:
        import shutil, types
        from launcher.scratch import RunError, scratch_folder
        shutil.disk_usage = lambda _: types.SimpleNamespace(free={free})
        try:
            with scratch_folder():
                raise RunError("QEMU ended")
        except RunError as error:
            print(error)""", env={"PYTHONPATH": str(ROOT / "qemu"), "TMPDIR": str(tmp_path)})
    assert said.startswith("QEMU ended")
    assert (f"{tmp_path} is full; set TMPDIR" in said) == is_blamed
