lineflip_library(lf_base PkgConfig::XXHASH PkgConfig::MPFR m ${CMAKE_DL_LIBS})
target_compile_definitions(lf_base PUBLIC LINEFLIP_VERSION="${PROJECT_VERSION}")
