file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources} fuzz/feed.c)
target_link_libraries(test_support PUBLIC valence_lib PkgConfig::CMOCKA)

# Tests run in the project's root folder, and find the program through VALENCE.
function(add_run name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "VALENCE=$<TARGET_FILE:valence>;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;\
LSAN_OPTIONS=print_suppressions=0:suppressions=${PROJECT_SOURCE_DIR}/tests/leaks.txt")
endfunction()

function(add_program name)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_support)
endfunction()

set(host_tests command_line config folder machine mesh partition physics readers)
if(VALENCE_HAS_GPU)
  list(APPEND host_tests kernels)
endif()
foreach(name ${host_tests})
  add_program(${name})
  add_run(${name} test_${name})
endforeach()

# One body for both back ends.
foreach(name analyses assembly cases contact convergence curves direct explicit formulations library linear materials modal
             nonlinear restart results validation)
  add_program(${name})
  add_run(${name}_cpu test_${name} cpu)
  add_run(${name}_gpu test_${name} gpu)
  set_tests_properties(${name}_gpu PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
endforeach()

# These need VTK's Python module and Chromium, and are skipped without them.
find_program(PYTHON python3)
if(PYTHON)
  add_run(vtk python3 -B tests/test_vtk.py)
endif()
if(PYTHON AND NOT VALENCE_SANITIZE)
  add_run(report python3 -B tests/test_report.py)
endif()
if(NOT VALENCE_SANITIZE)
  add_run(install ${CMAKE_CURRENT_SOURCE_DIR}/test_install.sh ${PROJECT_BINARY_DIR})
endif()
