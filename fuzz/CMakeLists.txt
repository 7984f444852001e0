# libFuzzer targets for the parsers. A project of its own, since it needs clang; fuzz/run builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(crout_fuzz LANGUAGES C CXX)

find_package(ZLIB REQUIRED)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(sanitizers address,undefined,float-cast-overflow)
add_compile_options(-O1 -g -Wall -Wextra -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize-recover=all)
add_compile_definitions(_GNU_SOURCE CROUT_HAS_MINIZIP FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
add_link_options(-fsanitize=fuzzer,${sanitizers})
include_directories(../include ../src)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ../src/io/*.c ../src/io/*.cpp)
list(FILTER sources EXCLUDE REGEX "/destination\\.c$")
add_library(parsers STATIC harness.c ${sources} ../src/common/npy_header.c
    ../src/base/error.c ../src/base/memory.c ../src/base/progress.c)
target_link_libraries(parsers PUBLIC minizip ZLIB::ZLIB m)

foreach(parser literal market npy npz number text)
    add_executable(fuzz-${parser} ${parser}.c)
    target_link_libraries(fuzz-${parser} PRIVATE parsers)
endforeach()
