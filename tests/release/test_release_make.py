"""The installed paths, make targets and make variables of each release."""

import re
import shutil

import pytest

from harness import ROOT, make, run_guest
from release.stored import RELEASES

EACH_RELEASE = pytest.mark.parametrize("release", RELEASES)


def names_in(help_text):
    """Targets, variables and boot arguments."""
    return {*re.findall(r"^  (make [a-z][\w.-]*) ", help_text, re.M),
            *re.findall(r"\b[A-Z][A-Z_]{2,}\b|\b\w+=", help_text)}


@EACH_RELEASE
def test_installed_files_keep_their_paths(installed, release):
    paths = (RELEASES[release] / "installed.txt").read_text().split()
    assert len(paths) > 40
    assert [path for path in paths
            if not (installed / path).is_file() or not (installed / path).stat().st_size] == []


@EACH_RELEASE
def test_make_keeps_its_targets_and_its_help_their_variables(release):
    names = names_in((RELEASES[release] / "make-help.txt").read_text())
    assert names - names_in(make("help").stdout) == set()
    rules = re.findall(r"^(\S+):.*\n(?:#.*\n)*\t", make("-pq", "help").stdout, re.M)
    targets = {name[5:] for name in names if name.startswith("make ")}
    assert len(targets) > 10 and targets - {*rules} == set()


def dry_run(*arguments):
    """What make would run, without the builds, which it runs even so."""
    result = make("-n", "build=true", "MAKE=true", *arguments)
    assert result.returncode == 0, result.stdout
    return result.stdout


@pytest.mark.parametrize("arguments, passed_on", [
    (["test", "K=one or two"], r"pytest .*-k 'one or two'"),
    (["bench", "ARCH=i386"], r"bench\.py(?!.*amd64).* i386$"),
    (["fuzz", "FUZZ_SECONDS=7", "FUZZ_TARGETS=gmon image"], r" 7 gmon image$")])
def test_the_slow_targets_pass_their_variables_on(arguments, passed_on):
    assert re.search(passed_on, dry_run(*arguments), re.M)


def test_v_shows_the_compilers_command_lines(tmp_path):
    for verbose in ([], ["V=1"]):
        result = make("example", "ARCH=cortex-m3", f"OUT={tmp_path}", "EXAMPLE_FLAGS=-DMINE",
                      *verbose)
        assert result.returncode == 0 and ("-DMINE" in result.stdout) == bool(verbose)


def test_clean_removes_what_was_built_but_newlib(tmp_path):
    copy = shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns("build", ".git"))
    for folder in ("bin", "amd64/arcs", "amd64/newlib"):
        (copy / "build" / folder).mkdir(parents=True)
    assert make("-C", copy, "clean").returncode == 0
    assert {path.name for path in (copy / "build").rglob("*")} == {"amd64", "newlib"}


def test_boot_arguments_size_the_tables(tmp_path):
    run = run_guest("amd64", tmp_path, "kgmon -b -g; kgmon -t", PROFILE="timing",
                    BOOTARGS="samples=128 arcs=256 stacks=512 events=1024")
    assert {*run.numbers(r"(\d+) slots")} == {128, 256, 512, 1024}
