# The JUnit 5 tests, against the finished jar.

find_file(CROUT_JUNIT junit-platform-console.jar PATHS /usr/share/java
    DOC "JUnit 5's console launcher, with the rest of JUnit in it or beside it")
if(NOT CROUT_JUNIT)
    message(STATUS "No JUnit 5: leaving out the Java tests")
    return()
endif()
cmake_path(GET CROUT_JUNIT PARENT_PATH junit_folder)
file(GLOB junit_parts ${junit_folder}/junit-jupiter-[aep]*[a-z].jar ${junit_folder}/junit-platform-[celr]*[a-z].jar
    ${junit_folder}/opentest4j*[a-z].jar ${junit_folder}/apiguardian-api.jar ${junit_folder}/picocli.jar)
list(JOIN junit_parts : junit_parts)
set(class_path ${jar}:${CROUT_JUNIT}:${junit_parts})

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS src/test/java/*.java)
add_custom_command(OUTPUT tests.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf tests
    # Debian's jars name others that may be missing, which isn't ours to warn of.
    COMMAND ${compile} -Xlint:-path -cp ${class_path} -d tests ${test_sources}
    COMMAND ${CMAKE_COMMAND} -E touch tests.stamp
    DEPENDS crout_jar ${sources} ${test_sources} COMMENT "Compiling the Java tests" COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(crout_java_tests ALL DEPENDS tests.stamp)

add_test(NAME java COMMAND sh -c [[exec "$@" ${CI_RESULTS:+--reports-dir "$CI_RESULTS"}]] sh
    ${Java_JAVA_EXECUTABLE} -Xcheck:jni -Dcrout.root=${PROJECT_SOURCE_DIR} -cp ${here}/tests:${class_path}
    org.junit.platform.console.ConsoleLauncher --scan-class-path ${here}/tests --include-engine junit-jupiter
    --fail-if-no-tests --disable-banner --disable-ansi-colors --details summary)
set_tests_properties(java PROPERTIES FAIL_REGULAR_EXPRESSION "WARNING in native method|Calling other JNI functions")
