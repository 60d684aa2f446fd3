import itertools

import pytest

import harness
from page_browser import Page, start_chromium
from quick import is_quick
from repeats import is_repeat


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


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the tests of `make check`")
    parser.addoption("--no-repeats", action="store_true", help="only the tests of `make test`")


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        return ((is_quick(item.nodeid) or not config.getoption("quick")) and
                not (is_repeat(item.nodeid) and config.getoption("no_repeats")))
    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, *others = (len(reporter.stats.get(outcome, []))
                           for outcome in ("passed", "failed", "error", "skipped"))
        reporter.write_line(f"{passed} passed, {sum(others)} failed")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with start_chromium(tmp_path_factory.mktemp("chromium")) as driver:
        yield driver


@pytest.fixture
def load_page(browser):
    """The console must stay silent. It would name any error and any attempt to load something."""
    yield lambda path: Page(browser, path).load()
    assert browser.get_log("browser") == []


@pytest.fixture
def open_page(load_page, tmp_path):
    def run(*arguments):
        result = harness.kprof("flame", "-o", tmp_path / "flame.html", *arguments)
        assert result.returncode == 0, result.stderr
        return load_page(tmp_path / "flame.html")
    return run
