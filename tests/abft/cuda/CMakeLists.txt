add_executable(abft_on_gpu test_gpu.c)
target_link_libraries(abft_on_gpu PRIVATE abft_gpu abft_fixture PkgConfig::CMOCKA)
set_target_properties(abft_on_gpu PROPERTIES CUDA_RUNTIME_LIBRARY None RUNTIME_OUTPUT_DIRECTORY
                                                                       ${PROJECT_BINARY_DIR}/test-bin)
add_test(NAME abft_on_gpu COMMAND abft_on_gpu)
lineflip_test_properties(abft_on_gpu)

add_executable(abft_guard_on_gpu test_guard.c)
target_link_libraries(abft_guard_on_gpu PRIVATE abft_guard abft_cpu lf_base CUDA::cublas CUDA::cudart
                                                PkgConfig::CMOCKA)
add_library(abft_faulty_cublas MODULE faulty_cublas.c)
target_link_libraries(abft_faulty_cublas PRIVATE CUDA::toolkit ${CMAKE_DL_LIBS})
set_target_properties(
  abft_guard_on_gpu abft_faulty_cublas
  PROPERTIES CUDA_RUNTIME_LIBRARY None RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin
             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
add_test(NAME abft_guard_on_gpu COMMAND abft_guard_on_gpu)
add_test(NAME abft_pytorch COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/test_pytorch.sh)
add_test(NAME abft_inject_on_gpu COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/test_inject_on_gpu.sh)
lineflip_test_properties(abft_inject_on_gpu)
lineflip_test_properties(abft_guard_on_gpu)
lineflip_test_properties(abft_pytorch)
