# Chooses the GPUs that the kernels are compiled for, as a list of nvcc's -gencode values.

# The driver compiles this PTX for any GPU that crout supports, when a kernel is first used.
set(portable_ptx arch=compute_75,code=compute_75)
# Hopper's wgmma and setmaxnreg need sm_90a, whose code runs on compute capability 9.0 alone.
set(hopper_code arch=compute_90a,code=sm_90a)

# Sets `result` to the compute capabilities of this machine's usable GPUs, such as 86;90. It is empty if there are none,
# or if nvidia-smi can't tell for one of them.
function(crout_gpu_capabilities result)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
        RESULT_VARIABLE failed OUTPUT_VARIABLE lines ERROR_QUIET TIMEOUT 60)
    set(usable "")
    if(NOT failed AND lines MATCHES "^[0-9. \r\n]*$")
        string(REPLACE "." "" lines "${lines}")
        string(REGEX MATCHALL "[0-9]+" capabilities "${lines}")
        foreach(capability IN LISTS capabilities)
            if(capability GREATER_EQUAL 75)
                list(APPEND usable ${capability})
            endif()
        endforeach()
    endif()
    list(SORT usable COMPARE NATURAL)
    set(${result} "${usable}" PARENT_SCOPE)
endfunction()

# Sets `result` to the targets that `choice` stands for: "native", "all", or a list of -gencode values.
function(crout_gpu_targets result choice nvcc nvcc_version)
    # nvcc 12.0 lacks st.async, which the kernels for Hopper use.
    if(nvcc_version VERSION_LESS 12.1)
        set(hopper_code ${portable_ptx})
    endif()
    set(capabilities "")
    if(choice STREQUAL "native")
        crout_gpu_capabilities(capabilities)
    endif()

    set(targets "")
    if(capabilities)
        execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
        foreach(capability IN LISTS capabilities)
            if(capability EQUAL 90)
                list(APPEND targets ${hopper_code})
            elseif(known MATCHES "sm_${capability}(\n|$)")
                list(APPEND targets arch=compute_${capability},code=sm_${capability})
            else()
                list(APPEND targets ${portable_ptx})
            endif()
        endforeach()
    elseif(choice STREQUAL "native" OR choice STREQUAL "all")
        set(targets ${hopper_code} ${portable_ptx})
    else()
        set(targets ${choice})
    endif()
    list(REMOVE_DUPLICATES targets)
    set(${result} "${targets}" PARENT_SCOPE)
endfunction()
