"""Runs the cases of this folder under ThreadSanitizer. `make hosted-tests` builds them."""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(__file__).resolve().parents[2] / "build" / "hosted"


def run(width, argument, **variables):
    return subprocess.run([BUILD / f"races-{width}" / "run", argument], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace", timeout=600,
                          env={**os.environ, **variables})


def cases():
    for width in ("wide", "narrow"):
        listing = run(width, "--list")
        assert listing.returncode == 0 and listing.stdout, listing.stdout
        for case in listing.stdout.split():
            yield width, case


@pytest.mark.parametrize("width, case", list(cases()))
def test_races(width, case):
    result = run(width, case)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("subject", ["bills", "modules", "names", "profil", "stacks", "tables",
                                     "values"])
def test_a_core_without_acquire_and_release_is_reported(subject):
    result = run("narrow", subject, RACE_FAULT="unordered")
    assert result.returncode != 0 and "ThreadSanitizer: data race" in result.stdout, result.stdout


@pytest.mark.parametrize("subject", ["bills", "counts", "modules", "rings", "tables"])
def test_a_core_whose_additions_and_swaps_can_be_interrupted_gets_a_total_wrong(subject):
    """The fault also makes true data races, which must not be what fails the run."""
    result = run("narrow", subject, RACE_FAULT="divided", TSAN_OPTIONS="report_bugs=0")
    assert result.returncode != 0 and f"{subject}.c:" in result.stdout, result.stdout
    assert "ThreadSanitizer" not in result.stdout
