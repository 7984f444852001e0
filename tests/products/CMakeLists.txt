# Tests of each product kernel, which call into the CUDA back end.

if(CROUT_HAS_CUDA OR CROUT_CUDA STREQUAL "EMULATED")
    target_sources(crout-tests PRIVATE direct.c int8_product.c product_guard.c product_kernels.c product_plans.c
        product_triangles.c)
endif()
