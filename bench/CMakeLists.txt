add_custom_target(crout_bench_commit
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/Commit.cmake
    BYPRODUCTS ${CMAKE_CURRENT_BINARY_DIR}/commit.h VERBATIM)

add_executable(crout-bench case.c check.c lapack.c list.c main.c measure.c operands.c ours.c probe.c)
add_dependencies(crout-bench crout_bench_commit)
target_include_directories(crout-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(crout-bench PRIVATE crout OpenMP::OpenMP_C ${CMAKE_DL_LIBS} m)
set_target_properties(crout-bench PROPERTIES LINKER_LANGUAGE C)

if(CROUT_HAS_CUDA AND TARGET CUDA::cublas AND TARGET CUDA::cusolver)
    target_sources(crout-bench PRIVATE gpu.c gpu_kernels.cu vendor.c vendor_definite.c vendor_qr.c)
    target_link_libraries(crout-bench PRIVATE CUDA::cudart_static CUDA::cublas CUDA::cusolver)
    # The checks' exact sums need each product rounded on its own.
    target_compile_options(crout-bench PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;${gencode_flags}>")
else()
    target_sources(crout-bench PRIVATE no_gpu.c)
endif()
target_compile_options(crout-bench PRIVATE $<$<COMPILE_LANGUAGE:C>:-ffp-contract=off>)
# A new operation must not compile until it has every trait, and a case in every switch.
target_compile_options(crout-bench PRIVATE
    "$<$<COMPILE_LANGUAGE:C>:-Werror=switch;-Werror=switch-enum;-Werror=missing-field-initializers>")

add_test(NAME bench COMMAND crout-bench --seconds 0 cpu-add-transposed,c64,33x20,1 cpu-mul,f32,40x30x20,1
    cpu-mul-graded,f32,50,1 cpu-trsm,c128,40x3,1 cpu-lu-rowmajor,f64,50x30,1 cpu-lu-zero,f64,20,1 cpu-det,c64,9,50
    cpu-lu-solve,f64,40x2,1 cpu-solve,f32,5x1,100 cpu-inv,f64,4,1000 cpu-cholesky,c128,70,2
    cpu-solve-spd,f32,9x2,30 cpu-inv-spd-rowmajor,c64,40,1 cpu-gram,c128,30,1 cpu-qr,c64,50x30,2
    cpu-qr-rowmajor,f64,20x40,1 cpu-lstsq,c128,90x20,1 cpu-lstsq,f32,9x4,30)
