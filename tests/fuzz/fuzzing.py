"""Seeds and runs the fuzz targets. As a program: fuzzing.py BUILD SECONDS TARGET..."""

import os
import struct
import subprocess
import sys

from dump_spec import make_dump, text_lines
from harness import ARCHES, ROOT
from synthetic import BASE, bsd_gmon, gnu_gmon, measures_dump, script, trace_dump

BUILD = ROOT / "build" / "fuzz" / "O0"
RUNS = BUILD.parent / "runs"
FIXTURES = ROOT / "tests" / "fixtures"
START = [(1, 62, 8, 0, 2, 7, 100), (3, 0, 0, BASE, 4096, 0, b"kernel", b"")]


def arena(scale=1):
    return subprocess.check_output([BUILD / "make-arena", str(scale)], timeout=60)


def gcda_records(number, value):
    """One function, with two edges, two more that never ran, and a list of one value."""
    words = [0x67636461, int.from_bytes(b"B22*", "big"), 1, 2, 0x1000000, 12, 1, 2, 3,
             0x1a10000, 16, 7, 0, 1, 1, 0x1a10000, 2**32 - 16,
             0x1a70000, 32, 4, 0, 1, 0, value, 0, 4, 0, 0]
    return (17, number, number, 8, 0, b"s/a.gcda"), (18, number, 0, *words)


def small_dumps():
    """Their addresses lie in program.elf."""
    yield make_dump(
        *START, (3, 1, 1, 2 * BASE, 256, 16, b"module", b"id"), (4, 0, 0, BASE, 5, BASE + 64),
        (5, 0, 0, 3, 2, 1, 5, 9), (6, 1, 0, 300, 5, 1, 8, 2), (7, 0, 0, 0, 256, 6),
        (8, 65535, 0, 0, 40, 0, 900, 3, 0, 0, 920, 0, 30, 1, 2, 0, 0, 1, 4, 7),
        (12, 0, 0, 32, 4, 9), (13, 0, 0, 64, 2), (11, 2, 7, 1, 1, b"sh"),
        (9, 0, 1, 1, 2, 5, 3 + 32, 2, 50, 8, 700, 4, 310, 6 + 64, 1, 4, 20 + 32, 6, 99, 6, 2),
        (19, 1, 0, 2, 30, 1, 60), *START)
    yield make_dump(*START, *gcda_records(0, 5), *gcda_records(1, 6))
    yield measures_dump("abc", {"a;b": 3, "@c": 1}, arcs=[("a", "b", 2)], measures=[
        ("lock", "cycles", "lock", 0, 1000, [("a;c", 5, 70), ("@b", 6, 9)]),
        ("misses", "samples", "", 3, 50, [("@a", 0, 4)])])
    for machine in ((62, 8, 0), (20, 4, 1)):
        yield trace_dump("abc", [
            (1, script("0 start 1; 1 -c; 2 +a; 3 syscall 4; 4 +b; 5 interrupt 9; 6 leave; "
                       "7 mark 1 5; 8 switch 2; 9 +c; 9 lost 4; 12 +a; 13 end; 14 switch 0")),
            (0, script("3 +b; 10 switch 1; 11 -b; 12 leave; 15 trap 1"))],
            machine=machine, extra=[(15, 1, b"label"), (16, 1, b"init"), (5, 0, 9, 3)], piece=5)


def dump_seeds():
    return [*small_dumps(), *(path.read_bytes() for path in sorted(FIXTURES.glob("*.kprof")))]


def console_seeds():
    logs = [b"\r\n".join(text_lines(dump)) for dump in small_dumps()]
    return [*logs, logs[0] + logs[1][:300] + logs[2], logs[0].decode().encode("utf-16"),
            logs[1].replace(b"@k1", b"[1.0] \x1b[1m@k1\x1b[0m"), logs[2].replace(b"@k1", b"@k2"),
            *(path.read_bytes()
              for path in sorted([*FIXTURES.glob("*.log"), *FIXTURES.glob("*.stream")]))]


def gmon_seeds():
    ticks, arcs = [5, 0, 7, 1], [(0, 1, 3), (1, 2, 4), (2, 1, 1)]
    return [seed for arch in ARCHES
            for seed in (gnu_gmon(arch, ticks, arcs, [(1, 2)]), bsd_gmon(arch, ticks, arcs))]


def image_seeds():
    """Beside the host's own arena, ones that claim the other word size and byte order."""
    native = arena()
    words = struct.unpack(f"<{len(native) // 4}I", native)
    swapped = struct.pack(f">{len(words)}I", *words)
    return [native, b"odd" + native + arena(2), native[:20] + b"\4\0\0\0" + native[24:],
            *(swapped[:20] + bytes([0, size, 0, 1]) + swapped[24:] for size in (4, 8))]


SEEDS = {"dump": dump_seeds, "console": console_seeds, "gmon": gmon_seeds, "image": image_seeds}


def fuzz(target, folder, *options, **run_options):
    """The corpus grows in folder/corpus, and a finding is left in the folder."""
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target]()):
        (corpus / f"seed{number}").write_bytes(seed)
    return subprocess.run(
        [BUILD / target, "-timeout=20", "-malloc_limit_mb=256", "-close_fd_mask=2", "-reload=0",
         "-print_final_stats=1", f"-artifact_prefix={folder}/", *options, corpus],
        env={**os.environ, "KPROF_FUZZ_ELF": str(BUILD / "program.elf")}, **run_options)


if __name__ == "__main__":
    build, seconds, *targets = sys.argv[1:]
    BUILD = ROOT / build
    failed = [target for target in targets
              if fuzz(target, RUNS / target, f"-max_total_time={seconds}").returncode]
    sys.exit(f"{' and '.join(failed)} failed; any finding is under {RUNS}" if failed else 0)
