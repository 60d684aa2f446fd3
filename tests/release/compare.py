"""Whether today's output keeps all that a release's said. It may say more, in other words."""

import json
import re

from release import formats

FIGURE = r"(?<![\w.])\d[\w.]*(?<!\.)"
UNORDERED = {"functions", "rows", "callers", "callees", "threads"}


def same_json(old, new, path=""):
    if isinstance(old, dict):
        assert isinstance(new, dict), path
        assert old.keys() <= new.keys(), (path, old.keys() - new.keys())
        for name in old:
            same_json(old[name], new[name], f"{path}.{name}")
    elif path == ".notes":
        assert isinstance(new, list) and all(isinstance(note, str) for note in new)
        assert new or not old, "the notes are gone"
    elif isinstance(old, list):
        assert isinstance(new, list) and len(old) == len(new), (path, old, new)
        if path.rpartition(".")[2] in UNORDERED:
            # Only rows of equal weight may change places.
            assert [row.get("self") for row in old] == [row.get("self") for row in new], path
            old, new = (sorted(rows, key=lambda row: [str(row.get(name))
                                                      for name in ("name", "id", "run")])
                        for rows in (old, new))
        for before, after in zip(old, new):
            name = before.get("name", "") if isinstance(before, dict) else ""
            same_json(before, after, f"{path}[{name}]")
    elif isinstance(old, float):
        assert type(new) in (int, float) and abs(new - old) < 1e-6, (path, old, new)
    else:
        assert (type(old), old) == (type(new), new), (path, old, new)


def with_references(data):
    """A function's id means only what it refers to."""
    report = json.loads(data)
    functions = report.get("functions", [])
    meaning = {row["id"]: f"{row.get('image')} {row.get('address')}" for row in functions}
    assert len(meaning) == len(functions), "two functions share an id"
    for row in functions:
        for holder in (row, *row["callers"], *row["callees"]):
            assert type(holder["id"]) is int
            holder["id"] = meaning.get(holder["id"])
    return report


def report_json(old, new):
    same_json(with_references(old), with_references(new))


def holds_in_order(words, wanted):
    words = iter(words)
    return all(word in words for word in wanted)


def lines_of(data):
    """Without the notes, and the confidence that a legend names."""
    return [line.replace("95%", "") for line in data.decode().splitlines()
            if not line.startswith("!")]


def figures(old, new):
    """The figures of each line are together on some line."""
    lines = [re.findall(FIGURE, line) for line in lines_of(new)]
    for line in lines_of(old):
        assert any(holds_in_order(words, re.findall(FIGURE, line)) for words in [[], *lines]), line


def table(old, new):
    """Besides, each indented row keeps its figures and names. It may gain columns."""
    figures(old, new)
    rows = sorted((line.split() for line in lines_of(new)), key=len)
    for line in lines_of(old):
        if line.startswith(" ") and re.search(FIGURE, line):
            found = [row for row in rows if holds_in_order(row, line.split())]
            assert found, line
            rows.remove(found[0])


def annotation(old, new):
    """The rows that have counts, up to the text of the instruction, which may get better."""
    heading = re.search(rb"(?m)^ .*calls( +runs)?(?=  )", old)
    table(b"\n".join(re.sub(rb"(?<=[0-9a-f]:)  .*", b"", line) for line in old.splitlines()
                     if line[:len(heading[0]) if heading else None].strip()), new)


def options(old, new):
    """Each option, and each verb or format that heads a line."""
    for word in re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*|(?<=^  )[a-z]+(?=  )", old.decode(), re.M):
        assert re.search(rf"(?<![\w-]){word}(?![\w-])", new.decode()), word


def page(old, new):
    """The old output is the names that the page must hold; a browser judges it elsewhere."""
    names, _, html = new.decode().partition("<")
    assert set(names.split()) == set(old.decode().split()) and "</html>" in html
    for name in names.split():
        assert f'"{name}"' in html, name


def exact(old, new):
    assert old == new, (old, new)


def status(old, new):
    """Only the exit status matters."""


def by_content(read):
    def compare(old, new):
        before, after = read(old), read(new)
        for part, value in before.items():
            assert value == after.get(part), (part, value, after.get(part))
    return compare


COMPARISONS = {
    **{it.__name__: it for it in (report_json, figures, table, annotation, options, page, exact,
                                  status)},
    **{name: by_content(getattr(formats, name))
       for name in ("folded", "gmon", "callgrind", "pprof", "dot", "chrome", "dmtrace")}}
