lineflip_library(lf_characterize lf_sim SQLite::SQLite3 PkgConfig::MPFR)
