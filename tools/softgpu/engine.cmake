# The engine is the parser, the machine, the analysis and the timing model, as one shared library.
#
# Its inner loops are compiled for the baseline CPU, and again for each level in SOFTGPU_CPU_LEVELS. The dynamic loader
# takes the best copy that the CPU can run from the glibc-hwcaps folder, so there is no dispatch in the code.

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT DEFINED SOFTGPU_CPU_LEVELS)
  include(CheckCXXSourceRuns)
  check_cxx_source_runs([[int main() { return !__builtin_cpu_supports("avx512vl"); }]] SOFTGPU_HAS_AVX512)
  check_cxx_source_runs([[int main() { return !__builtin_cpu_supports("avx2"); }]] SOFTGPU_HAS_AVX2)
  if(SOFTGPU_HAS_AVX512)
    set(best_level x86-64-v4)
  elseif(SOFTGPU_HAS_AVX2)
    set(best_level x86-64-v3)
  endif()
endif()
set(SOFTGPU_CPU_LEVELS "${best_level}" CACHE STRING "CPU levels to tune softgpu for: x86-64-v3, x86-64-v4 or both")
# Every aarch64 CPU has NEON, so one copy serves them all.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(SOFTGPU_CPU_LEVELS "")
endif()

softgpu_group(softgpu_outer_sources ptx
  ptx/body.cpp ptx/declaration.cpp ptx/lexer.cpp ptx/link.cpp ptx/module.cpp ptx/parser.cpp)
softgpu_group(softgpu_outer_sources decode
  machine/decode/allocation.cpp machine/decode/decoder.cpp machine/decode/exits.cpp machine/decode/fusion.cpp
  machine/decode/layout.cpp machine/decode/linker.cpp machine/decode/load_roles.cpp
  machine/decode/operands.cpp machine/decode/parameters.cpp machine/decode/simplify.cpp machine/decode/statement.cpp
  machine/instructions/opcodes.cpp machine/loaded_module.cpp machine/source_map.cpp)
softgpu_group(softgpu_outer_sources cures analysis/code_paths.cpp analysis/cures.cpp)
softgpu_group(softgpu_outer_sources launch
  analysis/diagnosis.cpp analysis/findings.cpp analysis/profiler.cpp analysis/race_report.cpp machine/endless_loop.cpp
  machine/grid.cpp machine/instructions/builtins.cpp machine/instructions/printf.cpp machine/pages.cpp)
softgpu_group(softgpu_outer_sources launch analysis/texture_faults.cpp machine/instructions/runtime_calls.cpp)

softgpu_group(softgpu_outer_sources assembly
  timing/assembly.cpp timing/instruction_costs.cpp timing/register_facts.cpp timing/sequence.cpp)
softgpu_group(softgpu_outer_sources simulation
  timing/contention.cpp timing/estimator.cpp timing/explanation.cpp timing/l2_cache.cpp timing/memory_system.cpp timing/multiprocessor.cpp
  timing/migration.cpp timing/occupancy.cpp timing/scaling.cpp)

softgpu_group(softgpu_inner_sources recording
  machine/page_copy.cpp timing/fingerprint.cpp timing/memory_image.cpp timing/recording.cpp timing/requests.cpp)
softgpu_group(softgpu_inner_sources analysis
  analysis/checks.cpp analysis/counters.cpp analysis/history.cpp analysis/ordering.cpp analysis/races.cpp
  analysis/flag_stores.cpp analysis/launch_tree.cpp analysis/parallel_checks.cpp analysis/traffic.cpp)
softgpu_group(softgpu_inner_sources warps
  machine/block.cpp machine/instructions/collective.cpp machine/instructions/lanewise.cpp machine/warp.cpp
  machine/warp_calls.cpp machine/warp_collectives.cpp)
softgpu_group(softgpu_inner_sources memory
  machine/instructions/access.cpp machine/instructions/async_copy.cpp machine/instructions/atomic.cpp
  machine/instructions/alloca.cpp machine/instructions/load_store.cpp machine/instructions/mbarrier.cpp
  machine/memory.cpp)
softgpu_group(softgpu_inner_sources tensors
  machine/instructions/tensor_access.cpp machine/instructions/tensor_arithmetic.cpp
  machine/instructions/tensor_product.cpp)
softgpu_group(softgpu_inner_sources textures
  machine/instructions/texture_access.cpp machine/texture.cpp machine/texture_filter.cpp)
softgpu_group(softgpu_inner_sources integers
  machine/instructions/bits.cpp machine/instructions/integer.cpp machine/instructions/move.cpp
  machine/instructions/video.cpp)
softgpu_group(softgpu_inner_sources reals
  machine/instructions/compare.cpp machine/instructions/convert.cpp machine/instructions/real.cpp)

add_library(softgpu_outer OBJECT ${softgpu_outer_sources})
target_link_libraries(softgpu_outer PUBLIC softgpu_options fmt::fmt)
target_compile_options(softgpu_outer PRIVATE -O1)

function(softgpu_add_engine target folder)
  add_library(${target} SHARED ${softgpu_inner_sources})
  target_link_libraries(${target} PRIVATE softgpu_outer Threads::Threads PUBLIC softgpu_options fmt::fmt)
  target_compile_options(${target} PRIVATE -fno-math-errno -fno-trapping-math -fno-semantic-interposition ${ARGN})
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME softgpu_engine LIBRARY_OUTPUT_DIRECTORY "${folder}")
endfunction()

if(SOFTGPU_CPU_LEVELS)
  softgpu_add_engine(softgpu_engine "${softgpu_lib}" -O1)
else()
  softgpu_add_engine(softgpu_engine "${softgpu_lib}" -O3)
endif()
foreach(level IN LISTS SOFTGPU_CPU_LEVELS)
  softgpu_add_engine(softgpu_engine_${level} "${softgpu_lib}/glibc-hwcaps/${level}" -O3 -march=${level})
  set_target_properties(softgpu_engine_${level} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(softgpu_engine softgpu_engine_${level})
endforeach()
