"""The manual shows only code that is built and run, and names only what exists."""

import re

import pytest

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LISTED = [page for page in PAGES if "```" in page.read_text() and page.stem != "tutorial"]
API = (ROOT / "docs/api.md").read_text()
HEADERS = {path.stem: re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
           for path in ROOT.glob("include/kprof/*.h")}


@pytest.mark.parametrize("page", LISTED, ids=lambda page: page.stem)
def test_each_listing_is_from_the_file_that_it_names(page):
    guide = page.read_text()
    listings = re.findall(r"`((?:qemu|tests)/\S+)`:\n\n```\w*\n(.*?)```", guide, re.S)
    assert len(listings) == guide.count("```") // 2 > 0
    for path, listing in listings:
        lines = iter(line.strip() for line in (ROOT / path).read_text().splitlines())
        assert all(line.strip() in lines for line in listing.splitlines()
                   if line.strip() != "..."), path


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def test_every_link_and_path_leads_somewhere_and_every_page_is_linked():
    linked = {PAGES[0]}
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors_of(target)), (page, anchor)
            linked.add(target)
        for path in re.findall(r"`((?:qemu|tests|kern|userland)/[a-z\d_./+-]+)`", page.read_text()):
            assert (ROOT / path).exists(), (page, path)
    assert linked >= {*PAGES}


def test_the_reference_has_every_call_field_and_macro():
    calls = {name for header, text in HEADERS.items() if "freertos" not in header
             for name in re.findall(r"\b(kprof_\w+|\w*profclock|addupc_\w+|kmupetext)\(", text)
             if not re.search(r"_fn$|_do_|kprof_check_|kprof_empty_function", name)}
    config = HEADERS["kprof"].split("struct kprof_config {")[1].split("};")[0]
    fields = re.findall(r"\w+(?=[,;]|\)\()", re.sub(r"\)\(.*\);", ")(", config))
    macros = {name.removeprefix("KPROF_WITH_")
              for name in re.findall(r"#ifndef (KPROF_\w+)\n(?!#define \1\n|#include)",
                                     HEADERS["features"] + HEADERS["process"])}
    assert len(calls) > 60 and len(fields) > 50 and len(macros) > 25
    assert {*calls, *fields, *macros} - {*re.findall(r"`(\w+)`", API)} == set()
    modes = re.findall(r"^\| `(KPROF_\w+)` \| (\d+) \|", API, re.M)
    assert len(modes) == 7
    assert all(f"#define {name} {int(value):#x}u" in HEADERS["format"] for name, value in modes)


def test_the_manual_names_no_call_or_macro_that_does_not_exist():
    known = {name for folder in ("include", "kern", "arch", "userland", "qemu")
             for path in (ROOT / folder).rglob("*.*") if path.suffix != ".pyc"
             for name in re.findall(r"\w+", path.read_text())}
    named = {name for page in PAGES
             for name in re.findall(r"\b(?:kprof|KPROF)_\w*[^\W_]\b", page.read_text())}
    assert named - known == set()


def test_each_message_in_troubleshooting_is_one_that_is_printed():
    source = "".join(re.sub(r'"\s*"', "", path.read_text()) for folder in ("include", "userland")
                     for path in (ROOT / folder).rglob("*.[ch]"))
    messages = re.findall(r"^\| `(.*?)` \|", (ROOT / "docs/troubleshooting.md").read_text(), re.M)
    assert len(messages) > 10 and [text for text in messages if text not in source] == []
