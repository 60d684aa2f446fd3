"""Release 1.0 took any unique beginning of an option's name. Newer options must not spoil one."""

import pytest

from harness import kprof

OPTIONS = ["by", "dump", "fail-above", "flat", "format", "help", "image", "inline", "json",
           "output", "search", "tick", "top", "use", "version"]


@pytest.mark.parametrize("name", OPTIONS)
def test_each_abbreviation_means_what_it_did(tmp_path, name):
    def answers(option):
        results = (kprof(verb, f"--{option}", "1", "absent", cwd=tmp_path)
                   for verb in ("report", "export"))
        return [(result.returncode, result.stdout, result.stderr) for result in results]

    whole = answers(name)
    for short in (name[:length] for length in range(1, len(name))):
        if sum(other.startswith(short) for other in OPTIONS) == 1:
            assert answers(short) == whole, short
