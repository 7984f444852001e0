# Builds the CUDA back end for the CPU, against the headers in this folder. See README.md.

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    message(FATAL_ERROR "The emulator's context switch is written for x86-64")
endif()
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(emulator ${CMAKE_CURRENT_LIST_DIR})

# The compiler looks for "ptx/X.cuh" beside the including file first. So kernels are compiled in a mirror of links,
# in which ptx/ leads to the twins.
set(mirror ${PROJECT_BINARY_DIR}/emulated)
file(REMOVE_RECURSE ${mirror})
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/cuda/*.cu src/cuda/*.cuh)
list(FILTER kernel_files EXCLUDE REGEX "/ptx/")
foreach(file IN LISTS kernel_files)
    get_filename_component(folder ${mirror}/${file} DIRECTORY)
    file(MAKE_DIRECTORY ${folder})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${file} ${mirror}/${file} SYMBOLIC)
endforeach()
file(CREATE_LINK ${emulator}/ptx ${mirror}/cuda/kernels/ptx SYMBOLIC)
string(REPLACE ${PROJECT_SOURCE_DIR}/src/ ${mirror}/ mirrored_kernels "${kernel_sources}")

file(GLOB extra_headers CONFIGURE_DEPENDS ${emulator}/extra/*.h)
list(TRANSFORM extra_headers PREPEND -include)
set(kernel_flags -O1 -march=native -fno-strict-aliasing -fno-exceptions -Wall -Wno-unknown-pragmas
    -Wno-maybe-uninitialized -fsanitize=alignment -fno-sanitize-recover=alignment -D__CUDA_ARCH__=900
    -include${emulator}/cuda_runtime.h ${extra_headers})
set_source_files_properties(${mirrored_kernels} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "${kernel_flags}")

file(GLOB emulator_sources CONFIGURE_DEPENDS ${emulator}/runtime/*.cpp)
set_source_files_properties(${emulator_sources} PROPERTIES COMPILE_OPTIONS "-O2;-Wall;-Wextra;-fno-exceptions")

target_sources(crout_objects PRIVATE ${cuda_sources} ${mirrored_kernels} ${emulator_sources})
target_include_directories(crout_objects BEFORE PRIVATE ${emulator} ${mirror})
target_include_directories(crout_objects PRIVATE src/cuda/kernels)
list(APPEND system_libraries stdc++ ubsan)
add_compile_definitions(CROUT_EMULATED)
