# Sets file_sources and file_libraries: the code that reads and writes matrix files, and what it links to.
# Also gives each library the bundle: one object with the adapters to other libraries and static copies of what they
# call there, so that users of crout need none of those libraries.

enable_language(CXX)
find_package(ZLIB REQUIRED)
file(GLOB_RECURSE file_sources CONFIGURE_DEPENDS src/io/*.c src/common/npy_header.c)
list(FILTER file_sources EXCLUDE REGEX "/io/zip\\.c$")
set(file_libraries ZLIB::ZLIB)

execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
    OUTPUT_VARIABLE bundled_archives OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT IS_ABSOLUTE "${bundled_archives}")
    message(FATAL_ERROR "crout needs libstdc++.a of GCC 11 or later; Fedora and its kin have it in libstdc++-static")
endif()

add_library(crout_adapters OBJECT src/io/numbers/decimal.cpp)
target_include_directories(crout_adapters PRIVATE include src)
target_compile_options(crout_adapters PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-Wall;-Wextra;-Wshadow;$<$<BOOL:${CROUT_WERROR}>:-Werror>>")
set_target_properties(crout_adapters PROPERTIES CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
set(adapter_functions crout_scan_decimal crout_print_decimal)

option(CROUT_NPZ "Read NumPy's .npz archives, if minizip's static library is found" ON)
find_library(CROUT_MINIZIP_ARCHIVE libminizip.a)
find_path(CROUT_MINIZIP_INCLUDE minizip/unzip.h)
if(CROUT_NPZ AND CROUT_MINIZIP_ARCHIVE AND CROUT_MINIZIP_INCLUDE)
    set(CROUT_HAS_MINIZIP ON)
    target_sources(crout_adapters PRIVATE src/io/zip.c)
    target_include_directories(crout_adapters SYSTEM PRIVATE ${CROUT_MINIZIP_INCLUDE})
    target_link_libraries(crout_adapters PRIVATE ZLIB::ZLIB)
    list(APPEND adapter_functions crout_zip_open crout_zip_close crout_zip_move crout_zip_start crout_zip_read)
    list(APPEND bundled_archives ${CROUT_MINIZIP_ARCHIVE})
    set_source_files_properties(src/io/npz.c PROPERTIES COMPILE_DEFINITIONS CROUT_HAS_MINIZIP)
elseif(CROUT_NPZ)
    message(STATUS "No static minizip (libminizip-dev on Debian): leaving out the reader of .npz archives")
endif()

set(bundle ${PROJECT_BINARY_DIR}/crout_bundle.o)
list(TRANSFORM adapter_functions PREPEND --undefined=)
add_custom_command(OUTPUT ${bundle}
    COMMAND ${CMAKE_LINKER} -r --force-group-allocation --gc-sections ${adapter_functions} -o ${bundle}
        $<TARGET_OBJECTS:crout_adapters> ${bundled_archives}
    # The copies become local, so that they can't clash with a program's own. "Unique" symbols must be made weak first.
    COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=_Z* ${bundle}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=crout_* --strip-unneeded ${bundle}
    DEPENDS crout_adapters $<TARGET_OBJECTS:crout_adapters> COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(crout_bundle DEPENDS ${bundle})

function(add_bundle_to_libraries)
    foreach(library crout crout_static crout_internal)
        target_sources(${library} PRIVATE ${PROJECT_BINARY_DIR}/crout_bundle.o)
        add_dependencies(${library} crout_bundle)
    endforeach()
endfunction()
# The libraries are defined after this file is read.
cmake_language(DEFER CALL add_bundle_to_libraries)
