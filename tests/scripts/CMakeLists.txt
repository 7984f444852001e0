# Tests of the project's scripts and CMake modules, on scratch trees and mock programs. They don't use the library, so
# the instrumented builds leave them out.
if(CROUT_SANITIZE OR CROUT_CUDA STREQUAL "EMULATED")
    return()
endif()

file(GLOB script_tests CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS script_tests)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name ${file})
    add_test(NAME scripts.${name} COMMAND env python3 -B -m unittest test_${name}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    # A file's tests need the same tools, so they all skip or none does.
    set_tests_properties(scripts.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()

add_test(NAME bench.resume COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bench-resume $<TARGET_FILE:crout-bench>)
