"""A kernel that is built with CMake takes kprof in each of the usual ways."""

import shutil
import subprocess

import pytest

from copies import repository, tarball
from harness import ROOT, kprof_json, output_of
from test_examples import assert_known_answers

DECLARATION = "FetchContent_Declare(kprof URL ${KPROF_URL})"
DIST = ROOT / "build/dist"


def configure(folder, *changes, options=()):
    source = shutil.copytree(ROOT / "qemu/examples", folder / "my kernel") / "cmake"
    text = (source / "CMakeLists.txt").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (source / "CMakeLists.txt").write_text(text)
    return subprocess.run(["cmake", "-S", source, "-B", folder / "built", *options],
                          capture_output=True, text=True, timeout=120)


def as_subdirectory():
    return (DECLARATION, ""), ("FetchContent_MakeAvailable(kprof)", f'add_subdirectory("{DIST}" k)')


@pytest.mark.parametrize("way", ["subdirectory", "tarball", "git"])
def test_the_kernel_builds_and_gives_the_known_answers(tmp_path, way):
    if way == "subdirectory":
        result = configure(tmp_path, *as_subdirectory())
    elif way == "tarball":
        result = configure(tmp_path, options=[f"-DKPROF_URL={tarball(tmp_path)}"])
    else:
        result = configure(tmp_path, ("URL ${KPROF_URL}", f"GIT_REPOSITORY {repository(tmp_path)} "
                                      "GIT_TAG main SOURCE_SUBDIR kern"))
    assert (result.returncode, "Warning" in result.stderr) == (0, False), result.stderr
    output_of("cmake", "--build", tmp_path / "built")
    output_of("timeout", 60, "qemu-system-x86_64", "-icount", "shift=0,sleep=off", "-no-reboot",
              "-display", "none", "-serial", "file:console.log", "-kernel", "kernel.elf",
              cwd=tmp_path / "built")
    report = kprof_json(tmp_path / "built/console.log")
    assert_known_answers(report, 0.02)
    assert report["totals"] == "measured"


@pytest.mark.parametrize("change, message", [
    (("STACKS CLOCK", "STACK"), "KPROF_FEATURES has STACK; the features are ARCS"),
    (("kernel C ASM", "kernel CXX"), "must list C")])
def test_a_mistake_is_named(tmp_path, change, message):
    result = configure(tmp_path, *as_subdirectory(), change)
    assert result.returncode != 0 and message in " ".join(result.stderr.split())
