find_package(fmt REQUIRED)
# The newest releases keep fmt::format in <fmt/core.h> only on request.
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(SOFTGPU_DWARF_LIBRARY dw REQUIRED)

set(softgpu_lib "${PROJECT_BINARY_DIR}/lib/softgpu")

add_library(softgpu_options INTERFACE)
target_include_directories(softgpu_options INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(softgpu_options INTERFACE course_warnings)
# A register's row is read as several types, and results must not depend on whether the CPU can fuse operations.
target_compile_options(softgpu_options INTERFACE -fno-strict-aliasing -ffp-contract=off)
# Members that an initializer leaves out take their defaults. This must come after the warnings that it relaxes.
add_library(softgpu_defaults INTERFACE)
target_compile_options(softgpu_defaults INTERFACE -Wno-missing-field-initializers)
target_link_libraries(softgpu_options INTERFACE softgpu_defaults)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# A student's first command waits for this build, most of which would go to reading the standard headers again and
# again. So related files are compiled together.
set(CMAKE_UNITY_BUILD ON)
function(softgpu_group list group)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
  set(${list} ${${list}} ${ARGN} PARENT_SCOPE)
endfunction()

# The cards are built in, so that softgpu needs no file beside it.
file(GLOB cards CONFIGURE_DEPENDS cards/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${cards})
foreach(card IN LISTS cards)
  get_filename_component(name "${card}" NAME_WE)
  file(READ "${card}" text)
  string(APPEND built_in_cards "{\"${name}\", R\"card(${text})card\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_cards.inc CONTENT "@built_in_cards@" @ONLY)

include(engine.cmake)
include(runtime/client/client.cmake)

softgpu_group(softgpu_device_sources calls
  runtime/device/copy_calls.cpp runtime/device/host_function_calls.cpp runtime/device/kernel_calls.cpp
  runtime/device/memory_calls.cpp runtime/device/registered_memory.cpp runtime/device/session.cpp runtime/device/stream_calls.cpp)
softgpu_group(softgpu_device_sources calls runtime/device/nested_launches.cpp runtime/device/texture_calls.cpp)
softgpu_group(softgpu_device_sources process
  runtime/device/host_lines.cpp runtime/device/host_memory.cpp runtime/device/main.cpp runtime/device/overlap.cpp
  runtime/device/streams.cpp runtime/device/kernel_timer.cpp runtime/device/run.cpp runtime/device/timeline.cpp
  runtime/device/progress_writer.cpp runtime/device/replay.cpp timing/machine_code.cpp timing/ptxas.cpp)
softgpu_group(softgpu_device_sources calls runtime/device/library_calls.cpp libraries/routines.cpp)
add_executable(softgpu
  ${softgpu_device_sources} runtime/channel.cpp runtime/device/options.cpp runtime/device/report.cpp timing/card.cpp)
target_include_directories(softgpu PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(softgpu SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(softgpu PRIVATE -O1)
set_source_files_properties(runtime/device/options.cpp runtime/device/report.cpp timing/card.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(softgpu PRIVATE SOFTGPU_RUNTIME_FOLDER="../lib/softgpu/cuda")
target_link_libraries(softgpu PRIVATE
  softgpu_engine CLI11::CLI11 nlohmann_json::nlohmann_json "${SOFTGPU_DWARF_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(softgpu PROPERTIES BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH "$ORIGIN/../lib/softgpu")
add_dependencies(softgpu softgpu_cudart)
include(libraries/libraries.cmake)

get_directory_property(targets BUILDSYSTEM_TARGETS)
set_target_properties(${targets} PROPERTIES UNITY_BUILD_MODE GROUP)
