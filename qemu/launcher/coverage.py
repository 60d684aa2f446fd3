"""For `make coverage`: from a dump to lcov's report."""

import subprocess
from pathlib import Path

from .settings import KPROF, RunError, Settings

GCDA = "gcda"
INFO = "coverage.info"
HTML = "coverage"
BRANCHES = ["--rc", "lcov_branch_coverage=1"]


def add_report(settings: Settings, stage: Path) -> None:
    for command in (
            [str(Path(KPROF).absolute()), "export", "--format", "gcda", "-o", GCDA, "kprof.out"],
            # perl -X: lcov 1.16 warns of its own subroutines.
            ["perl", "-X", "-S", "geninfo", "--quiet", *BRANCHES, "--output-filename", INFO,
             "--gcov-tool", f"{settings.cross}gcov", GCDA],
            ["genhtml", "--quiet", *BRANCHES, "--output-directory", HTML, INFO]):
        subprocess.run(command, cwd=stage, check=True)


def print_summary(settings: Settings) -> None:
    if not (settings.out / INFO).exists():
        raise RunError("the guest left no kprof.out, so there is no coverage")
    subprocess.run(["lcov", *BRANCHES, "--summary", settings.out / INFO], check=True)
    print(f"The report: {settings.out / HTML / 'index.html'}")
