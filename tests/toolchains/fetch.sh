#!/bin/sh
# Puts newer compilers from conda-forge in FOLDER, each once:  fetch.sh FOLDER
set -eu

folder=$1

fetch() {
    name=$1
    shift
    [ "$(cat "$folder/$name/fetched" 2>/dev/null)" != "$*" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "kprof: these tests need micromamba on PATH, to fetch compilers from conda-forge" >&2
        exit 1
    fi
    echo "kprof: fetching $*"
    rm -rf "${folder:?}/$name"
    micromamba create --quiet --yes --prefix "$folder/$name" --override-channels \
        --channel conda-forge "$@"
    echo "$*" > "$folder/$name/fetched"
}

for version in 14 15 16; do
    fetch "gcc-$version" "gcc_impl_linux-64=$version"
done
fetch gcc-15-aarch64 gcc_impl_linux-aarch64=15
fetch clang-23 clang=23
fetch capstone-5 libcapstone=5
