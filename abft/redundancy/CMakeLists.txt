# The objects are a target of their own so that tests can reach the hidden functions.
add_library(redundancy_objects OBJECT status.c vote.c vote_scalar.c vote_portable.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(redundancy_objects PRIVATE vote_avx2.c)
  set_source_files_properties(vote_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
set_target_properties(redundancy_objects PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(redundancy_objects PUBLIC include)
target_link_libraries(redundancy_objects PUBLIC OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS})

add_library(redundancy SHARED)
target_link_libraries(redundancy PRIVATE redundancy_objects)
target_include_directories(redundancy INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
set_target_properties(redundancy PROPERTIES VERSION ${PROJECT_VERSION}
                                            SOVERSION ${PROJECT_VERSION_MAJOR})
install(TARGETS redundancy EXPORT redundancy LIBRARY DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
