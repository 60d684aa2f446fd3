"""What can be shown on Debian of a system that has musl, BusyBox, other folders and no apt."""

import os
import shutil
from pathlib import Path

import pytest

from copies import unpack
from harness import ROOT, make, output_of

HEADERS = ["elfutils", "gelf.h", "libelf.h", "dwarf.h", "capstone", "utf8proc.h", "curses.h",
           "ncurses_dll.h", "unctrl.h", "zlib.h", "zconf.h", "libiberty/demangle.h",
           "libiberty/libiberty.h", "libiberty/ansidecl.h"]
TOOLS = ["make", "gcc", "cc", "musl-gcc", "x86_64-linux-gnu-gcc", "as", "ld", "flock", "cksum"]


def without_apt(folder, *more):
    """A PATH that has BusyBox and a compiler. Debian's BusyBox lacks two of Alpine's commands."""
    (folder / "path").mkdir()
    for name in [*TOOLS, *more]:
        (folder / "path" / name).symlink_to(shutil.which(name))
    for name in {*output_of("busybox", "--list").split()} - {*TOOLS, "dpkg"}:
        (folder / "path" / name).symlink_to(shutil.which("busybox"))
    return {"PATH": str(folder / "path"), "PACKAGES": "install"}


def musl_with(folder, headers):
    """musl's compiler sees none of Debian's headers but these, all in one folder."""
    (folder / "include").mkdir()
    for name in headers:
        (folder / "include" / Path(name).name).symlink_to(Path("/usr/include", name))
    return ["CC=musl-gcc", f"CPPFLAGS=-isystem {folder / 'include'}", "CFLAGS=-O0"]


def symbols(*arguments):
    return {line.split()[0].split("@")[0] for line in output_of("nm", "-P", *arguments).splitlines()
            if not line.endswith(":") and line}


def test_the_tools_compile_for_musl_and_need_nothing_that_it_lacks(tmp_path):
    source = unpack(tmp_path)
    objects = [path.relative_to(ROOT) for folder in ("host", "plugin")
               for path in (ROOT / "build" / folder).rglob("*.c.o")
               if Path(ROOT, *path.relative_to(ROOT).parts[2:]).with_suffix("").exists()]
    result = make("-C", source, *musl_with(tmp_path, HEADERS), "two-files", *objects,
                  env=without_apt(tmp_path))
    assert result.returncode == 0, result.stdout
    for name in ("kprof.h", "kprof.c"):
        assert (source / "build/dist" / name).read_bytes() == (source / name).read_bytes()

    built, libraries = [source / path for path in objects], Path("/usr/lib/x86_64-linux-gnu")
    libgcc = output_of("gcc", "-print-libgcc-file-name").strip()
    provided = symbols("--defined-only", "--quiet", *built, libgcc) | {"cplus_demangle"} | symbols(
        "--defined-only", "-D", "/usr/lib/x86_64-linux-musl/libc.so",
        *(libraries / f"lib{name}.so" for name in ("dw", "elf", "capstone", "utf8proc", "z")),
        libraries / "libncursesw.so.6", libraries / "libtinfo.so.6")
    provided.remove("basename")  # musl 1.2.5 no longer declares it in string.h
    lacking = symbols("--undefined-only", *built) - provided - {"_GLOBAL_OFFSET_TABLE_"}
    assert len(built) > 200 and {name for name in lacking if not name.startswith("qemu_")} == set()


def test_without_apt_make_names_the_missing_libraries(tmp_path):
    some = [name for name in HEADERS if name not in ("capstone", "libiberty/demangle.h")]
    result = make("host-libraries", *musl_with(tmp_path, some), env=without_apt(tmp_path))
    assert result.returncode != 0 and "-dev" not in result.stdout and "apt" not in result.stdout
    assert [line.strip() for line in result.stdout.splitlines() if line.startswith("    ")] == [
        "libiberty, of binutils, with its header demangle.h",
        "Capstone 4 or 5, with its header capstone.h"]


@pytest.mark.parametrize("goal", ["run", "example"])
def test_without_apt_a_missing_compiler_and_qemu_are_named(tmp_path, goal):
    result = make(goal, "ARCH=powerpc", env=without_apt(tmp_path))
    assert result.returncode != 0
    assert "powerpc-linux-gnu-gcc, or another GCC for that CPU; name its prefix as" in result.stdout
    assert "qemu-system-ppc, or another QEMU; name it as QEMU" in result.stdout


@pytest.mark.parametrize("goal, more", [("run", ["CMD=kgmon -b; kbench pipe 9; kgmon -h -p"]),
                                        ("example", [])])
def test_the_users_own_compiler_and_qemu_are_used_and_need_no_package(tmp_path, goal, more):
    """An empty prefix is the native compiler."""
    (tmp_path / "my-qemu").write_text(f'#!/bin/sh\n: > {tmp_path}/ran\nexec qemu-system-i386 "$@"')
    (tmp_path / "dpkg-query").write_text(
        f'#!/bin/sh\n{shutil.which("dpkg-query")} "$@" | grep -v -e qemu -e i686')
    (tmp_path / "i686-linux-gnu-gcc").write_text("#!/bin/sh\nexit 1")
    for path in tmp_path.iterdir():
        path.chmod(0o755)
    cross = "" if goal == "example" else shutil.which("i686-linux-gnu-gcc").removesuffix("gcc")
    result = make(goal, "ARCH=i386", f"CROSS={cross}", "QEMU=my-qemu", f"OUT={tmp_path / 'out'}",
                  *more, env={"PATH": f"{tmp_path}:{os.environ['PATH']}", "PACKAGES": "check"})
    assert result.returncode == 0 and (tmp_path / "ran").exists(), result.stdout
