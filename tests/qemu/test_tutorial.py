"""Follows the tutorial in a copy of the sources, and gets the output that it shows."""

import re
import shutil
import subprocess

from harness import ROOT, make_environment, output_of

NUMBER = r"\b\d+(?:\.\d+)?\b"
# What one sample is worth, by the number of decimals: a count, a percentage or seconds.
ONE_SAMPLE = {0: 1, 2: 100 / 5000, 4: 1 / 8000}


def assert_is_shown(printed, shown):
    """A line of three dots stands for any lines. Figures may differ by the noise of sampling."""
    def pattern_of(line):
        words = (f"({NUMBER})".join(map(re.escape, re.split(NUMBER, word)))
                 for word in line.split())
        return r"(?:.*\n)*?" if line == "..." else " *" + " +".join(words) + r" *\n"
    found = re.fullmatch("".join(map(pattern_of, shown.splitlines())), printed)
    assert found, printed
    for ours, theirs in zip(found.groups(), re.findall(NUMBER, shown), strict=True):
        unit = ONE_SAMPLE[len(theirs.partition(".")[2])]
        deviation = (float(theirs) * unit) ** 0.5
        assert abs(float(ours) - float(theirs)) <= 6 * deviation + 3 * unit, printed


def test_each_command_prints_what_the_tutorial_shows(tmp_path):
    copy = shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns("build", ".git"))
    for built in ("host", "plugin", "lib", "bin", "amd64/newlib", "amd64/user"):
        shutil.copytree(ROOT / "build" / built, copy / "build" / built)
    commands = 0
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(),
                                  re.S):
        if kind == "diff":
            output_of("patch", "-p0", "--fuzz=0", input=block, cwd=copy)
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            printed = subprocess.run(command, shell=True, cwd=copy, env=make_environment(),
                                     stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                                     timeout=600)
            assert printed.returncode == 0, printed.stdout
            assert_is_shown(printed.stdout, shown)
            commands += 1
    assert commands == 6 and "wakeup_locked" in (copy / "build/change.html").read_text()
