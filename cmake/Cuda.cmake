# Settles CROUT_CUDA into CROUT_HAS_CUDA, and sets how kernels are compiled.

set(CROUT_HAS_CUDA OFF)
if(CROUT_CUDA STREQUAL "AUTO")
    find_program(CROUT_NVCC nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
    if(CROUT_NVCC AND NOT CMAKE_CUDA_COMPILER)
        execute_process(COMMAND ${CROUT_NVCC} --version OUTPUT_VARIABLE nvcc_version)
        if(nvcc_version MATCHES "release (1[2-9]|[2-9][0-9])")
            set(CMAKE_CUDA_COMPILER ${CROUT_NVCC} CACHE FILEPATH "The CUDA compiler")
        endif()
    endif()
    if(CMAKE_CUDA_COMPILER)
        set(CROUT_HAS_CUDA ON)
    else()
        message(STATUS "No nvcc of version 12 or later: building for the CPU alone")
    endif()
elseif(CROUT_CUDA AND NOT CROUT_CUDA STREQUAL "EMULATED")
    set(CROUT_HAS_CUDA ON)
endif()

if(CROUT_HAS_CUDA)
    # sm_90a code runs on compute capability 9.0 alone. Other GPUs compile the PTX when they first use a kernel.
    set(CROUT_CUDA_CODE "arch=compute_90a,code=sm_90a;arch=compute_75,code=compute_75"
        CACHE STRING "A -gencode value for each target")
    set(CMAKE_CUDA_ARCHITECTURES OFF)
    set(CMAKE_CUDA_STANDARD 17)
    set(CMAKE_CUDA_RUNTIME_LIBRARY None)
    enable_language(CUDA)
    find_package(CUDAToolkit 12 REQUIRED)

    list(TRANSFORM CROUT_CUDA_CODE PREPEND -gencode= OUTPUT_VARIABLE cuda_flags)
    # Without exceptions and guarded statics, the launchers need no C++ runtime.
    list(APPEND cuda_flags -Xfatbin=-compress-all -Xcompiler=-Wall,-fno-exceptions,-fno-threadsafe-statics)
    if(CROUT_WERROR)
        list(APPEND cuda_flags -Werror=all-warnings)
    endif()
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
endif()
