# Sets file_sources and file_libraries: the code that reads and writes matrix files, and what it links to.

find_package(ZLIB REQUIRED)
file(GLOB_RECURSE file_sources CONFIGURE_DEPENDS src/io/*.c src/common/npy_header.c)
set(file_libraries ZLIB::ZLIB)
