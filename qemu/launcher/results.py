"""The output folder, and the summary on the terminal."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from .settings import Settings

# Names what the last run left, so that the next one removes that and nothing of the user's.
MANIFEST = ".kprof-results"
TOP_FUNCTIONS = 15
GPROF_HEADING_LINES = 5


def clear_results(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    manifest = out / MANIFEST
    if manifest.exists():
        for name in json.loads(manifest.read_text()):
            if (out / name).parent.resolve().is_relative_to(out.resolve()):
                (out / name).unlink(missing_ok=True)
        manifest.unlink()


def add_guest_files(stage: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        while (stage / name).exists() or name == MANIFEST:
            print(f"kprof: the guest's {name} is saved as guest-{name}", file=sys.stderr)
            name = f"guest-{name}"
        (stage / name).write_bytes(data)


def publish(stage: Path, out: Path) -> None:
    names = [str(path.relative_to(stage)) for path in sorted(stage.rglob("*")) if path.is_file()]
    (out / MANIFEST).write_text(json.dumps(names))
    for name in names:
        (out / name).parent.mkdir(exist_ok=True)
        shutil.move(stage / name, out / name)


def print_profile(settings: Settings, written: list[str]) -> None:
    out = settings.out
    if "gmon.out" in written:
        command = [f"{settings.cross}gprof", str(out / "kernel.elf"), str(out / "gmon.out")]
        report = subprocess.run([*command, "--brief", "--flat-profile"], stdout=subprocess.PIPE,
                                text=True, errors="replace")
        print("", *report.stdout.splitlines()[:GPROF_HEADING_LINES + TOP_FUNCTIONS], sep="\n")
        print(f"\nThe whole report: {subprocess.list2cmdline(command)}")
    print(f"Results are in {out}: {' '.join(['kernel.elf', 'bin/', 'console.log', *written])}")
