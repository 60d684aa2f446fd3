"""For `make coverage`: from a dump to lcov's report."""

import subprocess
from pathlib import Path

from . import conditions
from .settings import KPROF, RunError, Settings, words

GCDA = "gcda"
INFO = "coverage.info"
HTML = "coverage"
CONDITIONS = "conditions.txt"
BRANCHES = ["--rc", "lcov_branch_coverage=1"]


def counts_conditions() -> bool:
    return "-fcondition-coverage" in words("GCOV_FLAGS")


def add_report(settings: Settings, stage: Path) -> None:
    for command in (
            [str(Path(KPROF).absolute()), "export", "--format", "gcda", "-o", GCDA, "kprof.out"],
            # perl -X: lcov 1.16 warns of its own subroutines.
            ["perl", "-X", "-S", "geninfo", "--quiet", *BRANCHES, "--output-filename", INFO,
             "--gcov-tool", f"{settings.cross}gcov", GCDA],
            ["genhtml", "--quiet", *BRANCHES, "--output-directory", HTML, INFO]):
        subprocess.run(command, cwd=stage, check=True)
    if counts_conditions():
        conditions.write_report(f"{settings.cross}gcov", stage / GCDA, stage / CONDITIONS)


def print_summary(settings: Settings) -> None:
    if not (settings.out / INFO).exists():
        raise RunError("the guest left no kprof.out, so there is no coverage")
    subprocess.run(["lcov", *BRANCHES, "--summary", settings.out / INFO], check=True)
    if counts_conditions():
        print(" ", (settings.out / CONDITIONS).read_text().partition("\n")[0])
        print(f"Each decision's conditions: {settings.out / CONDITIONS}")
    print(f"The report: {settings.out / HTML / 'index.html'}")
