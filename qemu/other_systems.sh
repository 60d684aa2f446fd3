#!/bin/sh
# packages.sh for a system without apt. Names the libraries and programs that the groups need and
# that are missing. It installs nothing. Make passes CC, its flags, and the tools of this build.
set -eu

missing=

lacks() {
    missing="$missing
    $1"
}

# A name, then the headers of which one must exist.
library() {
    name=$1
    shift
    for header in "$@"; do
        # shellcheck disable=SC2086 # each is several words
        if echo "#include <$header>" | ${KPROF_HOST_CC:-cc} -E - >/dev/null 2>&1; then
            return
        fi
    done
    lacks "$name, with its header $1"
}

program() {
    command -v "$1" >/dev/null || lacks "$1${2:+, or $2}"
}

for group in "$@"; do
    case $group in
    host)
        # shellcheck disable=SC2086
        if ! echo '#include <stdio.h>' | ${KPROF_HOST_CC:-cc} -E - >/dev/null 2>&1; then
            lacks "a C compiler, with the C library's headers; name it as CC"
            continue
        fi
        library "libdw, of elfutils" elfutils/libdwfl.h
        library "libelf, of elfutils" gelf.h
        library "libiberty, of binutils" demangle.h libiberty/demangle.h
        library "Capstone 4 or 5" capstone.h capstone/capstone.h
        library utf8proc utf8proc.h
        library "ncurses, for wide characters" curses.h
        library zlib zlib.h
        ;;
    run)
        program python3
        program xz
        for tarball in "${NEWLIB_SOURCE:-}" /usr/src/newlib/newlib-*.tar.xz ""; do
            [ ! -e "$tarball" ] || break
        done
        [ -n "$tarball" ] || lacks "newlib's source; name its tarball as NEWLIB_SOURCE"
        ;;
    amd64 | i386 | powerpc | riscv* | aarch64 | cortex-m*)
        program "${KPROF_GUEST_CC:-cc}" "another GCC for that CPU; name its prefix as CROSS"
        program "${KPROF_GUEST_QEMU:-qemu-system-x86_64}" "another QEMU; name it as QEMU"
        ;;
    clang) program "${CLANG:-clang}" ;;
    rust) program "${RUSTC:-rustc}" ;;
    coverage) command -v geninfo >/dev/null || lacks lcov ;;
    *) lacks "the tools for \`make $group\`; qemu/packages.sh lists Debian's names for them" ;;
    esac
done
[ -n "$missing" ] || exit 0

echo "kprof: these are missing. Install them, then try again:$missing" >&2
echo "To go on without this check, add PACKAGES=skip." >&2
exit 1
