# The command table lists one command for each cmd_NAME.c.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cmd_*.c)
list(TRANSFORM commands REPLACE "^cmd_(.*)\\.c$" "COMMAND(\\1)\n")
list(JOIN commands "" commands)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/commands.inc CONTENT "${commands}")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(lineflip ${sources})
target_include_directories(lineflip PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(lineflip PRIVATE lf_reports PkgConfig::JANSSON)
install(TARGETS lineflip RUNTIME DESTINATION bin)
