import itertools

import pytest

import harness


@pytest.fixture(params=harness.ARCHES)
def arch(request):
    return request.param


@pytest.fixture
def guest(arch, tmp_path):
    """Boots the reference kernel; see harness.run_guest."""
    serial = itertools.count()

    def run(commands, **options):
        return harness.run_guest(arch, tmp_path / f"out{next(serial)}", commands, **options)
    return run


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, *others = (len(reporter.stats.get(outcome, []))
                           for outcome in ("passed", "failed", "error", "skipped"))
        reporter.write_line(f"{passed} passed, {sum(others)} failed")
