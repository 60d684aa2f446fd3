"""tests/layers.py, on a small project with one fault planted at a time."""

import subprocess
import sys

import pytest

from harness import ROOT, output_of

SOUND = {
    "tool/LAYERS": "# Lowest first.\n\n../shared  a library\nlow  the base\nhigh  more\n.  main\n",
    "shared/shared.h": "int shared(void);",
    "shared/shared.c": "int shared(void) { return 1; }",
    "tool/low/low.h": '#include "../../shared/shared.h"\nint low(void);',
    "tool/low/low.c": '#include "low.h"\nint low(void) { return shared(); }',
    "tool/high/high.h": "int high(void);",
    "tool/high/high.c": '#include "../low/low.h"\nint level; int high(void) { return low(); }',
    "tool/main.c": '#include "high/high.h"\nint main(void) { return high(); }',
}


def check(folder, planted, builds=("build/host",)):
    """The status and the lines of complaint."""
    files = {**SOUND, **planted}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")
    for name in files:
        if name.endswith(".c") and "unbuilt" not in name:
            target = folder / builds[-1] / f"{name}.o"
            target.parent.mkdir(parents=True, exist_ok=True)
            output_of("gcc", "-c", name, "-o", target, cwd=folder)
    result = subprocess.run([sys.executable, "-B", ROOT / "tests/layers.py", *builds], cwd=folder,
                            capture_output=True, text=True, timeout=60)
    return result.returncode, result.stderr.splitlines()


def test_a_project_that_only_looks_down_passes(tmp_path):
    assert check(tmp_path, {}) == (0, [])


@pytest.mark.parametrize("name, text, complaint", [
    ("tool/low/bad.h", '#include "../high/high.h"',
     "tool/low/bad.h includes tool/high/high.h, but tool/LAYERS puts `high` above `low`"),
    ("tool/low/bad.c", "int high(void); int bad(void) { return high(); }",
     "tool/low/bad.c uses high of tool/high/high.c, but tool/LAYERS puts `high` above `low`"),
    ("tool/low/deeper/bad.c", "extern int level; int *bad = &level;", "uses level of tool/high/"),
    ("tool/low/bad.c", "__attribute__((weak)) int high(void); int bad(void) { return high(); }",
     "uses high of tool/high/"),
    ("tool/high/bad.c", "int main(void); int bad(void) { return main(); }", "`.` above `high`"),
    ("shared/bad.h", '#include "../tool/low/low.h"', "`low` above `../shared`"),
    ("tool/low/bad.h", '#include "../../other/other.h"', "other/other.h, which is in no layer"),
    ("tool/stray/bad.c", "int bad;", "tool/stray/bad.c is in no layer of tool/LAYERS"),
    ("tool/low/unbuilt.c", "int bad;", "tool/low/unbuilt.c has no object"),
    ("tool/LAYERS", SOUND["tool/LAYERS"] + "gone  nothing", "no source file matches gone"),
    ("shared/LAYERS", "shared.c  but not its header", "shared/shared.h is in no layer of shared/"),
], ids=["include", "function", "variable", "weak symbol", "top folder", "from outside",
        "to outside", "undeclared", "unbuilt", "stale line", "second tree"])
def test_a_planted_fault_is_named(tmp_path, name, text, complaint):
    status, [line] = check(tmp_path, {name: text})
    assert status == 1 and complaint in line


def test_a_circle_of_symbols_within_a_layer_fails_in_any_build(tmp_path):
    planted = {f"tool/low/{user}.c": f"void {used}(void); void {user}(void) {{ {used}(); }}"
               for user, used in ("ab", "bc", "ca")}
    status, [line] = check(tmp_path, planted, builds=("build/first", "build/second"))
    assert status == 1 and line.startswith("a circle of symbols")
    for user, used in ("ab", "bc", "ca"):
        assert f"tool/low/{user}.c uses {used} of tool/low/{used}.c" in line


def test_a_circle_of_includes_within_a_layer_fails(tmp_path):
    status, [line] = check(tmp_path, {"tool/low/a.h": '#include "b.h"',
                                      "tool/low/b.h": '#include "a.h"'})
    assert status == 1 and line.startswith("a circle of includes")
