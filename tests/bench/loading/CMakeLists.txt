add_executable(bench_loading loading.c)
target_link_libraries(bench_loading PRIVATE lf_netlist)
set_target_properties(bench_loading PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
