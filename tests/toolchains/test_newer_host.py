"""The host's tools, built with today's compilers and with Capstone 5."""

import subprocess
import sys

from copies import unpack
from harness import ROOT, make, output_of
from targets import TOOLCHAINS, clang, prefix

# These compilers come with a C library of their own, which is older than Debian's libraries need.
ON_DEBIAN = "--sysroot=/ -B/usr/lib/x86_64-linux-gnu -idirafter /usr/include/x86_64-linux-gnu"
CAPSTONE = TOOLCHAINS / "capstone-5/lib"


def test_with_gcc_16_and_capstone_5_they_pass_the_tests_that_decode_code(tmp_path):
    source = unpack(tmp_path)
    result = make("-C", source, f"CC={prefix('amd64', 'gcc-16')}gcc {ON_DEBIAN}", "CFLAGS=-O0",
                  f"LDFLAGS=-Wl,-rpath,{CAPSTONE} -L{CAPSTONE} -L/usr/lib/x86_64-linux-gnu",
                  "host", "two-files", env={"PKG_CONFIG_PATH": str(CAPSTONE / "pkgconfig")})
    assert result.returncode == 0, result.stdout
    assert "libcapstone.so.5" in output_of("readelf", "-d", source / "build/bin/kprof")
    tests = subprocess.run(
        [sys.executable, "-B", "-m", "pytest", "-c", "tests/pytest.ini", "-q",
         *(f"tests/host/test_{name}.py" for name in ("annotate", "callers", "masking", "unwind"))],
        cwd=source, stdout=subprocess.PIPE, text=True, timeout=600)
    assert tests.returncode == 0, tests.stdout


def test_clang_23_has_no_warning_for_them():
    sources = [*ROOT.glob("userland/kprof/**/*.c"), *ROOT.glob("userland/profile/**/*.c"),
               *ROOT.glob("qemu/plugin/**/*.c")]
    output_of(clang("clang-23"), "--no-default-config", *ON_DEBIAN.split(), "-fsyntax-only",
              "-Wall", "-Wextra", "-Werror", "-Wno-missing-field-initializers", "-Iinclude",
              "-D_GNU_SOURCE", *sources, cwd=ROOT)
