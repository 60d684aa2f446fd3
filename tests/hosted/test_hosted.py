"""Runs each cmocka case as one pytest case. `make hosted-tests` builds the programs."""

import platform
import subprocess
from pathlib import Path

import pytest

BUILD = Path(__file__).resolve().parents[2] / "build" / "hosted"
PROGRAMS = ["wide", "narrow", "values", "bills-wide", "bills-narrow", "live-wide", "live-narrow"]
PROGRAMS += ["mcount", "fentry", "small"] * (platform.machine() == "x86_64")


def run(program, argument):
    return subprocess.run([BUILD / program / "run", argument], capture_output=True, text=True,
                          errors="replace", timeout=120)


def cases():
    for program in PROGRAMS:
        listing = run(program, "--list")
        assert listing.returncode == 0 and listing.stdout, listing.stderr
        for case in listing.stdout.split():
            yield program, case


@pytest.mark.parametrize("program, case", list(cases()))
def test_hosted(program, case):
    result = run(program, case)
    assert result.returncode == 0, result.stdout + result.stderr
