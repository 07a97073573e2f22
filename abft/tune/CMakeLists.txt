lineflip_library(lf_tune lf_characterize abft_core redundancy_objects OpenMP::OpenMP_C m)
