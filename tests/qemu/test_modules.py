"""Modules, a gigabyte from the kernel."""

import pytest

from harness import by_function


def module_report(run, name):
    return run.gprof(f"gmon-{name}.out", f"bin/{name}.ko")


def test_a_second_module_at_the_same_address_is_not_billed_for_the_first(guest):
    run = guest("kgmon -b; modload crc.ko; kbench module 300; modunload crc;"
                "modload primes.ko; kbench module 10000; kgmon -h -p")
    assert "module = 1229" in run.output
    assert run.symbols("bin/crc.ko")[0][0] == run.symbols("bin/primes.ko")[0][0]
    crc, primes, kernel = module_report(run, "crc"), module_report(run, "primes"), run.gprof()
    assert +crc.calls == {"crc_page": 300, "crc_run": 1}
    assert +primes.calls == {"is_prime": 10000, "primes_run": 1}
    assert crc.callers["crc_run"] == {"kprof_elsewhere": 1}
    assert crc.percent["crc_page"] > 98
    assert kernel.callers["kprof_modules"] == {"module_run": 2}
    assert kernel.callers["memset"]["kprof_modules"] == 300

    ticks = [sum(run.bins(f"gmon-{name}.out").values()) for name in ("crc", "primes")]
    assert ticks[0] > 10 * ticks[1] > 0
    assert by_function(run.symbols(), run.bins())["kprof_modules"] == sum(ticks)


def test_reloading_takes_no_more_room(guest):
    run = guest("kgmon -b;" + "modload crc.ko; kbench module 2; modunload crc;" * 20 + "kgmon -hp")
    assert module_report(run, "crc").calls["crc_page"] == 40
    assert "not profiled" not in run.output and run.numbers(r"lost: (\d+)") == []


def test_a_reset_forgets_removed_modules(guest):
    run = guest("kgmon -b; modload crc.ko; kbench module 2; modunload crc; kgmon -r; kgmon -p")
    assert [path.name for path in run.out.glob("gmon*")] == ["gmon.out"]


def test_a_module_is_counted_exactly_on_four_cpus(guest):
    run = guest("kgmon -b -f 1000; modload primes.ko; kbench -j 4 module 50000; modunload primes;"
                "kgmon -h -p", SMP=4, ICOUNT=0)
    assert module_report(run, "primes").calls["is_prime"] == 4 * 50000


def test_kmupetext_reaches_a_gigabyte_while_profiling(guest):
    run = guest("kgmon -b; kbench extra 8000; kgmon -h -p", kernel="extend_text.c")
    assert run.extras() == [0]
    assert run.numbers(r"lost: (\d+)") == []
    assert run.gprof().seconds["never_runs"] == pytest.approx(1)
    farthest = max(run.bins())
    assert farthest - run.symbols()[0][0] > 1000 << 20 and run.bins()[farthest] == 8000
    assert (run.out / "gmon.out").stat().st_size < 20000


def test_only_the_privileged_user_loads_modules(guest):
    assert "modload: crc.ko: Not owner" in guest("su modload crc.ko", check=False).output
