find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(EXPAT REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBCONFIG REQUIRED IMPORTED_TARGET libconfig)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)

# For libraries without a CMake package or a pkg-config file to rely on. Further arguments are folders to try first.
function(import_library name header libraries)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${ARGN} REQUIRED)
  find_library(${name}_LIBRARY NAMES ${libraries} PATH_SUFFIXES ${ARGN} REQUIRED)
  add_library(${name}::${name} UNKNOWN IMPORTED)
  set_target_properties(${name}::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                                                    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()
import_library(METIS metis.h metis)
import_library(MUMPS dmumps_c.h "dmumps_seq;dmumps" MUMPS)
# The build for OpenMP shares our threads. The other keeps its own spinning beside them, even while it has no work.
import_library(OpenBLAS openblas_config.h "openblaso;openblas" openblas-openmp openblas)
