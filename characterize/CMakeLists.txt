lineflip_library(lf_characterize lf_sim SQLite::SQLite3)
