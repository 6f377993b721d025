# shellcheck shell=bash
# Sourced by the scripts that set a machine up. Sets $root and $build.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
if [[ -f $root/config.status ]]; then
    build=$root # configure refuses a second build of a tree that was configured in place
else
    build=$(realpath -m "${SAMPLER_BUILD:-$root/build}")
fi

# missing_packages GROUP...
# Prints the packages of those groups in packages.txt that nothing installed provides.
missing_packages() {
    local installed group packages package
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides} \n' |
        sed -n 's/^installed//p' | tr ',\n' '  ')
    while read -r group packages; do
        [[ " $* " == *" $group "* ]] || continue
        for package in $packages; do
            [[ $installed == *" $package "* ]] || echo "$package"
        done
    done <"$root/tools/setup/packages.txt" | sort -u
}

# install_packages GROUP...
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu: install the likes of tools/setup/packages.txt yourself."
        return
    fi
    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    mapfile -t missing < <(missing_packages "$@")
    if ((${#missing[@]} == 0)); then
        echo "Every package needed is installed."
        return
    fi
    echo "Installing the missing packages: ${missing[*]}"
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    # One unreachable source must not stop us: the installation says if something is lacking.
    "${apt[@]}" update || true
    if ! "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null; then
        echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
        return 1
    fi
    rm -f "$build/Makefile" # so that configure finds them
}

# configure_project FOLDER [CONFIGURE_ARGUMENT...]
# A folder that is configured already keeps its settings.
configure_project() (
    cd "$root" || exit
    [[ -x configure ]] || autoreconf --install 2> >(grep -v ': installing ' >&2) >/dev/null || exit
    mkdir -p "$1" && cd "$1" || exit
    if [[ ! -f config.status ]]; then
        "$(realpath --relative-to=. "$root")/configure" --quiet "${@:2}"
    elif [[ ! -f Makefile ]]; then
        ./config.status --quiet --recheck && ./config.status --quiet
    fi
)

# build_project FOLDER [CONFIGURE_ARGUMENT...]
build_project() {
    echo "Building in $1"
    configure_project "$@" && make -s -j"$(nproc)" -C "$1"
}
