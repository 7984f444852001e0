# crout.jar, with the native library inside, and beside it crout-javadoc.jar and crout.pom.
option(CROUT_JAVA "Build the Java package, if a JDK is found" ${PROJECT_IS_TOP_LEVEL})
if(NOT CROUT_JAVA OR SKBUILD OR CROUT_SANITIZE)
    return()
endif()
find_package(Java 11 QUIET COMPONENTS Development)
if(Java_FOUND)
    file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
    cmake_path(GET javac PARENT_PATH jdk_programs)
    find_path(CROUT_JNI_INCLUDE jni.h HINTS ${jdk_programs}/../include ENV JAVA_HOME PATH_SUFFIXES include)
endif()
if(NOT CROUT_JNI_INCLUDE)
    message(STATUS "No JDK of version 11 or later: leaving out the Java package")
    return()
endif()

set(here ${CMAKE_CURRENT_BINARY_DIR})
set(jar ${PROJECT_BINARY_DIR}/crout.jar)
set(javadoc_jar ${PROJECT_BINARY_DIR}/crout-javadoc.jar)
set(compile ${Java_JAVAC_EXECUTABLE} --release 11 -encoding UTF-8 -Xlint:all $<$<BOOL:${CROUT_WERROR}>:-Werror>)
string(REPLACE x86_64 amd64 platform ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/main/java/*.java)
configure_file(pom.xml.in ${PROJECT_BINARY_DIR}/crout.pom @ONLY)

add_custom_command(OUTPUT ${here}/include/crout_Native.h
    COMMAND ${CMAKE_COMMAND} -E rm -rf classes include
    COMMAND ${compile} -d classes -h include ${sources}
    DEPENDS ${sources} COMMENT "Compiling the Java classes" COMMAND_EXPAND_LISTS VERBATIM)

add_library(crout_jni MODULE native/call.c native/operations.c native/stack.c ../common/running_calls.c
    ${here}/include/crout_Native.h)
target_include_directories(crout_jni SYSTEM PRIVATE ${here}/include ${CROUT_JNI_INCLUDE} ${CROUT_JNI_INCLUDE}/linux)
target_include_directories(crout_jni PRIVATE ../common)
target_link_libraries(crout_jni PRIVATE crout_static Threads::Threads)
# Ending threads run this library's destructors, so it must stay loaded.
target_link_options(crout_jni PRIVATE LINKER:-z,nodelete LINKER:-z,defs LINKER:--exclude-libs,ALL)
set_target_properties(crout_jni PROPERTIES C_VISIBILITY_PRESET hidden SKIP_BUILD_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY ${here}/resources/crout/native/${platform})

set(maven_folder resources/META-INF/maven/crout/crout)
add_custom_command(OUTPUT ${jar}
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_BINARY_DIR}/crout.pom ${maven_folder}/pom.xml
    COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jar} --module-version ${PROJECT_VERSION} -C classes . -C resources .
    DEPENDS crout_jni ${here}/include/crout_Native.h ${PROJECT_BINARY_DIR}/crout.pom VERBATIM)
add_custom_target(crout_jar ALL DEPENDS ${jar})

# A sentence on each method says what its arguments are, so tags for them aren't asked for.
add_custom_command(OUTPUT ${javadoc_jar}
    COMMAND ${Java_JAVADOC_EXECUTABLE} -quiet -Xdoclint:all,-missing -d javadoc ${sources}
    COMMAND ${Java_JAR_EXECUTABLE} --create --file ${javadoc_jar} -C javadoc .
    DEPENDS ${sources} VERBATIM)
add_custom_target(crout_javadoc DEPENDS ${javadoc_jar})

install(FILES ${jar} DESTINATION ${CMAKE_INSTALL_DATADIR}/java COMPONENT java)

if(CROUT_TESTS)
    include(Tests.cmake)
endif()
