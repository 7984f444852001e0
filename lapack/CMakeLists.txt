file(GLOB lapack_sources CONFIGURE_DEPENDS *.c)
add_library(crout_lapack SHARED ${lapack_sources})
target_include_directories(crout_lapack INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(crout_lapack PUBLIC crout PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
# Threads keep workspaces, whose destructor must stay loaded.
target_link_options(crout_lapack PRIVATE LINKER:-z,nodelete)
set_target_properties(crout_lapack PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION 0 C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)
add_library(crout::crout_lapack ALIAS crout_lapack)

install(TARGETS crout_lapack EXPORT crout-targets)
install(FILES crout_lapack.h TYPE INCLUDE)
