#!/bin/bash
# Usage: tests/run.sh [--quick | --all] [PYTEST_ARGUMENT...]
# Installs the packages that are missing, builds, and runs the tests.
# --quick runs a sample of them, in about a minute.
# --all adds the slow ones: the ports, an old kernel, other projects' suites, distcheck
# and the Debian packages.
set -euo pipefail
# shellcheck source=tools/setup/setup.sh
source "$(dirname "$0")/../tools/setup/setup.sh"

groups=(user test)
if grep -qsx ID=debian /etc/os-release; then
    groups+=(browser)
fi
if [[ ${1-} == --all ]]; then
    groups+=(port slow deb)
    set -- -m '' "${@:2}"
fi
install_packages "${groups[@]}"
build_project "$build"

cd "$root"
SAMPLER_BUILD=$build exec /usr/bin/python3 -B -m pytest "$@"
