set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

# The tests and benchmarks of the pipeline use this filter too.
add_library(example_sobel_kernels STATIC sobel_cpu.c)
target_link_libraries(example_sobel_kernels PUBLIC redundancy PRIVATE OpenMP::OpenMP_C)

foreach(name vote saxpy sobel)
  add_executable(example_${name} ${name}.c)
  target_link_libraries(example_${name} PRIVATE redundancy m)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
target_link_libraries(example_sobel PRIVATE example_sobel_kernels)

redundancy_add_cuda(example_saxpy saxpy_cuda.cu)
redundancy_add_cuda(example_sobel_kernels sobel_cuda.cu)

if(OpenCL_FOUND)
  add_executable(example_opencl opencl.c)
  target_compile_definitions(example_opencl PRIVATE REPLICATED)
  target_link_libraries(example_opencl PRIVATE redundancy OpenCL::OpenCL)
  set_target_properties(example_opencl PROPERTIES OUTPUT_NAME opencl)
endif()
