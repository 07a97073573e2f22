lineflip_tests()
