lineflip_tests(lf_base)
