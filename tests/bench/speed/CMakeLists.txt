add_executable(speed_baseline baseline.c plain_verilog.c)
target_link_libraries(speed_baseline PRIVATE lf_characterize lf_verilator)
add_executable(speed_stopwatch stopwatch.c)
target_include_directories(speed_stopwatch PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(speed_baseline speed_stopwatch PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                                ${PROJECT_BINARY_DIR}/test-bin)
