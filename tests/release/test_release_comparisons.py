"""The guard's comparisons see a changed figure, and let through what a release may change."""

import pytest

from release.compare import COMPARISONS
from release.stored import answers_of

ANSWERS = answers_of("1.0")["powerpc-fullest"]


def answer(comparison, words):
    return next(answer["output"].encode("latin-1") for answer in ANSWERS
                if answer["comparison"] == comparison and words in answer["command"])


@pytest.mark.parametrize("comparison, words, before, after", [
    ("report_json", "sampled", b'"recursive_calls"', b'"recursive"'),
    ("report_json", "sampled", b'"self": 105', b'"self": 105.0'),
    ("report_json", "sampled", b'"share": 0.477', b'"share": 0.478'),
    ("report_json", "sampled", b'"inlined": false', b'"inlined": 0'),
    ("report_json", "traced", b'"max_value": 40', b'"max_value": 41'),
    ("table", "sampled", b" 105 ", b" 106 "), ("table", "sampled", b"seventy", b"thirty"),
    ("table", "diff", b"220 samples", b"221 samples"),
    ("figures", "info", b"1000 Hz", b"100 Hz"), ("figures", "kgmon", b"idle 11", b"idle 12"),
    ("annotation", "sampled", b"100.00      105", b"100.00      104"),
    ("options", "report", b"--flat", b"--flatten"), ("options", "kprof  --help", b"merge", b"sum"),
    ("folded", "sampled", b"work;seventy", b"seventy"),
    ("gmon", "sampled", b"\0\0\0\x69", b"\0\0\0\x68"),
    ("callgrind", "sampled", b" 105\n", b" 104\n"),
    ("callgrind", "sampled", b"calls=15 ", b"calls=14 "),
    ("pprof", "sampled", b"seventy", b"seventh"), ("pprof", "sampled", b"samples", b"simples"),
    ("dot", "sampled", b"calls 15", b"calls 14"),
    ("chrome", "traced", b'"value":40', b'"value":41'),
    ("dmtrace", "traced", b"seventy", b"seventh")])
def test_a_changed_name_figure_or_type_is_a_break(comparison, words, before, after):
    old = answer(comparison, words)
    assert before in old
    with pytest.raises(AssertionError):
        COMPARISONS[comparison](old, old.replace(before, after))


@pytest.mark.parametrize("comparison, words, before, after", [
    ("report_json", "sampled", b'"complete"', b'"measure": "time", "complete"'),
    ("report_json", "sampled", b"have no stack", b"lack one"),
    ("report_json", "sampled", b'"id": ', b'"id": 1'),
    ("table", "crowded", b"! Lost: ", b"! Gone: 3 of "),
    ("table", "sampled", b"  seventy", b"  12 seventy"),
    ("annotation", "sampled", b"bl ", b"call "),
    ("callgrind", "sampled", b"\nsummary:", b" bytes\nsummary:"),
    ("chrome", "traced", b'"value":40', b'"value":40,"key":1')])
def test_additions_and_other_words_are_no_break(comparison, words, before, after):
    old = answer(comparison, words)
    assert before in old
    COMPARISONS[comparison](old, old.replace(before, after))
