#!/bin/sh
# Makes sure that what the named groups need is installed.
# PACKAGES=install (the default) installs missing Debian packages, check only lists them, and skip
# does nothing. On a system without apt, other_systems.sh names what is missing.
set -eu

native=$(dpkg --print-architecture 2>/dev/null || true)

# The user's own compiler or QEMU, given as CROSS or QEMU, needs no package.
compiler() {
    [ -n "${KPROF_OWN_CROSS:-}" ] || echo "$@"
}

emulator() {
    [ -n "${KPROF_OWN_QEMU:-}" ] || echo "qemu-system-$1"
}

linux_compiler() {
    for driver in gcc ${KPROF_NEEDS_CXX:+g++}; do
        if [ "$1" = "$native" ]; then compiler "$driver"; else compiler "$driver-$2-linux-gnu"; fi
    done
}

packages_of() {
    case $1 in
    host)
        echo gcc libc6-dev libdw-dev libelf-dev libiberty-dev libcapstone-dev libutf8proc-dev \
            libncurses-dev zlib1g-dev pkgconf
        ;;
    run)
        echo python3 xz-utils
        [ -n "${NEWLIB_SOURCE:-}" ] || echo newlib-source
        ;;
    amd64) linux_compiler amd64 x86-64 && emulator x86 ;;
    i386) linux_compiler i386 i686 && emulator x86 ;;
    powerpc) linux_compiler powerpc powerpc && emulator ppc ;;
    riscv*) linux_compiler riscv64 riscv64 && emulator misc ;;
    aarch64) linux_compiler arm64 aarch64 && emulator arm ;;
    cortex-m*) compiler gcc-arm-none-eabi libnewlib-arm-none-eabi && emulator arm ;;
    clang) echo clang ;;
    rust) echo rustc rust-src ;;
    test)
        echo g++ libcmocka-dev python3-pytest python3-pytest-xdist chromium chromium-driver \
            python3-selenium fonts-dejavu-core golang-go graphviz libdevel-nytprof-perl valgrind \
            dmtracedump clang lld libclang-rt-dev gdb-multiarch git spin llvm tmux \
            picolibc-arm-none-eabi cmake musl-tools busybox patch ccache
        ;;
    coverage) echo lcov libjson-xs-perl ;;
    bench)
        echo time uftrace valgrind qemu-user libc6-dev-i386-cross libc6-dev-powerpc-cross llvm \
            ccache
        ;;
    lint)
        echo clang-format clang-tidy libcmocka-dev flake8 mypy shellcheck mandoc eslint \
            node-typescript rustfmt rust-clippy
        ;;
    *)
        echo "packages.sh: no group named $1" >&2
        exit 2
        ;;
    esac
}

give_up() {
    echo "kprof: $1. Install them, then try again:" >&2
    echo "    apt-get install --no-install-recommends$missing" >&2
    echo "If you have the same tools from elsewhere, add PACKAGES=skip." >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        DEBIAN_FRONTEND=noninteractive "$@"
    else
        sudo env DEBIAN_FRONTEND=noninteractive "$@"
    fi
}

can_be_root() {
    [ "$(id -u)" -eq 0 ] && return
    command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; }; }
}

[ "${PACKAGES:-install}" != skip ] || exit 0
command -v apt-get >/dev/null || exec "$(dirname "$0")/other_systems.sh" "$@"

wanted=$(for group in "$@"; do packages_of "$group"; done)
[ -n "$wanted" ] || exit 0
# shellcheck disable=SC2086 # one argument for each package
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' $wanted 2>/dev/null || true)
missing=
for package in $wanted; do
    if ! echo "$installed" | grep -qxF "installed $package"; then
        case "$missing " in *" $package "*) ;; *) missing="$missing $package" ;; esac
    fi
done
[ -n "$missing" ] || exit 0

echo "kprof: these Debian packages are missing:$missing"
[ "${PACKAGES:-install}" = install ] || give_up "PACKAGES=$PACKAGES forbids installing them"
can_be_root || give_up "installing them needs root"
echo "kprof: installing them"
as_root apt-get -qq update || echo "kprof: using the package lists as they are" >&2
# shellcheck disable=SC2086
as_root apt-get -q -y -o DPkg::Lock::Timeout=120 install --no-install-recommends $missing ||
    give_up "apt-get failed"
