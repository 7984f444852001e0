# Calls of cuBLAS and cuSOLVER beside crout's. Running it needs a GPU.
if(NOT CROUT_HAS_CUDA OR NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cusolver)
    return()
endif()
add_executable(example_porting porting.c)
target_link_libraries(example_porting PRIVATE crout::crout CUDA::cublas CUDA::cusolver CUDA::cudart m)
set_target_properties(example_porting PROPERTIES OUTPUT_NAME porting RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME example.porting COMMAND example_porting)
set_tests_properties(example.porting PROPERTIES SKIP_RETURN_CODE 77)
