# shellcheck shell=bash

# usage: build_wheel PYTHON BUILD FOLDER [PIP OPTION]...
# Puts in FOLDER a wheel with the library of the finished BUILD. The current folder is the repository's root.
build_wheel() {
    "$1" -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$3" "${@:4}" \
        --config-settings cmake.source-dir=bindings/python \
        --config-settings "cmake.define.CROUT_BUILD=$(realpath "$2")" .
}
