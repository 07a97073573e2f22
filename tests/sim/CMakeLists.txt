lineflip_tests(lf_sim)
