lineflip_tests(lf_tune)
