#!/bin/sh
# Makes sure that the Debian packages of the named groups are installed.
# PACKAGES=install (the default) installs what is missing, check only lists it, skip does nothing.
set -eu

native=$(dpkg --print-architecture 2>/dev/null || true)

compiler_for() {
    if [ "$1" = "$native" ]; then echo gcc; else echo "gcc-$2-linux-gnu"; fi
}

packages_of() {
    case $1 in
    host)
        echo gcc libc6-dev libdw-dev libelf-dev libiberty-dev libcapstone-dev libutf8proc-dev \
            libncurses-dev zlib1g-dev
        ;;
    run) echo python3 newlib-source xz-utils ;;
    amd64) echo "$(compiler_for amd64 x86-64)" qemu-system-x86 ;;
    i386) echo "$(compiler_for i386 i686)" qemu-system-x86 ;;
    powerpc) echo gcc-powerpc-linux-gnu qemu-system-ppc ;;
    riscv*) echo gcc-riscv64-linux-gnu qemu-system-misc ;;
    aarch64) echo "$(compiler_for arm64 aarch64)" qemu-system-arm ;;
    cortex-m*) echo gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm ;;
    clang) echo clang ;;
    test)
        echo g++ libcmocka-dev python3-pytest python3-pytest-xdist chromium chromium-driver \
            python3-selenium fonts-dejavu-core golang-go graphviz libdevel-nytprof-perl valgrind \
            dmtracedump clang lld libclang-rt-dev gdb-multiarch git spin llvm tmux \
            picolibc-arm-none-eabi
        ;;
    coverage) echo lcov libjson-xs-perl ;;
    bench)
        echo time uftrace valgrind qemu-user libc6-dev-i386-cross libc6-dev-powerpc-cross llvm
        ;;
    lint) echo clang-format clang-tidy libcmocka-dev flake8 mypy shellcheck mandoc eslint node-typescript ;;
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

wanted=$(for group in "$@"; do packages_of "$group"; done)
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
command -v apt-get >/dev/null || give_up "this system has no apt-get"
can_be_root || give_up "installing them needs root"
echo "kprof: installing them"
as_root apt-get -qq update || echo "kprof: using the package lists as they are" >&2
# shellcheck disable=SC2086
as_root apt-get -q -y -o DPkg::Lock::Timeout=120 install --no-install-recommends $missing ||
    give_up "apt-get failed"
