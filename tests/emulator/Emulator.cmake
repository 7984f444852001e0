# Builds the CUDA back end for the CPU, against the headers in this folder. See README.md.

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    message(FATAL_ERROR "The emulator's context switch is written for x86-64")
endif()
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(emulator ${CMAKE_CURRENT_LIST_DIR})

file(GLOB extra_headers CONFIGURE_DEPENDS ${emulator}/extra/*.h)
list(TRANSFORM extra_headers PREPEND -include)
set(kernel_flags -O1 -march=native -fno-strict-aliasing -fno-exceptions -Wall -Wno-unknown-pragmas
    -Wno-maybe-uninitialized -fsanitize=alignment -fno-sanitize-recover=alignment -D__CUDA_ARCH__=900
    -include${emulator}/cuda_runtime.h ${extra_headers})
set_source_files_properties(${kernel_sources} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "${kernel_flags}")
# The batch kernels have the most instances and the least arithmetic, so compiling them costs more than running them.
set(batch_kernels ${kernel_sources})
list(FILTER batch_kernels INCLUDE REGEX "/src/cuda/batched/")
set_property(SOURCE ${batch_kernels} APPEND PROPERTY COMPILE_OPTIONS -Og)

file(GLOB emulator_sources CONFIGURE_DEPENDS ${emulator}/runtime/*.cpp)
set_source_files_properties(${emulator_sources} PROPERTIES COMPILE_OPTIONS "-O2;-Wall;-Wextra;-fno-exceptions")

target_sources(crout_objects PRIVATE ${cuda_sources} ${kernel_sources} ${emulator_sources})
# This folder comes first, so that "cuda/ptx/X.cuh" and "cuda/arch/compiled.cuh" lead to their plain C++ twins.
target_include_directories(crout_objects BEFORE PRIVATE ${emulator})
# Outside ptx/, only the products and Cholesky's tiles have source paths for older GPUs.
# Every emulated device can run any code.
foreach(capability 75 80)
    add_profile_code(${capability} "/(gemm|cholesky)/" -DCOMPILED_CAPABILITIES=SM${capability}_CAPABILITIES)
    target_include_directories(crout_sm${capability} BEFORE PRIVATE ${emulator})
endforeach()
set_property(SOURCE src/cuda/arch/code.c APPEND PROPERTY COMPILE_DEFINITIONS PROFILE_CODE_FOR=-1
    "BUILT_CODE={MACHINE_CODE,90,ARCH_SM90A},{MACHINE_CODE,100,ARCH_SM90},{MACHINE_CODE,80,ARCH_SM80},{MACHINE_CODE,75,ARCH_SM75},{PTX_CODE,90,ARCH_SM90}")
list(APPEND system_libraries stdc++ ubsan)
add_compile_definitions(CROUT_EMULATED)
