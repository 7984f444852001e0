# The interface of version 0.1.0, which include/crout.h and the lists here record. They only ever grow, at a release.
# The bindings' tests check python.txt and java.txt.

add_executable(crout-released-tests program.c)
target_link_libraries(crout-released-tests PRIVATE crout::crout PkgConfig::cmocka m)
add_test(NAME released.program COMMAND crout-released-tests)

add_test(NAME released.interface COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/interface
    ${CMAKE_C_COMPILER} $<TARGET_FILE:crout-released-tests> $<TARGET_FILE:crout_lapack>)
