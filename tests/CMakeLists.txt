# One cmocka program from every file in suite/, and whatever the folders beside it add.

find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
file(GLOB suite_sources CONFIGURE_DEPENDS suite/*.c)
# These call the CUDA runtime themselves.
file(GLOB cuda_suite_sources CONFIGURE_DEPENDS suite/cuda/*.c)
list(FILTER support_sources EXCLUDE REGEX "device\\.c$")

add_executable(crout-tests ${support_sources} ${suite_sources})
target_include_directories(crout-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(crout-tests PRIVATE crout_internal PkgConfig::cmocka)
# The tests build in half the time at -O1, and only their innermost loops gain from more.
set_source_files_properties(${suite_sources} ${cuda_suite_sources} PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(support/reference.c PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=off")

if(CROUT_HAS_CUDA)
    target_sources(crout-tests PRIVATE support/device.c ${cuda_suite_sources})
    target_include_directories(crout-tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
elseif(CROUT_CUDA STREQUAL "EMULATED")
    list(FILTER cuda_suite_sources EXCLUDE REGEX "/huge\\.c$")
    target_sources(crout-tests PRIVATE support/device.c ${cuda_suite_sources})
    target_include_directories(crout-tests PRIVATE emulator)
else()
    target_sources(crout-tests PRIVATE support/no_device.c)
endif()

set(class "")
if(CROUT_CUDA STREQUAL "EMULATED")
    set(class --small)
endif()
foreach(configuration cpu cpu-shrunk cpu-streamed cuda cuda-host cuda-portable cuda-shrunk cuda-streamed)
    add_test(NAME suite.${configuration} COMMAND crout-tests --on ${configuration} ${class})
    set_tests_properties(suite.${configuration} PROPERTIES LABELS suite ENVIRONMENT CROUT_EMULATOR_DEVICES=2
        SKIP_REGULAR_EXPRESSION "\n0 passed, 0 failed")
endforeach()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
    get_filename_component(folder ${part} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
