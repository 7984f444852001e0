# find_package(crout) gives crout::crout, which is shared.
# find_package(crout COMPONENTS static) also gives crout::crout_static, which needs zlib, OpenMP and the language C.

include(${CMAKE_CURRENT_LIST_DIR}/crout-targets.cmake)

if("static" IN_LIST crout_FIND_COMPONENTS)
    include(CMakeFindDependencyMacro)
    find_dependency(Threads)
    find_dependency(OpenMP COMPONENTS C)
    find_dependency(ZLIB)
    include(${CMAKE_CURRENT_LIST_DIR}/crout_static-targets.cmake)
    set(crout_static_FOUND TRUE)
endif()

foreach(crout_component IN LISTS crout_FIND_COMPONENTS)
    if(crout_FIND_REQUIRED_${crout_component} AND NOT crout_${crout_component}_FOUND)
        set(crout_FOUND FALSE)
        set(crout_NOT_FOUND_MESSAGE "crout has no component '${crout_component}'")
    endif()
endforeach()
