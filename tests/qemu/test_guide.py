"""The guides show only code that is built and run."""

import re

import pytest

from harness import ROOT


@pytest.mark.parametrize("page", ["porting", "measures", "streaming", "rtos"])
def test_each_listing_is_from_the_file_that_it_names(page):
    guide = (ROOT / f"docs/{page}.md").read_text()
    listings = re.findall(r"`((?:qemu|tests)/\S+)`:\n\n```\w*\n(.*?)```", guide, re.S)
    assert len(listings) == guide.count("```") // 2 > 0
    for path, listing in listings:
        lines = iter(line.strip() for line in (ROOT / path).read_text().splitlines())
        assert all(line.strip() in lines for line in listing.splitlines()
                   if line.strip() != "..."), path
