# shellcheck shell=bash
# What scripts/run and scripts/test share. Everything here writes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() {
    echo "==> $*" >&2
}

# install_packages GROUP...: installs those of scripts/packages that are missing.
install_packages() {
    local group names name missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        say "not Debian: install the equivalents of $root/scripts/packages yourself"
        return
    fi
    local installed
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')
    while read -r group names; do
        [[ " $* " == *" $group "* ]] || continue
        for name in $names; do
            [[ $'\n'$installed$'\n' == *$'\n'"installed $name"$'\n'* ]] || missing+=("$name")
        done
    done <"$root/scripts/packages"
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)); then
        as_root=(sudo)
        if ! command -v sudo >/dev/null; then
            say "as root, run: apt-get install ${missing[*]}"
            return 1
        fi
    fi
    say "installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2 </dev/null
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# configure FOLDER OPTION...: a folder that exists keeps its generator.
configure() {
    local folder=$1
    shift
    CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$folder" --log-level=WARNING "$@" >&2
}

# build FOLDER
build() {
    cmake --build "$1" --parallel "$(nproc)" >&2
}
