#!/bin/bash
# Usage: tools/setup/fetch-sysroot.sh i386|arm64|musl|old-kernel FOLDER
# Puts the libraries that a port and its tests need into FOLDER/include and FOLDER/lib.
# For old-kernel, puts there Debian 11's kernel for arm64, as vmlinuz, and a static busybox.
# They come from this machine's Debian mirror, through an apt state of our own, so the machine
# gains no architecture, source or package, and root is not needed.
set -euo pipefail

target=$1
sysroot=$(realpath -m "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial none result/{include,lib}

# shellcheck source=/dev/null
release=$(source /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016  # apt's own variable
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    "Release: $release" "Component: main" | sed -n 1p)

private_apt() {
    apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" \
        -o Dir::State::status=/dev/null -o Dir::Etc::SourceList="$work/sources.list" \
        -o Dir::Etc::SourceParts="$work/none" -o APT::Sandbox::User="$(id -un)" "$@"
}

# unpack ARCHITECTURE RELEASE PACKAGE...
unpack() {
    local options=(-o APT::Architecture="$1" -o APT::Architectures="$1") package
    echo "deb [arch=$1] $mirror $2 main" >sources.list
    private_apt "${options[@]}" update
    private_apt "${options[@]}" download "${@:3}"
    for package in *.deb; do
        dpkg-deb --extract "$package" tree
    done
}

unpack_old_kernel() {
    unpack arm64 bullseye linux-image-5.10.0-32-cloud-arm64 busybox-static
    cp tree/boot/vmlinuz-* result/vmlinuz
    cp tree/boot/config-* result/config
    cp tree/bin/busybox result
}

unpack_libraries() {
    unpack "$target" "$release" zlib1g zlib1g-dev libunwind8 libunwind-dev liblzma5 libcmocka0 \
        libcmocka-dev libgmp10 libluajit-5.1-2 libpcre2-8-0
    find tree/usr/include -name '*.h' -exec cp {} result/include \;
    find tree -path '*/lib/*' \( -name '*.so*' -o -name '*.a' \) -exec cp -P {} result/lib \;
    ln -sf libz.so.1 result/lib/libz.so # was an absolute link
    # gcc -m32 gets this link from gcc-multilib, which conflicts with the cross compilers.
    [[ $target != i386 ]] || ln -s /usr/include/x86_64-linux-gnu/asm result/include
}

# Debian has no zlib for musl. A static one keeps glibc's libz.so out of musl's programs.
build_zlib_for_musl() {
    echo "deb-src $mirror $release main" >sources.list
    private_apt update
    private_apt source --download-only zlib >/dev/null
    mkdir zlib
    tar -xf zlib_*.orig.tar.*[z2] -C zlib --strip-components=1
    (cd zlib && CC=musl-gcc CFLAGS="-O2 -fPIC" ./configure --static && make -s libz.a) >/dev/null
    cp zlib/{zlib.h,zconf.h} result/include
    cp zlib/libz.a result/lib
}

case $target in
musl) build_zlib_for_musl ;;
old-kernel) unpack_old_kernel ;;
*) unpack_libraries ;;
esac
mkdir -p "$(dirname "$sysroot")"
mv -T result "$sysroot"
