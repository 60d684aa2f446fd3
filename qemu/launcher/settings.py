"""The variables of `make run`, checked."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

CPUS_MAX = 8
KPROF = "build/bin/kprof"


class RunError(Exception):
    """A failure that the user can act on."""


def text(name: str) -> str:
    return os.environ.get(f"KPROF_{name}", "")


def words(name: str) -> list[str]:
    try:
        return shlex.split(text(name))
    except ValueError as error:
        raise RunError(f"{name}: {error}") from error


def number(name: str, lowest: int, highest: int) -> int:
    value = text(name).strip()
    if not (value.isascii() and value.isdigit() and lowest <= int(value) <= highest):
        raise RunError(f"{name} is '{value}'; it must be a number from {lowest} to {highest}")
    return int(value)


def at_home(name: str, path: str) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError as error:
        raise RunError(f"{name}: there is no home folder {Path(path).parts[0]}") from error


def source_files(name: str) -> list[Path]:
    """One file, whose name may hold blanks, or several between blanks."""
    whole = at_home(name, text(name))
    files = [whole] if whole.is_file() else [at_home(name, word) for word in text(name).split()]
    if not all(file.is_file() for file in files):
        raise RunError(f"{name}: no such file: {text(name)}")
    return files


@dataclass(frozen=True)
class Settings:
    arch: str
    cross: str
    qemu: str
    cpus: int
    icount: bool
    saves_core: bool
    timeout: int
    out: Path
    commands: str
    bootargs: str
    kernel_sources: list[Path]
    user_sources: list[Path]
    interactive: bool
    wants_coverage: bool
    records: bool


def guest_commands(wants_coverage: bool) -> str:
    commands = text("CMD")
    if wants_coverage and not re.search(r"\bkgmon\b[^;|&]*\s-\w*P", commands):
        return f"{commands}\nkgmon -P"
    return commands


def read_settings(interactive: bool, wants_coverage: bool, records: bool) -> Settings:
    if wants_coverage and text("PROFILE") != "coverage":
        raise RunError(f"PROFILE is '{text('PROFILE')}'; `make coverage` needs it left out")
    cpus = number("SMP", 1, CPUS_MAX)
    icount = number("ICOUNT", 0, 1)
    return Settings(
        arch=text("ARCH"),
        cross=text("CROSS"),
        qemu=str(at_home("QEMU", text("QEMU"))),
        cpus=cpus,
        icount=icount == 1,
        saves_core=number("CORE", 0, 1) == 1,
        timeout=number("TIMEOUT", 1, 1_000_000),
        out=at_home("OUT", text("OUT") or f"build/{text('ARCH')}/out"),
        commands="sh" if interactive else guest_commands(wants_coverage),
        bootargs=" ".join([*text("BOOTARGS").split(), f"cpus={cpus}", f"icount={icount}"]),
        kernel_sources=source_files("KERNEL_SRC"),
        user_sources=source_files("USER_SRC"),
        interactive=interactive,
        wants_coverage=wants_coverage,
        records=records,
    )
