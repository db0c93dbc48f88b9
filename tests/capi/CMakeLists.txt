find_package(cmocka REQUIRED)
