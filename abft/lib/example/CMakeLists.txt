# A project of its own, built against an installed libabft.
cmake_minimum_required(VERSION 3.16)
project(multiply C)
find_package(abft 1 REQUIRED)
add_executable(multiply multiply.c)
target_link_libraries(multiply PRIVATE abft::abft)
