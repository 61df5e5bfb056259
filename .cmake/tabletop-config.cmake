# What find_package(tabletop) reads.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
  set(tabletop_FOUND FALSE)
  set(tabletop_NOT_FOUND_MESSAGE "Tabletop's headers need clang 19 or later: older compilers miscompile coroutines \
without a warning. Configure a fresh directory with -DCMAKE_CXX_COMPILER=clang++-19.")
  return()
endif()

include(CMakeFindDependencyMacro)
foreach(package absl Boost fmt nlohmann_json OpenSSL prometheus-cpp spdlog Threads tomlplusplus)
  find_dependency(${package})
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/tabletop-targets.cmake)
