# Each NAME.c must print what is in NAME.txt.

file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS examples)
    get_filename_component(name ${source} NAME_WE)
    add_executable(example_${name} ${source})
    target_link_libraries(example_${name} PRIVATE crout::crout m)
    set_target_properties(example_${name} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME example.${name} COMMAND bash -o pipefail -c [["$0" | diff "$1" -]]
        $<TARGET_FILE:example_${name}> ${CMAKE_CURRENT_SOURCE_DIR}/${name}.txt WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

add_subdirectory(porting)
