lineflip_library(lf_netlist lf_base PkgConfig::JANSSON PkgConfig::YAML)
