# The library three times over, from one set of objects:
#   crout           shared
#   crout_static    static, with every name but crout_* made local
#   crout_internal  static, with those names and their headers, for the tests

find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
include(cmake/Files.cmake)
include(cmake/ProfileCode.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/api/*.c src/dispatch/*.c src/streaming/*.c src/checking/*.c
    src/algorithms/*.c src/backend/*.c src/base/*.c src/cpu/*.c)
file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS src/cuda/*.c)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS src/cuda/*.cu)
list(FILTER cuda_sources EXCLUDE REGEX "/absent\\.c$")
set(system_libraries Threads::Threads OpenMP::OpenMP_C ${file_libraries} ${CMAKE_DL_LIBS} m rt)

add_library(crout_objects OBJECT ${sources} ${file_sources})
target_include_directories(crout_objects PRIVATE include src)
target_link_libraries(crout_objects PRIVATE ${system_libraries})
set_target_properties(crout_objects PROPERTIES
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
set(objects $<TARGET_OBJECTS:crout_objects>)

# These are unrolled by hand, so -O3 would only double their build time.
file(GLOB cpu_instances src/cpu/instances/*.c)
set_source_files_properties(${cpu_instances} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

if(CROUT_HAS_CUDA)
    target_sources(crout_objects PRIVATE ${cuda_sources} ${kernel_sources})
    target_include_directories(crout_objects SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    target_compile_options(crout_objects PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${gencode_flags}>")
    set_property(SOURCE src/cuda/arch/code.c APPEND PROPERTY COMPILE_DEFINITIONS "BUILT_CODE=${built_code}")
    if(CROUT_PROFILE_CODE)
        # From sm_80 on, only the kernels that use the tensor cores or TMA have source paths of their own.
        add_profile_code(75 "\\.cu$" -gencode=arch=compute_75,code=sm_90)
        add_profile_code(80 "/(gemm|trsm|cholesky)/" -gencode=arch=compute_80,code=sm_90)
        set_property(SOURCE src/cuda/arch/code.c APPEND PROPERTY COMPILE_DEFINITIONS PROFILE_CODE_FOR=90)
    endif()
    get_target_property(cuda_runtime CUDA::cudart_static IMPORTED_LOCATION)
elseif(CROUT_CUDA STREQUAL "EMULATED")
    include(tests/emulator/Emulator.cmake)
else()
    target_sources(crout_objects PRIVATE src/cuda/absent.c)
endif()

add_library(crout SHARED ${objects})
target_link_libraries(crout PRIVATE ${cuda_runtime} ${system_libraries})
# Threads keep default contexts, whose destructor must stay loaded.
target_link_options(crout PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-z,nodelete)
set_target_properties(crout PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE C)

set(merged ${PROJECT_BINARY_DIR}/crout_merged.o)
add_custom_command(OUTPUT ${merged}
    COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${merged} ${objects} ${cuda_runtime}
    # The static variables of C++ templates are "unique" symbols, which can be made local only once they are weak.
    COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=_Z* ${merged}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=crout_* ${merged}
    DEPENDS crout_objects ${objects} COMMAND_EXPAND_LISTS VERBATIM)
add_library(crout_static STATIC ${merged})
target_link_libraries(crout_static PRIVATE ${system_libraries})
set_target_properties(crout_static PROPERTIES OUTPUT_NAME crout LINKER_LANGUAGE C)

foreach(library crout crout_static)
    target_include_directories(${library} PUBLIC
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    add_library(crout::${library} ALIAS ${library})
endforeach()

add_library(crout_internal STATIC EXCLUDE_FROM_ALL ${objects})
target_include_directories(crout_internal PUBLIC include src)
target_link_libraries(crout_internal PUBLIC ${cuda_runtime} ${system_libraries})

foreach(target IN LISTS profile_targets)
    foreach(library crout crout_static crout_internal)
        add_dependencies(${library} ${target})
    endforeach()
endforeach()
