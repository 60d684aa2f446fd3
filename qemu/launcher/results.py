"""The output folder, and the summary on the terminal."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from .emulator import byte_order
from .settings import KPROF, RunError, Settings, words

# Names what the last run left, so that the next one removes that and nothing of the user's.
MANIFEST = ".kprof-results"
CORE = "core"
ELF_MAGIC = b"\x7fELF"
TOP_FUNCTIONS = 15
GPROF_HEADING_LINES = 5
GMON_FIRST_ADDRESS = 21
USER_END = 0x40000000


def clear_results(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    manifest = out / MANIFEST
    if manifest.exists():
        for name in json.loads(manifest.read_text()):
            if (out / name).parent.resolve().is_relative_to(out.resolve()):
                (out / name).unlink(missing_ok=True)
        manifest.unlink()


def spare_elf_files(stage: Path, out: Path) -> None:
    """After clear_results, an ELF file that is still in the way is the user's own."""
    for path in sorted(stage.rglob("*")):
        taken = out / path.relative_to(stage)
        if taken.is_file():
            with taken.open("rb") as file:
                if file.read(len(ELF_MAGIC)) == ELF_MAGIC:
                    raise RunError(f"will not replace {taken}: it is an ELF file that no earlier "
                                   "run left there; choose another OUT, or remove the file")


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
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        if name == CORE:  # mostly holes, which mv keeps
            subprocess.run(["mv", "-T", "--", stage / name, out / name], check=True)
        else:
            shutil.move(stage / name, out / name)


def profiled_elf(settings: Settings, gmon: Path) -> Path:
    """kgmon and a -pg program both write gmon.out. The first address in it tells which did."""
    with gmon.open("rb") as file:
        file.seek(GMON_FIRST_ADDRESS)
        word = file.read(8 if settings.arch == "amd64" else 4)
    address = int.from_bytes(word, "big" if byte_order(settings.arch) == ">" else "little")
    programs = [source.stem for source in settings.user_sources]
    if address >= USER_END or not programs:
        return settings.out / "kernel.elf"
    return settings.out / "bin" / max(programs, key=settings.commands.rfind)


def add_flame_graph(stage: Path) -> None:
    """Runs in the stage, so that the page names no temporary folder."""
    if (stage / "kprof.out").exists() and not (stage / "flame.html").exists():
        command = [str(Path(KPROF).absolute()), "flame", "-o", "flame.html", "kprof.out"]
        subprocess.run(command, cwd=stage)


def print_profile(settings: Settings, written: list[str]) -> None:
    out = settings.out
    if settings.records:
        print(flush=True)
        subprocess.run([KPROF, "report", "--flat", "--top", str(TOP_FUNCTIONS), out / "kprof.out"],
                       check=True)
        written = ["kprof.out", *(f"guest-{name}" if name == "kprof.out" else name
                                  for name in written)]
    elif "gmon.out" in written:
        gmon = out / "gmon.out"
        command = [f"{settings.cross}gprof", str(profiled_elf(settings, gmon)), str(gmon)]
        report = subprocess.run([*command, "--brief", "--flat-profile"], stdout=subprocess.PIPE,
                                text=True, errors="replace")
        print("", *report.stdout.splitlines()[:GPROF_HEADING_LINES + TOP_FUNCTIONS], sep="\n")
        print(f"\nThe whole report: {shlex.join(command)}")
    if "kprof.out" in written and words("GCOV_FLAGS"):
        export = [KPROF, "export", "--format", "gcda", "-o", str(out / "gcda"),
                  str(out / "kprof.out")]
        print(f"For gcov: {shlex.join(export)}")
    elif "kprof.out" in written:
        print(f"The fuller report: {shlex.join([KPROF, 'report', str(out / 'kprof.out')])}")
        print(f"The flame graph: {out / 'flame.html'}")
    names = ["kernel.elf", "bin/", "console.log", *[CORE] * settings.saves_core, *written]
    print(f"Results are in {out}: {' '.join(names)}")
