# Builds the example against an installed valence: cmake -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(palpate C)
if(NOT TARGET valence::valence)
  find_package(valence REQUIRED)
endif()
add_executable(palpate palpate.c)
target_link_libraries(palpate PRIVATE valence::valence m)
