# Profile code: a second copy of the kernels, compiled as for an older architecture, which a GPU runs under a profile.

# Compiles the kernel sources that match `pattern` with the remaining arguments as flags, and adds them to `objects`.
# They become one object that shows only its list of kernels, so that its names can't clash with the first copy's.
function(add_profile_code capability pattern)
    set(name crout_sm${capability})
    set(list_name profile_kernels_sm${capability})
    set(chosen ${kernel_sources})
    list(FILTER chosen INCLUDE REGEX "/src/cuda.*${pattern}")
    add_library(${name} OBJECT ${chosen})
    target_include_directories(${name} PRIVATE include src)
    target_compile_definitions(${name} PRIVATE PROFILE_KERNELS=${list_name})
    target_compile_options(${name} PRIVATE ${ARGN})
    set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)

    set(merged ${PROJECT_BINARY_DIR}/${name}.o)
    add_custom_command(OUTPUT ${merged}
        COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${merged} $<TARGET_OBJECTS:${name}>
        COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=_Z* --weaken-symbol=${list_name} ${merged}
        COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=${list_name} ${merged}
        DEPENDS ${name} $<TARGET_OBJECTS:${name}> COMMAND_EXPAND_LISTS VERBATIM)
    # One target makes the object, or each library's makefile would run the command at the same time.
    add_custom_target(${name}_merged DEPENDS ${merged})
    set(profile_targets ${profile_targets} ${name}_merged PARENT_SCOPE)
    set(objects ${objects} ${merged} PARENT_SCOPE)
endfunction()
