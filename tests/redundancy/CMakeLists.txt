lineflip_tests(redundancy lf_base)
# Reaches the inner loops that this processor would not choose.
target_link_libraries(redundancy_vote PRIVATE redundancy_objects)
