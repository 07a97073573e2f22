# The library's own objects, so that tests can reach what libabft.so hides.
add_library(abft_fixture STATIC fixture.c ${PROJECT_SOURCE_DIR}/abft/lib/cblas.c)
target_compile_options(abft_fixture PRIVATE -fopenmp-simd)
target_link_libraries(abft_fixture PUBLIC abft_cpu lf_base ${ABFT_BLAS})
lineflip_tests(abft_fixture PkgConfig::MPFR)
target_link_libraries(abft_gemm PRIVATE lf_tune)
