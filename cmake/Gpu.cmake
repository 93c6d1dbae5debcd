if(VALENCE_CUDA)
  find_package(CUDAToolkit)
endif()

set(VALENCE_HAS_GPU OFF)
if(CUDAToolkit_FOUND AND TARGET CUDA::cusparse AND TARGET CUDA::nvrtc)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12)
    set(VALENCE_HAS_GPU ON)
  else()
    message(WARNING "CUDA ${CUDAToolkit_VERSION} is older than 12; building for the CPU alone")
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
# NVIDIA's libraries are loaded at run time, so only their headers are needed here.
add_layer(gpu valence_solver ${CMAKE_DL_LIBS})
target_include_directories(valence_gpu SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
get_filename_component(toolkit_folder ${CUDAToolkit_LIBRARY_DIR} DIRECTORY)
target_compile_definitions(valence_gpu PRIVATE CUDA_TOOLKIT_FOLDER="${toolkit_folder}")
embed_files(valence_gpu kernel_source ${kernel_sources})
