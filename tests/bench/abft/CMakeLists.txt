foreach(name cost thresholds)
  add_executable(bench_abft_${name} ${name}.c)
  target_link_libraries(bench_abft_${name} PRIVATE abft_fixture)
  set_target_properties(bench_abft_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                      ${PROJECT_BINARY_DIR}/bench)
endforeach()
target_link_libraries(bench_abft_thresholds PRIVATE OpenMP::OpenMP_C)
