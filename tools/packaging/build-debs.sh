#!/bin/bash
# Usage: tools/packaging/build-debs.sh [FOLDER]
# Installs the packages that are missing, and builds the Debian packages from the release tarball
# into FOLDER (build/debs by default).
set -euo pipefail
# shellcheck source=tools/setup/setup.sh
source "$(dirname "$0")/../setup/setup.sh"

output=$(realpath -m "${1:-$build/debs}")
install_packages user deb
configure_project "$build"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
make -s -C "$build" distdir distdir="$work/libsampler"
cd "$work/libsampler"
cp -r tools/packaging/debian .
version=$(./configure --version | sed -n '1s/.* //p')
cat >debian/changelog <<END
libsampler ($version) unstable; urgency=medium

  * Release $version.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END
cp COPYING debian/copyright
dpkg-buildpackage --build=binary --no-sign

mkdir -p "$output"
cp ../*.deb "$output"
echo "To install them: sudo apt-get install $output/*.deb"
