file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
add_executable(crout_cli ${cli_sources} ../src/common/determinant_text.c)
target_include_directories(crout_cli PRIVATE ../src)
# A switch that lacks a case of its enum fails to compile.
target_compile_options(crout_cli PRIVATE -Werror=switch)
target_link_libraries(crout_cli PRIVATE crout_static m)
set_target_properties(crout_cli PROPERTIES OUTPUT_NAME crout)

install(TARGETS crout_cli)
install(FILES crout.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
