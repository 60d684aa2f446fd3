"""export --format gcda, on dumps of a host program, judged by GCC's own tools."""

import json
import os
import re
import shutil
import subprocess

import pytest

from dump_spec import make_dump
from gcov_tools import read_counters, top_values
from harness import GUEST, ROOT, kprof, output_of

SYSTEM = [(1, 62, 8, 0, 1, 0, 0), (3, 0, 0, 0x1000, 0x100, 0, b"kernel", b"")]
EMPTY_GCDA = [0x67636461, int.from_bytes(b"B22*", "big"), 1, 2, 0]


class Program:
    def __init__(self, folder, source, feature, *flags, cross=""):
        self.folder, self.feature, self.cross = folder, feature, cross
        folder.mkdir(exist_ok=True)
        (folder / "core.c").write_text("".join(
            f'#include "{path}"\n' for path in sorted(ROOT.glob("kern/**/*.c"))))
        self.compile("core.c", f"-DKPROF_WITH_{feature}=1", "-ffreestanding")
        self.rebuild(source, *flags)

    def compile(self, source, *flags):
        output_of(f"{self.cross}gcc", "-c", *flags, source, cwd=self.folder)

    def rebuild(self, source, *flags):
        self.compile(source, *flags, "-fprofile-info-section=gcov_info", "-o", "counted.o")
        output_of(f"{self.cross}gcc", f"-I{ROOT / 'include'}", "-no-pie", "-o", "program",
                  ROOT / "tests/host/dumping_program.c", "core.o", "counted.o", "-lgcov",
                  cwd=self.folder)

    def dump(self, n):
        path = self.folder / f"{len(list(self.folder.glob('*.out')))}.out"
        path.write_bytes(subprocess.check_output([self.folder / "program", str(n)]))
        return path

    def run_with_libgcov(self, source, flags, *arguments):
        """Returns the file that GCC's own runtime writes, and merges from run to run."""
        self.compile(source, *flags, "-o", "counted.o")
        (self.folder / "main.c").write_text(
            "long kbench_extra(long), atol(const char *);\n"
            "int main(int c, char **v) { kbench_extra(atol(v[1])); }")
        output_of(f"{self.cross}gcc", "main.c", "counted.o", "-lgcov", "-no-pie", "-o", "theirs",
                  cwd=self.folder)
        for n in arguments:
            output_of(self.folder / "theirs", n)
        return self.folder / "counted.gcda"

    def gcda(self, out):
        return out / self.folder.relative_to("/") / "counted.gcda"


@pytest.fixture
def cross():
    """The prefix of GCC's tools. tests/toolchains gives newer ones."""
    return ""


@pytest.fixture
def covered(tmp_path, cross):
    return Program(tmp_path / "build", GUEST / "covered.c", "COVERAGE", "--coverage", cross=cross)


def export(out, *dumps, status=0):
    result = kprof("export", "--format", "gcda", "-o", out, *dumps)
    assert result.returncode == status, result.stderr
    return result.stderr


def made_up(folder, path, words=EMPTY_GCDA):
    (folder / "made.out").write_bytes(
        make_dump(*SYSTEM, (17, 0, 0, len(path), 0, path), (18, 0, 0, *words)))
    return folder / "made.out"


def test_runs_merge_directly_and_through_a_merged_dump(covered, tmp_path, cross):
    dumps = [covered.dump(n) for n in (30, 0, 300)]
    assert kprof("merge", "-o", tmp_path / "merged.out", *dumps[:2]).returncode == 0
    export(tmp_path / "direct", *dumps)
    export(tmp_path / "merged", tmp_path / "merged.out", dumps[2])
    gcda = covered.gcda(tmp_path / "direct")
    assert gcda.read_bytes() == covered.gcda(tmp_path / "merged").read_bytes()
    [file] = json.loads(output_of(f"{cross}gcov", "--json-format", "--stdout", gcda))["files"]
    assert {function["name"]: function["execution_count"] for function in file["functions"]} == {
        "kbench_extra": 3, "third": 110, "never": 0}
    assert "runs=3" in output_of(f"{cross}gcov-dump", gcda)


def test_value_profiles_equal_those_of_libgcov_merged_by_libgcov(tmp_path, cross):
    flags = ["-O2", "-fprofile-generate"]
    ours = Program(tmp_path / "build", GUEST / "valued.c", "VALUES", *flags, cross=cross)
    export(tmp_path / "out", ours.dump(100), ours.dump(300))
    theirs = ours.run_with_libgcov(GUEST / "valued.c", flags, 100, 300)

    def comparable(gcda):
        functions = read_counters(gcda, cross)
        for function in functions:
            for kind in {"topn", "indirect_call"} & set(function):
                total, values = top_values(function[kind])
                # Beyond 32 values, only the total and the commonest are defined.
                function[kind] = abs(total), values if len(values) < 32 else values[3]
            if "ior" in function:
                function["ior"][0] %= 256
        return functions, re.findall(r".{14}OBJECT_SUMMARY.*", output_of(f"{cross}gcov-dump", gcda))
    assert comparable(ours.gcda(tmp_path / "out")) == comparable(theirs)


def test_another_build_is_refused_by_name_and_nothing_is_written(covered, tmp_path):
    old = covered.dump(3)
    shutil.copy(covered.folder / "counted.gcno", tmp_path)
    covered.rebuild(GUEST / "calls.c", "--coverage", f"-I{ROOT / 'include'}")
    for dumps, cause in (([old], ".gcno file is from another build"),
                         ([old, covered.dump(3)], "different builds")):
        complaint = export(tmp_path / "out", *dumps, status=1)
        assert "counted.gcda" in complaint and cause in complaint
        assert not (tmp_path / "out").exists()
    covered.gcda(tmp_path / "out").parent.mkdir(parents=True)
    shutil.copy(tmp_path / "counted.gcno", covered.gcda(tmp_path / "out").parent)
    export(tmp_path / "out", old)


@pytest.mark.parametrize("version", [b"B13*", b"B71*", b"C01*", b"408*"])
def test_an_unknown_version_is_refused_by_name(tmp_path, version):
    words = [EMPTY_GCDA[0], int.from_bytes(version, "big"), *EMPTY_GCDA[2:]]
    assert f"x.gcda: it has gcov version '{version.decode()}'" in export(
        tmp_path / "out", made_up(tmp_path, b"/x.gcda", words), status=1)


@pytest.mark.parametrize("recorded, written", [
    (b"/../../x.gcda", "^/^/x.gcda"), (b"a/../../.bashrc", "a/^/^/.bashrc.gcda"), (b"..", "^.gcda"),
    (b"/", ".gcda"), (b"//./a b/%s\xc3\xa9.gcda", "a b/%s\xe9.gcda"), (b"...gcda", "^.gcda")])
def test_a_recorded_path_stays_inside_the_folder(tmp_path, recorded, written):
    out = tmp_path / "deep" / "er" / "out"
    export(out, made_up(tmp_path, recorded))
    assert [path for path in (tmp_path / "deep").rglob("*") if path.is_file()] == [out / written]


@pytest.mark.parametrize("link", ["a", "a/x.gcda"])
def test_a_link_inside_the_folder_is_not_followed(tmp_path, link):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "out" / link).parent.mkdir(parents=True)
    (tmp_path / "out" / link).symlink_to(tmp_path / "elsewhere")
    assert "symbolic link" in export(tmp_path / "out", made_up(tmp_path, b"/a/x.gcda"), status=1)
    assert not list((tmp_path / "elsewhere").iterdir())


def test_a_file_with_a_piece_missing_is_left_out_and_said_to_be(tmp_path):
    (tmp_path / "gap.out").write_bytes(make_dump(
        *SYSTEM, (17, 0, 0, 6, 0, b"a.gcda"), (18, 0, 0, *EMPTY_GCDA[:4]), (18, 0, 9, 0),
        (17, 1, 0, 6, 0, b"b.gcda"), (18, 1, 0, *EMPTY_GCDA), (18, 2, 0, *EMPTY_GCDA)))
    complaint = export(tmp_path / "out", tmp_path / "gap.out", status=3)
    assert "a.gcda: it is cut short" in complaint and "its name is missing" in complaint
    assert os.listdir(tmp_path / "out") == ["b.gcda"]


def test_a_dump_without_coverage_says_how_to_get_it(tmp_path):
    (tmp_path / "plain.out").write_bytes(make_dump(*SYSTEM))
    assert "PROFILE=coverage" in export(tmp_path / "out", tmp_path / "plain.out", status=1)
