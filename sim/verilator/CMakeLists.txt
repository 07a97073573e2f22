lineflip_library(lf_verilator lf_sim ${CMAKE_DL_LIBS})
lineflip_embed(lf_verilator lf_verilator_harness harness.cpp)
