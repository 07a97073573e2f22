lineflip_tests(lf_reports)
