lineflip_library(lf_reports lf_tune)
