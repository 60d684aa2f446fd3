"""Checks each protocol in models/ with spin, and then that each of its planted faults is caught."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import output_of

FOLDER = Path(__file__).resolve().parent / "models"
MODELS = sorted(path.name for path in FOLDER.glob("*.pml") if path.stem != "memory")


def search(folder, fault):
    return subprocess.run(["./pan", "-n", "-w22"], cwd=folder, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, timeout=600,
                          env={**os.environ, "PLANTED": str(fault)}).stdout


@pytest.mark.parametrize("model", MODELS)
def test_the_invariants_hold_in_every_state_and_each_planted_fault_breaks_one(tmp_path, model):
    text = (FOLDER / model).read_text()
    faults = re.findall(r"\w+", re.search(r"mtype = {(.*?)}", text, re.S)[1])
    assert "UNLESS(" in text, "the model has no barrier to remove"
    output_of("spin", "-a", FOLDER / model, cwd=tmp_path)
    output_of("gcc", "-Og", "-w", "-DSAFETY", "-DNOCLAIM", "pan.c", "-o", "pan", cwd=tmp_path)

    output = search(tmp_path, 0)
    assert "errors: 0" in output, output
    assert not re.search("not completed|too small|out of memory", output), output
    print(model, re.search(r"\d+ states, stored", output)[0], "and", len(faults), "faults")

    for number, fault in enumerate(reversed(faults), 1):
        output = search(tmp_path, number)
        assert "assertion violated" in output and "invalid array index" not in output, fault
