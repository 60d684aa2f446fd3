"""What each release left behind, and the running of its commands and ports."""

import json
import lzma
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from harness import ROOT, make_environment, output_of

RELEASES = {path.name: path for path in sorted(Path(__file__).resolve().parent.glob("[0-9]*"))}
assert RELEASES


def answers_of(release):
    """By folder: what the release's tools gave for each command."""
    return json.loads(lzma.decompress((RELEASES[release] / "answers.json.xz").read_bytes()))


@cache
def unpacked(release, base):
    """The release's files, in a folder under base. Tests only read them."""
    folder = base / f"release-{release}"
    folder.mkdir()
    output_of("tar", "-xmf", RELEASES[release] / "stored.tar.xz", "--no-same-owner", "-C", folder)
    shutil.copytree(ROOT / "tests/fixtures", folder / "fixtures")
    return folder


def ask(command, folder, scratch, tree=ROOT):
    """Runs a shell command with that tree's tools. The command writes only under $T."""
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], cwd=folder, capture_output=True, timeout=120,
        stdin=subprocess.DEVNULL,
        env={"PATH": f"{tree / 'build/bin'}:{os.environ['PATH']}", "T": str(scratch),
             "HERE": str(folder)})


def port_command(release, name, tree=ROOT):
    """Builds the port CPU-KIND against that tree's two files, and runs it."""
    cpu, _, kind = name.rpartition("-")
    return ["make", "-s", "-f", RELEASES[release] / "ports/Makefile", f"CPU={cpu}", f"PORT={kind}",
            f"TWO_FILES={tree / 'build/dist'}"]


def run_port(release, name, folder):
    result = subprocess.run(port_command(release, name), cwd=folder, env=make_environment(),
                            text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            timeout=900)
    assert result.returncode == 0, result.stdout
