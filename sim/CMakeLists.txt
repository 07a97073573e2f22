lineflip_library(lf_sim lf_netlist OpenMP::OpenMP_C)

target_sources(lf_sim PRIVATE vector/vector.c vector/sweep.c vector/kernel_portable.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(lf_sim PRIVATE vector/kernel_avx2.c vector/kernel_avx512.c)
  set_source_files_properties(vector/kernel_avx2.c PROPERTIES COMPILE_OPTIONS
                              "-mavx2;-mpopcnt;-mbmi;-mbmi2")
  set_source_files_properties(vector/kernel_avx512.c PROPERTIES COMPILE_OPTIONS
                              "-mavx512f;-mpopcnt;-mbmi;-mbmi2")
endif()
add_subdirectory(verilator)
