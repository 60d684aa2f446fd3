#!/bin/sh
# Builds newlib from Debian's newlib-source package, or from the tarball that NEWLIB_SOURCE names.
# Usage: newlib.sh FOLDER TARGET TOOL-PREFIX [CFLAGS...]; leaves FOLDER/include and FOLDER/lib.
set -eu

mkdir -p "$1"
folder=$(cd "$1" && pwd)
target=$2
cross=$3
shift 3

# Two makes may ask for the same library at once.
exec 9>"$folder/lock"
flock 9
[ ! -e "$folder/built" ] || exit 0

for tarball in /usr/src/newlib/newlib-*.tar.xz; do :; done
tarball=${NEWLIB_SOURCE:-$tarball}
if [ ! -e "$tarball" ]; then
    echo "newlib: there is no $tarball; install Debian's newlib-source," \
        "or name a tarball as NEWLIB_SOURCE" >&2
    exit 1
fi

# newlib's own makefiles cannot cope with blanks in a path, so build away from the checkout.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
log=$folder/build.log
unset MAKEFLAGS MFLAGS MAKELEVEL CFLAGS CPPFLAGS LDFLAGS DESTDIR

# Debian's compilers target Linux; newlib must not believe that. Its C is too old for the defaults
# of GCC 14 and later.
compiler="${cross}gcc -std=gnu11 -Wno-implicit-function-declaration -Wno-implicit-int \
-Wno-incompatible-pointer-types -Wno-int-conversion \
-nostdinc -isystem $("${cross}gcc" -print-file-name=include) \
-D_LIBC_LIMITS_H_ -U__linux__ -U__linux -Ulinux -U__gnu_linux__ -U__unix__ -U__unix -Uunix \
-fno-pie -fno-stack-protector $*"

build() {
    mkdir "$work/source" "$work/objects" &&
        tar -xf "$tarball" -C "$work/source" --strip-components=1 &&
        cd "$work/objects" &&
        ../source/newlib/configure --host="$target" --build="$(../source/config.guess)" \
            --prefix="$work/prefix" --disable-multilib --disable-newlib-supplied-syscalls \
            --enable-newlib-io-long-long --enable-newlib-io-c99-formats \
            --disable-dependency-tracking CC="$compiler" AR="${cross}ar" \
            RANLIB="${cross}ranlib" AS="${cross}as" READELF="${cross}readelf" \
            CFLAGS="-O2 -g -fno-omit-frame-pointer" &&
        make -j"$(nproc)" &&
        make install &&
        rm -rf "${folder:?}/include" "${folder:?}/lib" &&
        cp -R "$work/prefix/$target/include" "$work/prefix/$target/lib" "$folder" &&
        touch "$folder/built"
}

# Counts the compiler's command lines as they go by.
show_progress() {
    files=0
    while IFS= read -r line; do
        case $line in *" -c "*" lib_a-"*)
            files=$((files + 1))
            [ $((files % 200)) -ne 0 ] || echo "newlib: $target: $files of about 1000 files"
            ;;
        esac
    done
}

echo "newlib: building for $target; this happens once and takes a minute or two"
build 2>&1 | tee "$log" | show_progress
if [ ! -e "$folder/built" ]; then
    tail -n 20 "$log" >&2
    echo "newlib: the build failed; the whole log is $log" >&2
    exit 1
fi
