#!/bin/sh
# Installs the build folder given, as CMake does and as the .deb does, and uses each copy from outside the checkout.
set -eu
build=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# A program must start without CUDA, and take no library from the working folder.
expect_plain_loading() {
    if readelf --dynamic "$1" | grep -E 'NEEDED.*lib(cu|nv)|PATH.*\[([^/]|.*:[^/])'; then exit 1; fi
}

use() {
    prefix=$1
    expect_plain_loading "$prefix/bin/valence"
    expect_plain_loading "$(find "$prefix" -name libvalence.so)"
    "$prefix/bin/valence" run "$prefix/share/valence/configs/bracket.cfg" --backend cpu --output results
    test -s "$prefix/share/man/man1/valence.1"
    bash -c ". '$prefix/share/bash-completion/completions/valence'; COMP_WORDS=(valence val) COMP_CWORD=1; _valence;
             test \$COMPREPLY = validate"

    cmake -S "$prefix/share/valence/examples" -B "$prefix/example" -DCMAKE_PREFIX_PATH="$prefix"
    cmake --build "$prefix/example"
    "$prefix/example/palpate" 4 500 | grep '0.50 s: a dent of *[1-9]'

    PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name valence.pc)")
    export PKG_CONFIG_PATH
    # shellcheck disable=SC2046 # one word for each flag
    cc "$prefix/share/valence/examples/palpate.c" $(pkg-config --cflags --libs valence) -lm -o palpate
    LD_LIBRARY_PATH=$(pkg-config --variable=libdir valence) ./palpate 4 1
}

expect_plain_loading "$build/valence"
expect_plain_loading "$build/libvalence.so"
cmake --install "$build" --prefix "$folder/installed" >/dev/null
use "$folder/installed"
if command -v dpkg-shlibdeps >/dev/null; then
    cpack --config "$build/CPackConfig.cmake" -B package
    dpkg-deb --field package/*.deb Depends | grep libmetis
    dpkg-deb --extract package/*.deb unpacked
    use "$folder/unpacked/usr"
fi
