if(VALENCE_CUDA)
  find_package(CUDAToolkit)
endif()

# The generic product of a block matrix came with cuSPARSE 12.6.3, in CUDA 13.0 Update 1.
set(VALENCE_HAS_GPU OFF)
if(CUDAToolkit_FOUND AND TARGET CUDA::cusparse AND TARGET CUDA::nvrtc)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_includes)
  file(STRINGS ${cuda_includes}/cusparse.h block_product REGEX "CUSPARSE_SPMV_BSR_ALG1")
  if(block_product)
    set(VALENCE_HAS_GPU ON)
  else()
    message(WARNING "CUDA ${CUDAToolkit_VERSION} is older than 13.0 Update 1; building for the CPU alone")
  endif()
endif()

if(NOT VALENCE_HAS_GPU)
  message(STATUS "valence: building without the GPU back end")
  add_library(valence_gpu STATIC gpu/absent/absent.c)
  target_link_libraries(valence_gpu PUBLIC valence_solver)
  return()
endif()

# NVRTC compiles the kernels when they are first needed, from sources that the program carries.
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} gpu/kernels/* solver/kernels/*
     solver/physics/*)
list(APPEND kernel_sources base/hash.h base/portable.h base/real.h base/tensor.h
     mesh/elements/point_table.h mesh/elements/side_table.h)
set(embedded ${PROJECT_BINARY_DIR}/generated/kernel_sources.c)
add_custom_command(OUTPUT ${embedded}
                   COMMAND ${CMAKE_COMMAND} "-DSOURCES=${kernel_sources}" -DOUTPUT=${embedded} -P cmake/Embed.cmake
                   DEPENDS ${kernel_sources} cmake/Embed.cmake
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)

add_layer(gpu valence_solver CUDA::cudart_static CUDA::cusparse CUDA::nvrtc)
target_sources(valence_gpu PRIVATE ${embedded})
