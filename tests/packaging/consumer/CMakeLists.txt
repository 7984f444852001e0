cmake_minimum_required(VERSION 3.22)
project(consumer C)

find_package(crout 0.1 REQUIRED COMPONENTS static)

add_executable(cmake_shared ${EXAMPLE})
target_link_libraries(cmake_shared PRIVATE crout::crout)
add_executable(cmake_static ${EXAMPLE})
target_link_libraries(cmake_static PRIVATE crout::crout_static)
