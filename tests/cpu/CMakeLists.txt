target_sources(crout-tests PRIVATE cpu_kernels.c cpu_threads.c)

# The whole suite again on the narrower kernels, and on more threads than most machines have.
set(sample --sample 100)
if(CROUT_SANITIZE)
    set(sample --small --max-size 300) # cpu_kernels.c takes suite.cpu through every instruction set anyway
endif()
foreach(set avx2 portable)
    add_test(NAME cpu.${set} COMMAND crout-tests --on cpu ${sample})
    set_tests_properties(cpu.${set} PROPERTIES ENVIRONMENT "CROUT_CPU_KERNELS=${set};OMP_NUM_THREADS=7")
endforeach()

add_executable(crout-missing-blas missing_blas.c)
target_link_libraries(crout-missing-blas PRIVATE crout)
add_test(NAME cpu.missing_blas COMMAND crout-missing-blas)
set_tests_properties(cpu.missing_blas PROPERTIES ENVIRONMENT CROUT_BLAS=libno-such-blas.so)
add_test(NAME cpu.not_a_blas COMMAND crout-missing-blas)
set_tests_properties(cpu.not_a_blas PROPERTIES ENVIRONMENT CROUT_BLAS=libm.so.6)
