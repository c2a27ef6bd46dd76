# A project that uses an installed fovea. Copy examples/heat_map.cc beside this file.
cmake_minimum_required(VERSION 3.25)
project(heat-map LANGUAGES CXX)

find_package(fovea 0.3 REQUIRED)
add_executable(heat-map heat_map.cc)
target_link_libraries(heat-map PRIVATE fovea::fovea)
