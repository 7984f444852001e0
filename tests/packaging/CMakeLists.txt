# Tests of what users of the built and the installed library rely on. Instrumented builds are not for users.
if(CROUT_SANITIZE OR CROUT_CUDA STREQUAL "EMULATED")
    return()
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(header_check -I${PROJECT_SOURCE_DIR}/include ${here}/header.cpp -c)

add_test(NAME packaging.symbols COMMAND ${here}/symbols ${PROJECT_BINARY_DIR})
add_test(NAME packaging.install COMMAND ${here}/install ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
set_tests_properties(packaging.install PROPERTIES ENVIRONMENT "CC=${CMAKE_C_COMPILER};CMAKE=${CMAKE_COMMAND}")

find_program(CROUT_CXX NAMES c++ g++ clang++)
if(CROUT_CXX)
    add_test(NAME packaging.header_as_cxx
        COMMAND ${CROUT_CXX} -std=c++11 -Wall -Wextra -Wpedantic -Werror ${header_check} -o header_cxx.o)
endif()
if(CROUT_HAS_CUDA)
    add_test(NAME packaging.header_under_nvcc
        COMMAND ${CMAKE_CUDA_COMPILER} -x cu -Werror=all-warnings -Wno-deprecated-gpu-targets ${header_check} -o header_cu.o)
endif()
