"""libgmon, built from the installed sources as 1.0's guide says."""

import pytest

from harness import CROSS, ROOT, output_of
from release.stored import RELEASES

NO_FLOATS = {"amd64": "-mgeneral-regs-only", "i386": "-mgeneral-regs-only",
             "powerpc": "-msoft-float"}
# Those of the reference kernel's newlib.
CPU_FLAGS = {"powerpc": ["-mcpu=e500mc", "-mlong-double-64"]}


def test_a_program_linked_with_it_gives_gprof_its_calls_and_time(installed, guest, arch, tmp_path):
    guest("true")  # builds newlib
    sources, gcc = installed / "share/kprof/libgmon", CROSS[arch] + "gcc"
    hooks = [sources / name for name in (f"arch/{arch}/hooks.c", "kern/arc_table.c",
                                         "userland/libgmon/count_call.c")]
    rest = [*({*sources.glob("userland/libgmon/*.c")} - {*hooks}),
            sources / "userland/profile/gmon_encode.c", sources / "userland/profile/output.c"]
    for files, flags in ((hooks, [NO_FLOATS[arch]]), (rest, [])):
        output_of(gcc, "-O2", "-fno-pie", "-fno-stack-protector", "-nostdinc", "-D_LIBC_LIMITS_H_",
                  "-isystem", ROOT / "build" / arch / "newlib/include", "-isystem",
                  output_of(gcc, "-print-file-name=include").strip(), f"-I{sources / 'include'}",
                  *CPU_FLAGS.get(arch, []), *flags, "-c", *files, cwd=tmp_path)
    # As objects they come before the tree's own libgmon.a, of which the map must name no member.
    objects = ",".join(map(str, tmp_path.glob("*.o")))
    run = guest("program", USER_SRC=RELEASES["1.0"] / "ports/program.c",
                USER_CFLAGS=f"-pg -Wl,{objects},-Map={tmp_path / 'map'}")
    assert "libgmon.a(" not in (tmp_path / "map").read_text()
    report = run.gprof("gmon.out", "bin/program")
    assert report.callers["leaf"] == {"seventy": 700, "thirty": 300}
    assert report.percent["seventy"] == pytest.approx(70, abs=5)
