# The native parts of the wheel. pip builds them from the repository's root. With this folder as the source instead,
# they use the library of the finished build in CROUT_BUILD, and no kernel is compiled again.
cmake_minimum_required(VERSION 3.22)
set(root ${CMAKE_CURRENT_SOURCE_DIR}/../..)

if(NOT SKBUILD)
    # To Ninja, the name "crout" means the program.
    add_custom_target(crout_wheel_library)
    add_dependencies(crout_wheel_library crout)
    option(CROUT_PYTHON "Test the Python package, if Python is found" ON)
    if(CROUT_PYTHON AND CROUT_TESTS AND NOT CROUT_SANITIZE)
        find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
        if(Python_FOUND)
            add_test(NAME python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/run ${Python_EXECUTABLE} ${PROJECT_BINARY_DIR})
            set_tests_properties(python PROPERTIES TIMEOUT 2400)
        else()
            message(STATUS "No Python of version 3.10 or later with its headers: leaving out the Python tests")
        endif()
    endif()
    return()
endif()

if(NOT TARGET crout)
    project(crout_python LANGUAGES C)
    set(CROUT_BUILD "" CACHE PATH "A finished build of the library")
    add_library(crout SHARED IMPORTED)
    set_target_properties(crout PROPERTIES
        IMPORTED_LOCATION ${CROUT_BUILD}/libcrout.so.0 INTERFACE_INCLUDE_DIRECTORIES ${root}/include)
endif()

enable_language(CXX)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

file(GLOB native_sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(crout_python STABLE_ABI NB_SUPPRESS_WARNINGS ${native_sources} ../common/running_calls.c)
target_include_directories(crout_python PRIVATE ../common)
set_target_properties(crout_python PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(crout_python PRIVATE crout)
target_compile_options(crout_python PRIVATE -Wall -Wextra $<$<BOOL:${CROUT_WERROR}>:-Werror>)
set_target_properties(crout_python PROPERTIES OUTPUT_NAME _native INSTALL_RPATH $ORIGIN)

# The program is built again, linked to the shared library, so that the wheel holds the kernels once.
file(GLOB program_sources CONFIGURE_DEPENDS ${root}/cli/*.c)
add_executable(crout_wheel_program ${program_sources} ${root}/src/common/determinant_text.c)
target_include_directories(crout_wheel_program PRIVATE ${root}/src)
target_compile_definitions(crout_wheel_program PRIVATE _GNU_SOURCE)
target_link_libraries(crout_wheel_program PRIVATE crout m)
set_target_properties(crout_wheel_program PROPERTIES
    OUTPUT_NAME crout RUNTIME_OUTPUT_DIRECTORY wheel INSTALL_RPATH $ORIGIN)
add_dependencies(crout_python crout_wheel_program)

install(TARGETS crout_python crout_wheel_program DESTINATION crout COMPONENT python)
# A wheel holds no links, so the library goes in once, under its soname.
set(library ${CMAKE_CURRENT_BINARY_DIR}/wheel/libcrout.so.0)
add_custom_command(TARGET crout_python POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:crout> ${library})
install(PROGRAMS ${library} DESTINATION crout COMPONENT python)
