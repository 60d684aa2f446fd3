"""The arenas of each release's kprof.c, read from memory images by today's tools."""

import pytest

from harness import KGMON, KPROF, output_of
from release import compare, formats
from release.stored import RELEASES, answers_of

PORTS = [(release, folder) for release in RELEASES
         for folder, answers in answers_of(release).items()
         if any(".arena" in answer["command"] for answer in answers)]


@pytest.mark.parametrize("form", ["arena", "ram", "core"])
@pytest.mark.parametrize("release, port", PORTS)
def test_a_memory_image_equals_the_dump_that_its_kernel_made(stored, tmp_path, release, port, form):
    folder = stored(release) / port
    dumps = sorted(folder.glob("*.kprof"))
    assert dumps
    for dump in dumps:
        image = dump.with_suffix(f".{form}")
        output_of(KGMON, "-M", image, "-N", folder / "kernel.elf", "-P", cwd=tmp_path)
        assert formats.dump((tmp_path / "kprof.out").read_bytes()) == formats.dump(
            dump.read_bytes()), image
        compare.report_json(*(output_of(KPROF, "report", "--json", file) for file in (dump, image)))
