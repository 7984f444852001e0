if(NOT TARGET crout-mpi)
    return()
endif()

# cases.py finds this beside the program.
add_library(crout_mock_gpus MODULE mock_gpus.c)
target_link_libraries(crout_mock_gpus PRIVATE crout_lapack)

foreach(ranks 1 2 4)
    add_test(NAME mpi.ranks_${ranks} COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/cases.py
        ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:crout-mpi> ${ranks} cpu)
    set_tests_properties(mpi.ranks_${ranks} PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS ${ranks})
endforeach()
