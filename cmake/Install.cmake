# Installs the header and both libraries, with files for find_package(crout) and pkg-config that survive a move of the
# prefix. The other parts have their own install rules.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/crout)

file(RELATIVE_PATH libraries_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
if(NOT DEFINED CMAKE_INSTALL_RPATH)
    set(CMAKE_INSTALL_RPATH $ORIGIN/${libraries_from_programs})
endif()

install(FILES include/crout.h TYPE INCLUDE)
foreach(library crout crout_static)
    install(TARGETS ${library} EXPORT ${library}-targets)
    install(EXPORT ${library}-targets NAMESPACE crout:: DESTINATION ${package_folder})
endforeach()
write_basic_package_version_file(crout-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/crout-config.cmake ${PROJECT_BINARY_DIR}/crout-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM OpenMP_C_LIB_NAMES PREPEND -l OUTPUT_VARIABLE openmp_libraries)
list(JOIN openmp_libraries " " openmp_libraries)
configure_file(cmake/crout.pc.in crout.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/crout.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
