cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES C)

find_package(Forebay 0.1 REQUIRED)
add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE Forebay::forebay)
