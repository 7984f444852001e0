# A program of its own, since nothing may have called the library before.
add_executable(crout-first-calls first_calls.c)
target_link_libraries(crout-first-calls PRIVATE crout_static Threads::Threads m)

foreach(device cpu auto cuda)
    add_test(NAME threads.${device} COMMAND crout-first-calls ${device})
    set_tests_properties(threads.${device} PROPERTIES LABELS threads SKIP_RETURN_CODE 77)
endforeach()
