lineflip_library(lf_sim lf_netlist OpenMP::OpenMP_C)
