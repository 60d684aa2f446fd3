import pytest

from harness import make
from release.stored import unpacked


@pytest.fixture
def stored(tmp_path_factory):
    """Gives the folder that holds a release's files."""
    return lambda release: unpacked(release, tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The default PREFIX of today's `make install`."""
    stage = tmp_path_factory.mktemp("installed")
    result = make("install", f"DESTDIR={stage}")
    assert result.returncode == 0, result.stdout
    return stage / "usr/local"
