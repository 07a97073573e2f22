set(CMAKE_C_VISIBILITY_PRESET hidden)

# Thresholds, checks and profiles, with no BLAS: `lineflip tune` decides with the same code.
file(GLOB sources CONFIGURE_DEPENDS core/*.c)
add_library(abft_core STATIC ${sources})
target_include_directories(abft_core PUBLIC ${PROJECT_SOURCE_DIR} include)
target_link_libraries(abft_core PUBLIC m)
