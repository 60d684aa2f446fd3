"""Condition coverage (MC/DC), which gcov measures and lcov 1.16 cannot show.

A decision such as `(a && b) || c` has conditions, counted from 0. Each has two outcomes. An outcome
is covered once the condition has had that value at a time when it decided the result.
"""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int
    index: int  # among the decisions on that line
    outcomes: int


Uncovered = set[tuple[int, str]]


def measure(gcov: str, folder: Path) -> dict[Place, Uncovered]:
    """A header's function is compiled into several objects. Any of them may cover an outcome."""
    decisions: dict[Place, Uncovered] = {}
    reports = subprocess.check_output(
        [gcov, "--json-format", "--stdout", "--conditions", *sorted(folder.rglob("*.gcda"))])
    for file in (file for report in reports.splitlines() for file in json.loads(report)["files"]):
        for line in file["lines"]:
            for index, decision in enumerate(line["conditions"]):
                place = Place(file["file"], line["line_number"], index, decision["count"])
                uncovered = {(condition, value) for value in ("true", "false")
                             for condition in decision[f"not_covered_{value}"]}
                decisions[place] = uncovered & decisions.get(place, uncovered)
    return decisions


def describe(place: Place, uncovered: Uncovered) -> str:
    lacking = ", ".join(f"{condition} {value}" for condition, value in sorted(uncovered))
    return (f"{place.file}:{place.line}: {place.outcomes - len(uncovered)} of {place.outcomes}"
            + (f"; not covered: {lacking}" if lacking else ""))


def write_report(gcov: str, folder: Path, report: Path) -> None:
    """Its first line is the summary, in the shape of lcov's."""
    decisions = measure(gcov, folder)
    total = sum(place.outcomes for place in decisions)
    covered = total - sum(map(len, decisions.values()))
    lines = [f"conditions.: {covered / max(total, 1):.1%} ({covered} of {total} outcomes)",
             "Each line below is a decision. Its conditions are counted from 0.",
             *(describe(place, decisions[place]) for place in sorted(decisions))]
    report.write_text("\n".join(lines) + "\n")
