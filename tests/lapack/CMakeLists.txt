set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(library $<TARGET_FILE:crout_lapack>)

add_executable(crout-lapack-tests conventions.c)
target_link_libraries(crout-lapack-tests PRIVATE crout_lapack PkgConfig::cmocka Threads::Threads ${CMAKE_DL_LIBS} m)
add_test(NAME lapack.conventions COMMAND crout-lapack-tests)
set_tests_properties(lapack.conventions PROPERTIES ENVIRONMENT CROUT_LAPACK_THRESHOLD=0)

# The other tests preload the library, which sanitizers forbid.
if(CROUT_SANITIZE)
    return()
endif()

add_library(crout_mock_blas MODULE mock_blas.c)
add_executable(crout-lapack-multiply multiply.c)
target_link_libraries(crout-lapack-multiply PRIVATE crout_lapack ${CMAKE_DL_LIBS})
add_test(NAME lapack.routing
    COMMAND ${here}/routing $<TARGET_FILE:crout-lapack-multiply> $<TARGET_FILE:crout_mock_blas> ${library})

# These tests skip without their Debian packages, or without the GPU.
set(devices cpu)
if(CROUT_HAS_CUDA)
    list(APPEND devices cuda)
endif()
foreach(device IN LISTS devices)
    foreach(suite blas cblas lapack)
        add_test(NAME lapack.debian_${suite}.${device}
            COMMAND ${here}/debian ${library} /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} ${device} ${suite} s d c z)
        set_tests_properties(lapack.debian_${suite}.${device} PROPERTIES SKIP_RETURN_CODE 77)
    endforeach()
    add_test(NAME lapack.numpy.${device} COMMAND ${here}/preloaded-numpy ${library} /usr/bin/python3 ${device})
    set_tests_properties(lapack.numpy.${device} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
