"""Console logs, as terminals save them and as a bad line damages them."""

import json
import random
import subprocess

import pytest

from dump_spec import encode, events_record, frame, make_dump, text_lines
from harness import KPROF, kprof

START = [(1, 62, 8, 0, 1, 0, 100), (3, 0, 0, 0x100000, 4096, 0, b"kernel", b"")]
RECORDS = 20


def bit_dump(scale=1, extra=()):
    """Record n holds 2^n samples, so a total tells exactly which records were kept."""
    samples = [(6, 0, 0, 16 * n, scale << n, 0, 0, 0, 0, 0, 0) for n in range(RECORDS)]
    return make_dump(*START, *extra, *samples, *START)


def record_spans(dump):
    offset, spans = 8, []
    while offset < len(dump):
        spans.append((dump[offset], offset, offset + 8 + dump[offset + 2]))
        offset = spans[-1][2]
    return spans


def ticks_outside(dump, first, end):
    """Of the records that lie wholly outside these bytes."""
    samples = [span for span in record_spans(dump) if span[0] == 6]
    return sum(1 << n for n, (_, low, high) in enumerate(samples) if high <= first or low >= end)


DUMP = bit_dump()
LINES = text_lines(DUMP)
ALL = 2**RECORDS - 1


def log(lines, before=b"", after=b"\n"):
    return b"".join(before + line + after for line in lines)


def read(data, *options):
    """The status, the report and the complaints."""
    result = subprocess.run([KPROF, "report", "--json", *options, "-"], input=data, timeout=60,
                            capture_output=True)
    return result.returncode, json.loads(result.stdout or "null"), result.stderr.decode()


def as_utf16(order, mark):
    return (mark + "PS> Größe 䁀 😀\r\n" + log(LINES, after=b"\r\n").decode()).encode(order)


def screen(data, width=80, returns=True, before=b"", after=b"\n"):
    """The rows that show it. Without returns, each line begins under the end of the last."""
    rows, column = [], 0
    for line in data.splitlines():
        line = b" " * column + line
        rows += [line[at:at + width] for at in range(0, len(line), width)]
        column = 0 if returns else len(line) % width
    return log(rows, before, after)


STAMPED = log(LINES, before=b"[   12.345678] ")
NOISE = random.Random(1).randbytes(5000)
CAPTURES = {
    "clean": log(LINES),
    "no last line end": log(LINES)[:-1],
    "CRLF": log(LINES, after=b"\r\n"),
    "CR CR LF": log(LINES, after=b"\r\r\n"),
    "bare CR": log(LINES, after=b"\r"),
    "no line ends": log(LINES, after=b""),
    "messages": log(LINES, after=b"\nusb 1-1: new device of root@k1: @k\n"),
    "timestamps": log(LINES, before=b"[   12.345678] me@host: "),
    "colours": log(LINES, before=b"\x1b[1;32m", after=b"\x1b[0m\x1b[K\n"),
    "colours inside": log(line[:3] + b"\x1b[38;5;1m" + line[3:40] + b"\x1b(B\x1b[m" + line[40:]
                          for line in LINES),
    "half an escape": log(LINES, before=b"\x1b["),
    "NUL padding": log((line[:9] + b"\0\0" + line[9:] for line in LINES), after=b"\r\0\n\0\0"),
    "boot noise": NOISE + log(LINES) + NOISE,
    "a start like a gmon.out": b"gmon.out written\n" + log(LINES),
    "across blocks": b"." * (65536 - 40) + log(LINES),
    "UTF-8 BOM": b"\xef\xbb\xbf" + log(LINES),
    "UTF-16LE": as_utf16("utf-16-le", "\ufeff"),
    "UTF-16BE": as_utf16("utf-16-be", "\ufeff"),
    "UTF-16 without a mark": as_utf16("utf-16-le", ""),
    "trailing blanks": log(LINES, after=b" \t  \n"),
    "junk straight after": log(LINES, after=b"Abc+123 login:\n"),
    "each line twice": log(line for line in LINES for _ in range(2)),
    "a line again, later": log([*LINES[:6], LINES[3], *LINES[6:]]),
    "wrapped": screen(STAMPED),
    "wrapped, with no last line end": screen(STAMPED)[:-1],
    "wrapped, with no line ends": screen(log(LINES, after=b"")),
    "wrapped in a staircase": screen(log(LINES), returns=False),
    "wrapped and padded": screen(STAMPED, after=b" " * 300 + b"\r\n"),
    "wrapped and marked": screen(STAMPED, 79, after=b"\\\n"),
    "wrapped by a line editor": screen(STAMPED, after=b" \r"),
    "wrapped in a frame": screen(STAMPED, 40, before="│".encode(), after="│\n".encode()),
    "wrapped and coloured": screen(STAMPED, before=b"\x1b[32m", after=b"\x1b[0m\n"),
    "wrapped, then stamped": screen(STAMPED, 30, before=b"2024-01-02T03:04:05.678Z me@host: "),
    "wrapped, in UTF-16": screen(STAMPED, after=b"\r\n").decode().encode("utf-16"),
}


@pytest.mark.parametrize("capture", CAPTURES)
def test_a_capture_reads_as_the_dump_itself_from_a_pipe_or_a_file(tmp_path, capture):
    status, report, complaints = read(CAPTURES[capture])
    assert (status, complaints, report["ticks"], report["complete"]) == (0, "", ALL, True)
    assert report == read(DUMP)[1]
    (tmp_path / "log").write_bytes(CAPTURES[capture])
    assert json.loads(kprof("report", "--json", tmp_path / "log").stdout) == report


def test_a_line_may_be_wrapped_at_any_character():
    for width in range(1, 94):
        status, report, _ = read(screen(STAMPED, width, returns=width % 2))
        assert (status, report["ticks"]) == (0, ALL), width


def test_a_lost_row_costs_only_its_line():
    rows = screen(STAMPED, 40).splitlines()
    for number in range(3 * 3, 3 * 6):
        status, report, _ = read(log(rows[:number] + rows[number + 1:]))
        first = number // 3 * 51
        assert (status, report["ticks"]) == (3, ticks_outside(DUMP, first, first + 51))


@pytest.mark.parametrize("lines, message", [
    ([line[:80] for line in STAMPED.splitlines()], "the longest has 65 of its 78 characters"),
    ([line.lower() for line in LINES], "those of full length fail their check")])
def test_a_log_whose_lines_are_all_broken_says_how(lines, message):
    status, _, complaints = read(log(lines))
    assert status == 1 and message in complaints


def test_line_numbers_wrap_even_across_a_lost_line():
    filler = [(99, bytes(4000))] * 840
    lines = text_lines(bit_dump(extra=filler))
    assert len(lines) > 65536 + 100
    status, report, _ = read(log(lines))
    assert (status, report["ticks"]) == (0, ALL)
    status, report, complaints = read(log(lines[:65535] + lines[65537:]))
    assert (status, report["ticks"], report["damage"]["lost_lines"]) == (3, ALL, 2)
    assert "holds" not in complaints


HARM = {
    "lost": lambda line: b"",
    "flipped": lambda line: line[:30] + bytes([line[30] ^ 1]) + line[31:],
    "interrupted": lambda line: line[:30] + b"eth0: link up\n" + line[30:],
    "version flipped": lambda line: b"@k3" + line[3:],
}


@pytest.mark.parametrize("harm", HARM)
def test_harm_to_any_line_keeps_exactly_the_other_records(harm):
    for number, line in enumerate(LINES):
        status, report, complaints = read(log([*LINES[:number], HARM[harm](line),
                                               *LINES[number + 1:]]))
        first, end = 51 * number, 51 * number + 51
        assert (status, report["complete"]) == (3, False)
        assert report["ticks"] == ticks_outside(DUMP, first, end)
        assert report["notes"][0].startswith("Incomplete: ")
        hit = [kind for kind, low, high in record_spans(DUMP) if low < end and high > first]
        if 2 in hit:
            assert report["damage"]["cut_inputs"] == 1 and "the end missing" in complaints
        else:
            assert report["damage"]["lost_records"] == len(hit)
            assert report["damage"]["lost_lines"] == 1
            assert f"{len(hit)} of {RECORDS + 4} records missing, 1 line of the log" in complaints


def test_no_flipped_bit_in_a_line_passes():
    for at in range(78):
        line = bytearray(LINES[4])
        line[at] ^= 1 << at % 8
        status, report, _ = read(log([*LINES[:4], line, *LINES[5:]]))
        assert (status, report["ticks"]) == (3, ticks_outside(DUMP, 4 * 51, 5 * 51))


def test_a_cut_log_keeps_what_came_before():
    for number in range(2, len(LINES)):
        status, report, _ = read(log(LINES[:number]) + LINES[number][:50])
        assert (status, report["ticks"]) == (3, ticks_outside(DUMP, 51 * number, len(DUMP)))


def test_a_flipped_byte_in_a_binary_dump_costs_only_its_record():
    chance = random.Random(2)
    for _, low, high in record_spans(DUMP):
        for at in (low + 2, low + 3, chance.randrange(low, high)):
            damaged = bytearray(DUMP)
            damaged[at] ^= 1 << chance.randrange(8)
            status, report, _ = read(damaged)
            assert (status, report["ticks"]) == (3, ticks_outside(DUMP, at, at + 1))


def test_counts_in_an_image_whose_record_is_lost_are_kept():
    module = (3, 1, 0, 0x200000, 64, 0, b"module", b"")
    dump = make_dump(*START, module, (6, 0, 1, 8, 5, 0, 8, 7)).replace(b"module", b"mOdule")
    status, report, _ = read(dump, "--by", "image")
    assert status == 3
    assert {row["name"]: row["self"] for row in report["rows"]} == {"kernel": 7, "lost-image-1": 5}


def test_events_in_an_image_whose_record_is_lost_are_kept():
    module = (3, 1, 0, 0x200000, 64, 0, b"module", b"")
    calls = [(0, "enter", 0x200004, 1), (5, "exit", 0x200008, 1), (9, "enter", 0x100004)]
    dump = make_dump(*START, module, events_record(0, 0, 1, calls, [0x100000, 0x200000]))
    status, report, _ = read(dump.replace(b"module", b"mOdule"))
    assert (status, report["trace"]["events"]) == (3, 3)
    assert {row["name"]: row["self"] for row in report["functions"]}["[outside]"] == 5


def test_a_dump_that_lost_both_its_start_and_its_end_is_an_error():
    status, _, complaints = read(log(LINES[2:-3]))
    assert status == 1 and "no intact record names the kernel" in complaints


@pytest.mark.parametrize("tail, status", [(bytes(50), 0), (bytes(51), 3), (b"\0x", 3)])
def test_only_a_few_zeros_may_follow_the_end(tail, status):
    assert read(DUMP + tail)[0] == status


def test_unknown_records_are_skipped_whatever_their_size():
    long = frame(0x7654, b"\xff" * 65535)
    head, end = DUMP[:-9], frame(2, encode(RECORDS + 5))
    assert read(head + long + end)[:2] == read(DUMP)[:2]


TWICE, THRICE = text_lines(bit_dump(2)), text_lines(bit_dump(3))


@pytest.mark.parametrize("lines, options, status, ticks, message", [
    (LINES + TWICE + THRICE, [], 0, 3 * ALL, "3 dumps; using number 3, the last complete one;"),
    (LINES + LINES, [], 0, ALL, "2 dumps; using number 2"),
    (LINES + TWICE + THRICE[:-1], [], 0, 2 * ALL, "number 2, the last complete one (what follows"),
    (LINES[:5] + TWICE + THRICE[1:], [], 0, 2 * ALL, "3 dumps; using number 2"),
    (LINES + TWICE + THRICE, ["--dump", "1"], 0, ALL, ""),
    (LINES + TWICE[:-1], ["--dump=2"], 3, 2 * ALL, "the end missing"),
    (LINES[:4] + TWICE[:-1] + THRICE[6:], [], 3, 2 * ALL, "none is complete; using number 2"),
    (LINES + TWICE, ["--dump", "3"], 1, None, "there is no dump 3: it holds only 2"),
    (LINES, ["--dump", "0"], 2, None, "--dump takes a number from 1"),
    (LINES + TWICE + THRICE, ["--dump", "all"], 0, 6 * ALL, "summing 3 of its 3 dumps"),
    (LINES + LINES, ["--dump", "all"], 0, 2 * ALL, "a count that was not reset between them"),
    (LINES, ["--dump", "all"], 0, ALL, ""),
    (LINES + TWICE[:-1] + THRICE, ["--dump=all"], 3, 6 * ALL, "dump 2: the dump is cut short"),
    (LINES[2:-3] + TWICE + THRICE, ["--dump=all"], 3, 5 * ALL, "dump 1: too little of it"),
    (LINES[2:-3] + TWICE[1:-3], ["--dump=all"], 1, None, "dump 2: too little of it"),
    (LINES + TWICE + THRICE, ["--dump=3", "--dump=1"], 0, 4 * ALL, "summing 2 of its 3 dumps"),
    (LINES + TWICE, ["--dump=2", "--dump=2"], 0, 2 * ALL, ""),
    (LINES + TWICE, ["--dump=1", "--dump=3"], 1, None, "there is no dump 3: it holds only 2"),
    (LINES + TWICE, ["--dump=1", "--dump=all"], 2, None, "goes with no other"),
], ids=range(19))
def test_of_several_dumps_it_says_which_it_uses(lines, options, status, ticks, message):
    result, report, complaints = read(log(lines), *options)
    assert (result, report and report["ticks"]) == (status, ticks)
    assert message in complaints
    assert not report or report["complete"] == (status == 0)


@pytest.fixture
def logs(tmp_path):
    (tmp_path / "a").write_bytes(log(LINES + TWICE + THRICE))
    (tmp_path / "b").write_bytes(log(THRICE + TWICE))
    (tmp_path / "dump").write_bytes(DUMP)
    return tmp_path


def test_all_dumps_of_every_file_are_merged(logs):
    assert kprof(*"merge --dump all -o sum a dump b".split(), cwd=logs).returncode == 0
    assert read((logs / "sum").read_bytes())[1]["ticks"] == 12 * ALL
    result = kprof(*"report --dump 1 a --dump 2 b".split(), cwd=logs)
    assert result.returncode == 2 and "which each --dump is for" in result.stderr


@pytest.mark.parametrize("arguments, old, new", [
    ("--dump 3 --dump 1 a", 3, 1), ("--dump 2 a --dump 1 b", 2, 3), ("--dump 1 a b", 1, 3),
    ("--dump all a b", 6, 5), ("--dump all dump a", 1, 6), ("--dump 1 --dump all a", 1, 6)])
def test_diff_takes_a_dump_for_each_side(logs, arguments, old, new):
    for name, scale in ("old", old), ("new", new):
        (logs / name).write_bytes(bit_dump(scale))
    result = kprof("diff", "--absolute", *arguments.split(), cwd=logs)
    assert result.returncode == 0
    assert result.stdout == kprof("diff", "--absolute", "old", "new", cwd=logs).stdout


def test_traces_too_large_to_hold_are_summed():
    calls = [(time, ("enter", "exit")[time % 2], 0x100004) for time in range(400)]
    pieces = [events_record(0, max(400 * n - 1, 0), 1, [(400 * n + time, *rest) for time, *rest
                                                        in calls], [0x100000]) for n in range(200)]
    status, report, _ = read(log(text_lines(make_dump(*START, *pieces)) * 2), "--dump", "all")
    assert (status, report["trace"]["events"]) == (0, 2 * 200 * 400)


def test_a_newer_version_is_refused_by_name_and_no_older_dump_stands_in():
    newer = log(line.replace(b"@k1", b"@k2") for line in LINES)
    for data in (newer, b"@k2.0000 short\n", log(LINES) + newer, DUMP[:6] + b"\2" + DUMP[7:]):
        status, _, complaints = read(data)
        assert status == 1 and "format version 2" in complaints
    assert read(log(LINES) + newer, "--dump", "1")[0] == read(newer + log(LINES))[0] == 0
    status, _, complaints = read(log(LINES) + newer, "--dump", "all")
    assert status == 1 and "dump 2: the dump has format version 2" in complaints


def test_damage_shows_in_every_result_and_outlasts_merging(tmp_path):
    (tmp_path / "log").write_bytes(log(LINES[:4] + LINES[5:]))
    (tmp_path / "whole").write_bytes(DUMP)
    assert kprof("merge", "-o", "once", "whole", "log", cwd=tmp_path).returncode == 3
    assert kprof("merge", "-o", "twice", "once", "whole", cwd=tmp_path).returncode == 3
    status, report, _ = read((tmp_path / "twice").read_bytes())
    assert (status, report["ticks"]) == (3, 2 * ALL + ticks_outside(DUMP, 4 * 51, 5 * 51))
    assert report["damage"] == read((tmp_path / "log").read_bytes())[1]["damage"]
    for verb in ("report", "info", "flame -o -", "diff whole"):
        result = kprof(*verb.split(), "twice", cwd=tmp_path)
        assert result.returncode == 3 and "Incomplete: the input was damaged" in result.stdout


def test_a_flipped_bit_costs_a_merged_dump_few_of_its_samples(tmp_path):
    (tmp_path / "dump").write_bytes(make_dump(*START, *((6, 0, 0, 16 * n, 1) for n in range(50))))
    assert kprof("merge", "-o", "sum", "dump", cwd=tmp_path).returncode == 0
    merged = (tmp_path / "sum").read_bytes()
    for kind, low, high in record_spans(merged):
        if kind == 6:
            status, report, _ = read(merged[:low] + b"\7" + merged[low + 1:])
            assert status == 3 and 45 <= report["ticks"] < 50
