"""The commands of each release, run again on the files that it stored."""

import tempfile

import pytest

from release.compare import COMPARISONS
from release.stored import RELEASES, answers_of, ask

ANSWERS = {release: answers_of(release) for release in RELEASES}


@pytest.mark.parametrize("release, folder", [(release, folder) for release in RELEASES
                                             for folder in ANSWERS[release]])
def test_each_command_gives_all_that_it_gave(stored, tmp_path, release, folder):
    breaks = []
    for answer in ANSWERS[release][folder]:
        result = ask(answer["command"], stored(release) / folder, tempfile.mkdtemp(dir=tmp_path))
        try:
            assert result.returncode == answer["status"], result.stderr
            assert result.stderr or not result.returncode, "it does not say why"
            COMPARISONS[answer["comparison"]](answer["output"].encode("latin-1"), result.stdout)
        except Exception as error:  # a reader may fail in any way on a changed format
            breaks.append(f"{answer['command']}\n    {error!r:.1000}")
    assert not breaks, "\n".join([f"in {stored(release) / folder}:", *breaks])
