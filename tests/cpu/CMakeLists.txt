target_sources(crout-tests PRIVATE cpu_kernels.c cpu_progress.c cpu_quota.c cpu_threads.c)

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

add_executable(crout-fresh-process fresh_process.c)
target_link_libraries(crout-fresh-process PRIVATE crout_internal)
set(settings CROUT_BLAS OMP_NUM_THREADS OPENBLAS_NUM_THREADS GOTO_NUM_THREADS)
list(TRANSFORM settings APPEND =unset:)
foreach(scene workers_started_in_odd_mode listener_sets_odd_mode program_started_blas_in_odd_mode blas_loaded_in_odd_mode
        quota_holds_threads chosen_threads_pass_quota quota_spares_the_programs_blas limited_address_space)
    add_test(NAME cpu.${scene} COMMAND crout-fresh-process ${scene})
    set_tests_properties(cpu.${scene} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION "${settings}")
endforeach()
set_property(TEST cpu.chosen_threads_pass_quota APPEND PROPERTY ENVIRONMENT_MODIFICATION OMP_NUM_THREADS=set:2)
