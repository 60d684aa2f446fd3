"""Stores what a release gives: record.py RELEASE TREE [answers], with TREE a build of it.

With `answers` the stored files stay, and only the commands are run again.
"""

import json
import lzma
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dump_spec import dump_in_log
from harness import output_of
from release.stored import RELEASES, ask, port_command, unpacked

RAM = "(long)&data_start, (long)&end - (long)&data_start"


def save_memory(scene):
    """The arena's fourth word is its length."""
    return [f"dump binary memory {scene}.arena (char*)&arena (char*)&arena+((int*)&arena)[3]",
            rf'eval "monitor pmemsave %lu %lu \"{scene}.ram\"", {RAM}',
            f'eval "monitor dump-guest-memory {scene}.core %lu %lu", {RAM}']


def record_port(command, scenes, work, folder):
    """Takes the memory images just before the kernel prints each dump."""
    with subprocess.Popen([*command, "QEMU_FLAGS=-S -gdb unix:gdb,server=on,wait=off"],
                          cwd=work) as make:
        while not (work / "gdb").exists():
            assert make.poll() is None
            time.sleep(0.1)
        stops = [line for scene in scenes if scene != "covered"
                 for line in ("continue", *save_memory(scene))]
        script = ["set print frame-info short-location", "target remote gdb",
                  "break *print_profile", *stops, "delete", "detach"]
        (work / "script").write_text("\n".join(script))
        output_of("gdb-multiarch", "-nx", "-batch", "-x", "script", "kernel.elf", cwd=work)
    assert make.returncode == 0
    dumps = re.findall(rb"(?:@k1:.*\n)*@k1\..*", (work / "console.log").read_bytes())
    for scene, text in zip(scenes, dumps, strict=True):
        (work / f"{scene}.kprof").write_bytes(dump_in_log(text))
    folder.mkdir(parents=True)
    # A kernel with counters holds the path of its build, and its dump needs no names.
    kept = [".log", ".kprof", *([".elf", ".arena", ".ram", ".core"] if stops else [])]
    for path in work.iterdir():
        if path.suffix in kept:
            shutil.copyfile(path, folder / path.name)


def record_files(release, tree, ports, scratch):
    for name, scenes in ports.items():
        (scratch / name).mkdir()
        record_port(port_command(release, name, tree), scenes, scratch / name,
                    scratch / "stored" / name)
    output_of("tar", "--create", "--use-compress-program=xz -9e", "--sort=name", "--owner=0",
              "--group=0", "--numeric-owner", "--mtime=@0", "-f",
              RELEASES[release] / "stored.tar.xz", "-C", scratch / "stored", *sorted(ports))


def record_tree(release, tree, scratch):
    output_of("make", "-s", "install", f"DESTDIR={scratch / 'installed'}", cwd=tree)
    (RELEASES[release] / "installed.txt").write_text("".join(sorted(
        f"{path.relative_to(scratch / 'installed/usr/local')}\n"
        for path in (scratch / "installed").rglob("*") if path.is_file())))
    (RELEASES[release] / "make-help.txt").write_text(output_of("make", "-s", "help", cwd=tree))


def record_answers(release, tree, questions, scratch):
    answers = {}
    for folder in questions:
        for comparison, command in questions[folder]:
            result = ask(command, unpacked(release, scratch) / folder,
                         tempfile.mkdtemp(dir=scratch), tree)
            output = {"page": result.stdout.partition(b"<")[0], "status": b""}.get(comparison,
                                                                                   result.stdout)
            answers.setdefault(folder, []).append(
                {"command": command, "comparison": comparison, "status": result.returncode,
                 "output": output.decode("latin-1")})
    (RELEASES[release] / "answers.json.xz").write_bytes(
        lzma.compress(json.dumps(answers, indent=1).encode(), preset=9 | lzma.PRESET_EXTREME))


def main(release, tree, only=None):
    plan = runpy.run_path(RELEASES[release] / "questions.py")
    with tempfile.TemporaryDirectory() as scratch:
        if only != "answers":
            record_files(release, Path(tree).resolve(), plan["PORTS"], Path(scratch))
            record_tree(release, Path(tree).resolve(), Path(scratch))
        record_answers(release, Path(tree).resolve(), plan["QUESTIONS"], Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
