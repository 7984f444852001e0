# shellcheck shell=bash
# Functions that the scripts share. Sourcing this file moves to the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
# shellcheck disable=SC2034 # for the scripts that source this
build=${CROUT_BUILD:-build}
# nproc would print OMP_NUM_THREADS in place of the number of processors.
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS nproc)}

is_installed() {
    [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# Installs the missing ones of the Debian packages that the given files list, one a line.
install_packages() {
    local wanted package missing=() as_root=()
    mapfile -t wanted < <(grep --no-filename -vE '^(#|$)' "$@" | sort -u)
    if ! command -v apt-get >/dev/null; then
        echo "This isn't Debian or Ubuntu. If the build fails, install your system's forms of: ${wanted[*]}"
        return
    fi
    for package in "${wanted[@]}"; do
        is_installed "$package" || missing+=("$package")
    done
    [ "${#missing[@]}" -gt 0 ] || return 0
    if [ "$(id -u)" != 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq || echo "Some package lists could not be updated; trying those at hand."
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# usage: configure FOLDER [CMAKE OPTION]...
configure() {
    local folder=$1 generator=()
    shift
    if [ ! -e "$folder/CMakeCache.txt" ] && command -v ninja >/dev/null; then
        generator=(-G Ninja)
    fi
    cmake -S . -B "$folder" "${generator[@]}" "$@"
}

# usage: cached FOLDER VARIABLE
# Prints the value that a configured build has for a CMake variable.
cached() {
    sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"
}

# usage: compile FOLDER [--target NAME...]
compile() {
    cmake --build "$@" --parallel "$jobs"
}

# usage: run_tests FOLDER [CTEST OPTION]...
run_tests() {
    ctest --output-on-failure --no-tests=error --test-dir "$@"
}
