add_executable(crout-cli-tests main.c cases.c)
target_link_libraries(crout-cli-tests PRIVATE PkgConfig::cmocka)
target_compile_definitions(crout-cli-tests PRIVATE
    PROGRAM_FOLDER="$<TARGET_FILE_DIR:crout_cli>" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_dependencies(crout-cli-tests crout_cli)
add_test(NAME cli COMMAND crout-cli-tests)
