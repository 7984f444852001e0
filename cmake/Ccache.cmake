# Compiles through ccache if it is found, unless a launcher was chosen. CCACHE_DISABLE=1 in the environment turns it off.

find_program(CROUT_CCACHE ccache)
if(CROUT_CCACHE AND PROJECT_IS_TOP_LEVEL)
    foreach(language C CXX CUDA)
        if(NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER AND NOT DEFINED ENV{CMAKE_${language}_COMPILER_LAUNCHER})
            set(CMAKE_${language}_COMPILER_LAUNCHER ${CROUT_CCACHE})
        endif()
    endforeach()
endif()

# By default ccache compares the output of nvcc -E, which is that of the first GPU target alone. It would return a stale
# object after a change to code that only the host or another target sees. Its depend mode compares the sources instead,
# and the namespace keeps out the entries that were made without that mode.
if(NOT DEFINED CMAKE_CUDA_COMPILER_LAUNCHER)
    set(CMAKE_CUDA_COMPILER_LAUNCHER $ENV{CMAKE_CUDA_COMPILER_LAUNCHER})
endif()
if(CMAKE_CUDA_COMPILER_LAUNCHER MATCHES "(^|/)ccache$")
    list(PREPEND CMAKE_CUDA_COMPILER_LAUNCHER env CCACHE_DEPEND=1 CCACHE_NAMESPACE=crout-kernels)
endif()
