add_executable(abft_on_gpu test_gpu.c)
target_link_libraries(abft_on_gpu PRIVATE abft_gpu abft_fixture PkgConfig::CMOCKA)
set_target_properties(abft_on_gpu PROPERTIES CUDA_RUNTIME_LIBRARY None RUNTIME_OUTPUT_DIRECTORY
                                                                       ${PROJECT_BINARY_DIR}/test-bin)
add_test(NAME abft_on_gpu COMMAND abft_on_gpu)
lineflip_test_properties(abft_on_gpu)
