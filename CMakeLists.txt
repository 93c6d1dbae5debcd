cmake_minimum_required(VERSION 3.22)
project(valence VERSION 0.1.0 LANGUAGES C)

option(VALENCE_CUDA "Build the GPU back end where the CUDA Toolkit is found" ON)
option(VALENCE_TESTS "Build the tests where cmocka is found" ON)
option(VALENCE_WERROR "Treat warnings as errors" OFF)
option(VALENCE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(VALENCE_FUZZ "Build the libFuzzer targets, with the sanitizers; needs Clang" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
# Assertions guard against wrong answers, and none is in a hot loop.
string(REPLACE "-DNDEBUG" "" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -fno-math-errno
                    $<$<BOOL:${VALENCE_WERROR}>:-Werror>)
if(VALENCE_SANITIZE OR VALENCE_FUZZ)
  add_compile_options(-g1 -fsanitize=address,undefined -fno-sanitize-recover=all
                      $<$<BOOL:${VALENCE_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(${PROJECT_SOURCE_DIR})
include(cmake/Dependencies.cmake)

# One library for each layer, linked downward only.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/app/main\\.c$|/solver/cpu/(lanes|ranges)/|/gpu/absent/")
  add_library(valence_${name} STATIC ${sources})
  target_link_libraries(valence_${name} PUBLIC ${ARGN})
endfunction()

add_layer(base OpenMP::OpenMP_C m)
add_layer(mesh valence_base METIS::METIS ZLIB::ZLIB EXPAT::EXPAT)
add_layer(solver valence_mesh)
include(cmake/CpuKernels.cmake)
include(cmake/Gpu.cmake)
add_layer(app valence_gpu PkgConfig::LIBCONFIG PkgConfig::JANSSON)
target_compile_definitions(valence_app PUBLIC VALENCE_VERSION="${PROJECT_VERSION}")

add_executable(valence app/main.c)
target_link_libraries(valence PRIVATE valence_app)

if(VALENCE_HAS_GPU)
  add_executable(bench_sparse bench/sparse.c)
  target_link_libraries(bench_sparse PRIVATE valence_app)
endif()

if(VALENCE_FUZZ)
  foreach(target gmsh abaqus vtk vtu tetgen config)
    add_executable(fuzz_${target} tests/fuzz/entry.c tests/fuzz/feed.c)
    target_compile_definitions(fuzz_${target} PRIVATE FUZZ_TARGET="${target}")
    target_link_libraries(fuzz_${target} PRIVATE valence_app -fsanitize=fuzzer)
  endforeach()
endif()

if(VALENCE_TESTS AND CMOCKA_FOUND)
  enable_testing()
  add_subdirectory(tests)
endif()
