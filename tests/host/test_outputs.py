"""What -o may replace, and how it writes through links, descriptors and pipes."""

import os
import signal
import subprocess
import threading
import time

import pytest

from dump_spec import text_lines
from harness import KGMON, KPROF, kprof
from release.stored import unpacked
from synthetic import gnu_gmon, link_program, measures_dump, trace_dump

FOLDED = "a;b 30\n"
FOLD = ["export", "--format", "folded", "dump", "program", "-o"]
WRITERS = ["flame", "merge", "export --format gmon", "export --format folded",
           "export --format pprof"]


@pytest.fixture(scope="module")
def contents(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    dump = measures_dump("ab", {"a;b": 30})
    stored = unpacked("1.0", tmp_path_factory.getbasetemp())
    return {"program": link_program("amd64", folder / "program", "ab").read_bytes(),
            "dump": dump, "other": dump, "cut": dump[:20], "gmon": gnu_gmon("amd64", [1, 2]),
            "log": b"\n".join([b"booting", *text_lines(dump), b""]),
            "memory": bytes(5000) + min(stored.rglob("sampled.arena")).read_bytes()}


@pytest.fixture
def folder(tmp_path, contents):
    for name, data in contents.items():
        (tmp_path / name).write_bytes(data)
    return tmp_path


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_profile_gives_way_only_to_its_own_format_and_an_elf_file_never(folder, contents, writer):
    replaced = {"merge": ["dump", "other", "cut"], "export --format gmon": ["gmon"]}.get(writer, [])
    for name in contents.keys() - replaced:
        result = kprof(*writer.split(), "-o", name, "dump", cwd=folder)
        assert result.returncode == 1 and f"will not replace {name}" in result.stderr
    assert files_in(folder) == contents
    (folder / "report").write_text("an earlier report")
    for name in [*replaced, "report", "report"]:
        assert kprof(*writer.split(), "-o", name, "dump", cwd=folder).returncode == 0
    assert (folder / "report").read_bytes() != b"an earlier report"


def test_a_link_does_not_hide_the_kernel(folder, contents):
    (folder / "link").symlink_to("program")
    assert "it is an ELF file" in kprof(*FOLD, "link", cwd=folder).stderr
    assert (folder / "program").read_bytes() == contents["program"]


@pytest.mark.parametrize("exists", [False, True])
def test_it_writes_through_a_chain_of_links(folder, exists):
    (folder / "far").mkdir()
    (folder / "link").symlink_to("far/next")
    (folder / "far/next").symlink_to("end")
    if exists:
        (folder / "far/end").write_text("a longer earlier text")
    assert kprof(*FOLD, "link", cwd=folder).returncode == 0
    assert (folder / "link").is_symlink() and (folder / "far/next").is_symlink()
    assert (folder / "far/end").read_text() == FOLDED


def test_a_loop_of_links_is_an_error(folder):
    (folder / "link").symlink_to("link")
    assert kprof(*FOLD, "link", cwd=folder).returncode == 1 and (folder / "link").is_symlink()


def test_a_name_for_standard_output_appends_where_the_shell_does(folder):
    """A link like /dev/stdout, since a fault here would replace the real one."""
    (folder / "stdout").symlink_to("/proc/self/fd/1")
    (folder / "text").write_text("first\n")
    for name in ("stdout", "/dev/fd/1"):
        with (folder / "text").open("a") as file:
            subprocess.run([KPROF, *FOLD, name], cwd=folder, stdout=file, check=True)
        assert kprof(*FOLD, name, cwd=folder).stdout == FOLDED
    assert (folder / "text").read_text() == "first\n" + 2 * FOLDED


def test_a_named_pipe_gets_the_result_and_is_not_read(folder):
    os.mkfifo(folder / "pipe")
    got = []
    reader = threading.Thread(target=lambda: got.append((folder / "pipe").read_text()), daemon=True)
    reader.start()
    assert kprof(*FOLD, "pipe", cwd=folder).returncode == 0
    reader.join(20)
    assert got == [FOLDED] and (folder / "pipe").is_fifo()


@pytest.mark.parametrize("mode", [0o600, 0o666, 0o750])
def test_a_file_keeps_its_mode(folder, mode):
    (folder / "text").touch()
    (folder / "text").chmod(mode)
    assert kprof(*FOLD, "text", cwd=folder).returncode == 0
    assert (folder / "text").stat().st_mode & 0o777 == mode


@pytest.fixture(scope="module")
def long_trace():
    events = [(time, "exit" if time % 2 else "enter", "a") for time in range(60000)]
    return trace_dump("ab", [(1, events)])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_the_earlier_file_and_no_other(folder, long_trace, number):
    (folder / "trace").write_bytes(long_trace)
    (folder / "text").write_text("earlier")
    before = files_in(folder)
    command = [KPROF, "export", "--format", "chrome", "-o", "text", *["trace"] * 60, "program"]
    with subprocess.Popen(command, cwd=folder,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        while process.poll() is None and len(os.listdir(folder)) == len(before):
            time.sleep(0.001)
        process.send_signal(number)
    assert process.returncode == -number and files_in(folder) == before


def test_kgmon_spares_its_inputs_and_writes_through_a_link(folder, contents):
    link = folder / "kprof.out"
    for target, status in (("memory", 1), ("program", 1), ("other", 0)):
        link.unlink(missing_ok=True)
        link.symlink_to(target)
        result = subprocess.run([KGMON, "-M", "memory", "-P"], cwd=folder, capture_output=True)
        assert result.returncode == status and link.is_symlink()
        assert (link.read_bytes() == contents[target]) == (status == 1)
