# The stand-in for libcudart that is loaded into the user's program.

# Each function that the toolkit declares gets a weak definition that names it as missing; ours override them.
find_file(SOFTGPU_RUNTIME_HEADER cuda_runtime_api.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
file(READ "${SOFTGPU_RUNTIME_HEADER}" header)
string(REGEX MATCHALL "CUDARTAPI cuda[A-Za-z0-9_]+" functions "${header}")
list(TRANSFORM functions REPLACE "CUDARTAPI (.+)" "MISSING(\\1)")
# So do their variants for --default-stream per-thread.
string(REGEX MATCHALL "__CUDART_API_PT(DS|SZ)\\(cuda[A-Za-z0-9_]+" variants "${header}")
list(TRANSFORM variants REPLACE ".*PTDS\\((.+)" "MISSING(\\1_ptds)")
list(TRANSFORM variants REPLACE ".*PTSZ\\((.+)" "MISSING(\\1_ptsz)")
list(APPEND functions ${variants})
list(REMOVE_DUPLICATES functions)
list(JOIN functions "\n" functions)
file(CONFIGURE OUTPUT missing.cpp CONTENT [[
extern "C" void softgpuMissing(const char* function);
#define MISSING(name) extern "C" __attribute__((weak)) void name() { softgpuMissing(#name); }
@functions@
]] @ONLY)

# Programs ask for the runtime's functions by the version that bears its name.
set(soname "libcudart.so.${CUDAToolkit_VERSION_MAJOR}")
file(CONFIGURE OUTPUT exports.map CONTENT "@soname@ { global: cuda*; __cuda*; local: *; };\n" @ONLY)

softgpu_group(softgpu_client_sources client
  runtime/client/capture.cpp runtime/client/connection.cpp runtime/client/copy_api.cpp runtime/client/device_api.cpp
  runtime/client/error_api.cpp runtime/client/graph.cpp runtime/client/graph_api.cpp runtime/client/per_thread.cpp
  runtime/client/pools.cpp runtime/client/touched_pages.cpp
  runtime/client/launch_api.cpp runtime/client/memory_api.cpp runtime/client/registry.cpp runtime/client/stream_api.cpp)
softgpu_group(softgpu_client_sources client runtime/client/library_api.cpp)
softgpu_group(softgpu_client_sources client runtime/client/texture_api.cpp)
softgpu_group(softgpu_client_sources faults runtime/client/faults.cpp)
add_library(softgpu_cudart SHARED ${softgpu_client_sources} runtime/channel.cpp "${CMAKE_CURRENT_BINARY_DIR}/missing.cpp")
target_include_directories(softgpu_cudart SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(softgpu_cudart PRIVATE -O1)
target_link_libraries(softgpu_cudart PRIVATE softgpu_options Threads::Threads)
target_link_options(softgpu_cudart PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map")
set_target_properties(softgpu_cudart PROPERTIES
  OUTPUT_NAME cudart SOVERSION ${CUDAToolkit_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY "${softgpu_lib}/cuda")
