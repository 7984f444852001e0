# shellcheck shell=bash
# Compilers from conda-forge whose programs and libraries load on glibc 2.28.

OLDEST_GLIBC=2.28

# usage: use_old_toolchain FOLDER
# Installs the compilers in FOLDER unless they are there. Sets CC, CXX, LDFLAGS and `toolchain_options` for CMake.
use_old_toolchain() {
    local folder prefix python_version
    folder=$(realpath -m "$1")
    prefix=$folder/bin/x86_64-conda-linux-gnu
    if [ ! -x "$prefix-g++" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "Packages for glibc $OLDEST_GLIBC need micromamba. Install it, or use --as-built." >&2
            return 1
        fi
        python_version=$("${PYTHON:-python3}" -c 'import sysconfig; print(sysconfig.get_python_version())')
        micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
            gcc_linux-64=12 gxx_linux-64=12 "sysroot_linux-64=$OLDEST_GLIBC" zlib "python=$python_version"
    fi
    # Otherwise the compilers' own folder would be written into every binary as a search path.
    sed -i 's/:-rpath /:-rpath-link /' "$folder"/lib/gcc/*/*/specs
    # The Python module needs a newer C++ library than old systems have, so it gets a private copy.
    export LDFLAGS="-Wl,--as-needed -static-libstdc++ -Wl,--exclude-libs,libstdc++.a"
    # This machine's minizip will do, since a static library names no version of glibc. Its other headers won't.
    ln -sfn /usr/include/minizip "$folder/include/minizip"
    export CC=$prefix-gcc CXX=$prefix-g++ PYTHON=$folder/bin/python
    # shellcheck disable=SC2034 # for the script that sources this
    toolchain_options=("-DCMAKE_CUDA_HOST_COMPILER=$CXX" "-DZLIB_ROOT=$folder" "-DCROUT_MINIZIP_INCLUDE=$folder/include"
        "-DCROUT_MINIZIP_ARCHIVE=$(gcc -print-file-name=libminizip.a)")
}

# usage: require_old_glibc FILE
require_old_glibc() {
    local newest
    newest=$( (objdump --dynamic-syms "$1" | grep -oP 'GLIBC_\K[0-9.]+' && echo $OLDEST_GLIBC) | sort -V | tail -1)
    if [ "$newest" != $OLDEST_GLIBC ]; then
        echo "$1 needs glibc $newest" >&2
        return 1
    fi
}
