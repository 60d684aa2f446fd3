"""kprof top, in a real terminal: tmux."""

import os
import re
import shlex
import subprocess
import termios
import time
import tty

import pytest

from harness import KPROF, ROOT, kprof, kprof_json, make_environment, output_of
from rtos import SAMPLES, run_rtos, streamed_bytes


class Terminal:
    def __init__(self, folder, name, *command, size=(100, 30)):
        self.tmux = ["tmux", "-u", "-f", "/dev/null", "-S", folder / name]
        output_of(*self.tmux, "new-session", "-d", "-x", size[0], "-y", size[1], "-c", folder,
                  f"timeout --foreground 240 {shlex.join(map(str, command))}; "
                  "echo ended $?; sleep 60",
                  env={**make_environment(), "LC_ALL": "C.UTF-8"})

    def press(self, *keys):
        output_of(*self.tmux, "send-keys", *keys)

    def screen(self):
        return re.sub(r" +$", "", output_of(*self.tmux, "capture-pane", "-p", "-J"), flags=re.M)

    def shows(self, pattern, seconds=30):
        deadline = time.monotonic() + seconds
        while not (match := re.search(pattern, screen := self.screen(), re.M)):
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)
        return match


@pytest.fixture(name="terminal")
def terminals(tmp_path):
    opened = []

    def open_terminal(*command, **options):
        opened.append(Terminal(tmp_path, f"t{len(opened)}", *command, **options))
        return opened[-1]
    yield open_terminal
    for each in opened:
        output_of(*each.tmux, "kill-server")


@pytest.fixture(scope="module", name="board")
def streamed_board(tmp_path_factory):
    """Twelve seconds of samples and allocations, as bytes; and the kernel's ELF file."""
    log = run_rtos(tmp_path_factory.mktemp("board"), 12, *SAMPLES[1:], "-DKPROF_WITH_MEASURES=1",
                   "-DMODE=KPROF_SAMPLES|KPROF_STACKS|KPROF_MEASURES", "-DARENA_BYTES=32768")
    log.write_bytes(log.read_bytes()[:streamed_bytes(log)])
    return log, log.with_name("kernel.elf")


def test_it_follows_a_growing_log_and_obeys_its_keys(terminal, board, tmp_path):
    stream, log = board[0].read_bytes(), tmp_path / "growing.log"
    log.touch()
    top = terminal(KPROF, "top", log, board[1])
    top.shows("Waiting: no stream, dump or arena in 0 bytes")
    log.write_bytes(stream[:len(stream) // 4])
    first = top.shows(r"time: \d+ samples in all; recording is on")[0]
    assert float(top.shows(r"^ *([\d.]+) .* filter$")[1]) == pytest.approx(9.6, abs=2)

    top.press("p")
    top.shows(r"\(paused\)")
    with log.open("ab") as file:
        file.write(stream[len(stream) // 4:])
    time.sleep(2)
    assert first in top.screen()
    top.press("p")
    recent = top.shows(r"time: (\d+) samples in the last 5.0 s; recording is off")
    assert int(recent[1]) == pytest.approx(5000, rel=0.06)

    top.press("Down", "Enter")
    top.shows(r"caller of filter\n *100.00 .* sensor$")
    top.press("Left", "t")
    top.shows(r"thread *\n.* Idle 1\n.* Sensor 4\n.* Logger 2$")
    top.press("m", "k")
    top.shows(r"^alloc: (.|\n)* size *\n *100.00 +\d+  48$")

    (tmp_path / "kprof-1.out").write_text("mine")
    top.press("s")
    top.shows("Saved all so far as kprof-2.out")
    assert (tmp_path / "kprof-1.out").read_text() == "mine"
    assert kprof_json(tmp_path / "kprof-2.out", board[1]) == kprof_json(*board)
    top.press("q")
    top.shows("^ended 0")


def test_it_sets_a_serial_device_up_and_gives_it_back(terminal, board):
    ours, device = os.openpty()
    before = termios.tcgetattr(device)
    top = terminal(KPROF, "top", "--baud", 921600, "--seconds", 100, os.ttyname(device), board[1],
                   size=(40, 8))
    top.shows("Waiting")
    assert termios.tcgetattr(device)[tty.ISPEED] == termios.B921600
    with open(ours, "wb", closefd=False) as file:
        file.write(board[0].read_bytes())
    top.shows(f"time: {kprof_json(*board)['ticks']} samples in all")
    top.press("NPage", "NPage", "q")
    top.shows("^ended 0")
    assert termios.tcgetattr(device) == before
    os.close(ours)
    os.close(device)


def test_it_reads_a_pipe_and_the_keyboard_at_once(terminal, board):
    top = terminal("sh", "-c", 'tail -c +3000 "$1" | "$0" top - "$2"', KPROF, *board)
    top.shows(r"\(no writer\)(.|\n)* wait_for_interrupt")
    top.press("q")
    top.shows("^ended 0")


def test_it_says_when_the_elf_file_is_another(terminal, board):
    terminal(KPROF, "top", board[0], KPROF).shows("is not the kernel of")


@pytest.mark.parametrize("arch", ["amd64", "powerpc"])
def test_it_watches_the_guest_of_make_shell_as_that_says(terminal, arch):
    guest = terminal("make", "-C", ROOT, "shell", f"ARCH={arch}", "ICOUNT=0",
                     "OUT=" + str(ROOT / "build" / arch / "top-test"), size=(200, 30))
    command = shlex.split(guest.shows(r"another terminal:\n(.*)\n(.|\n)*^#", 200)[1])
    top = terminal(*command)
    top.shows("recording is off")
    guest.press("kgmon -b -g -f 1000; kbench", "Enter")
    top.shows(r"samples in the last [\d.]+ s; recording is on(.|\n)* mem(set|cpy)$", 60)
    guest.press("kgmon -h", "Enter")
    status = guest.shows(r"is off\.\s+samples: (\d+)(.|\n)*^#$", 150)
    missed = sum(map(int, re.findall(r"(\d+) sampling periods", status[0])))
    assert f"time: {int(status[1]) + missed} samples in all" in output_of(*command, "--once")
    assert " raw_syscall [kbench]\n" in output_of(*command, "--once", "--top", 1000)
    top.shows("time: 0 samples in the last")
    guest.press("exit", "Enter")
    guest.shows("^ended 0")


def test_once_prints_what_the_report_has(board):
    report, screen = kprof_json(*board), kprof("top", "--once", "--top", 2, board[0])
    assert (screen.returncode, screen.stderr) == (0, "")
    rows = [line.split() for line in screen.stdout.splitlines()[3:]]
    assert {row[-1]: int(row[1]) for row in rows} == {
        name: report["named"][name]["self"] for name in ("wait_for_interrupt", "filter")}
    piped = subprocess.run([KPROF, "top", "--once", "--top", "2", "-", board[1]],
                           input=board[0].read_bytes(), capture_output=True, timeout=60)
    assert piped.stdout.decode() == screen.stdout


@pytest.mark.parametrize("name", ["powerpc-sampled.log", "powerpc-sampled.kprof"])
def test_once_shows_a_printed_or_saved_dump(name):
    path = ROOT / "tests/fixtures" / name
    assert f"time: {kprof_json(path)['ticks']} samples" in kprof("top", "--once", path).stdout


@pytest.mark.parametrize("arguments, status, words", [
    (["LOG"], 1, "needs a terminal"),
    (["--once", "/dev/null"], 1, "no stream, dump or arena in 0 bytes"),
    (["--once", "/"], 1, "Is a directory"),
    (["--once", "--baud", "9600", "LOG"], 1, "--baud is for a serial device"),
    (["--once", "--baud", "fast", "LOG"], 2, "--baud takes a speed"),
    (["--once", "--measure", "locks", "LOG"], 1, "no measure named locks"),
    (["--once", "--by", "key", "LOG"], 1, "has no keys"),
    (["--once", "LOG", "LOG"], 2, "takes only ELF files"),
    ([], 2, "no file was given")])
def test_bad_use_is_explained(board, arguments, status, words):
    result = kprof("top", *(board[0] if word == "LOG" else word for word in arguments))
    assert result.returncode == status and words in result.stderr
