cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-19 clang++-20 clang++)
endif()

project(tabletop VERSION 0.3.0 LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR
    "Tabletop needs clang 19 or later, not ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}: older compilers "
    "miscompile coroutines without a warning. Run ./dev build, or install clang-19 and configure a fresh directory.")
endif()

option(TABLETOP_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TABLETOP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  unset(CMAKE_CXX_COMPILER_LAUNCHER CACHE)
endif()

find_package(absl REQUIRED)
find_package(fmt REQUIRED)

# Whether to build tabletopd and tabletop-emulator. The simulator and the C++ client need no gRPC; left unset, this
# follows whether the machine has it.
if(NOT DEFINED TABLETOP_SERVERS AND PROJECT_IS_TOP_LEVEL)
  find_path(TABLETOP_GRPC_HEADERS grpcpp/grpcpp.h NO_CACHE)
  set(TABLETOP_SERVERS ${TABLETOP_GRPC_HEADERS})
endif()

# What all code that includes Tabletop's headers must be built with.
add_library(tabletop_options INTERFACE)
target_include_directories(tabletop_options INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/tabletop>)
target_compile_features(tabletop_options INTERFACE cxx_std_20)
target_compile_options(tabletop_options INTERFACE
  -fclang-abi-compat=17  # Debian's Abseil has the older name mangling.
  -ffp-contract=off)     # Fused multiply-add rounds differently from one CPU to the next.
target_link_options(tabletop_options INTERFACE -fuse-ld=lld)
if(TABLETOP_SANITIZE)
  target_compile_options(tabletop_options INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_definitions(tabletop_options INTERFACE _GLIBCXX_ASSERTIONS)
  target_link_options(tabletop_options INTERFACE -fsanitize=address,undefined)
else()
  find_library(TABLETOP_ALLOCATOR mimalloc REQUIRED)
  target_link_libraries(tabletop_options INTERFACE ${TABLETOP_ALLOCATOR})
endif()

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror)

# tabletop_library(NAME DEPENDENCY...): the current folder's sources, as the library tabletop::NAME.
function(tabletop_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc *.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(tabletop_${name} STATIC ${sources})
  add_library(tabletop::${name} ALIAS tabletop_${name})
  set_target_properties(tabletop_${name} PROPERTIES LINKER_LANGUAGE CXX EXPORT_NAME ${name})
  target_link_libraries(tabletop_${name} PUBLIC tabletop_options ${ARGN})
endfunction()

# tabletop_test(NAME DEPENDENCY...): the current folder's sources, as the GoogleTest program NAME_test.
function(tabletop_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${name}_test PRIVATE -O0)  # Tests spend their time in the libraries.
  target_compile_definitions(${name}_test PRIVATE TABLETOP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_test PRIVATE ${ARGN} tabletop::switchboard GTest::gmock GTest::gtest_main)
  # Suites named Large... work at full size, which the sanitizers would take too long over.
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1 --gtest_filter=-$<$<BOOL:${TABLETOP_SANITIZE}>:Large*>)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 900)
endfunction()

# tabletop_program_test(NAME): the current folder's *.test.js, which drive the built programs from Node.js.
# Google's client is told not to look for credentials or a metadata server.
function(tabletop_program_test name)
  file(GLOB scripts CONFIGURE_DEPENDS *.test.js)
  add_test(NAME ${name} COMMAND node --test --test-reporter=spec ${scripts})
  set_tests_properties(${name} PROPERTIES LABELS programs TIMEOUT 900 ENVIRONMENT
    "TABLETOP_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};NO_GCE_CHECK=true;METADATA_SERVER_DETECTION=none")
endfunction()

set(layers engine nodes sim faults scenarios)
if(TABLETOP_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  list(APPEND layers tests)
endif()

# Each folder with a CMakeLists.txt is one library, and that file names all that it may depend on.
foreach(layer IN LISTS layers)
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${layer}/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  include(.cmake/install.cmake)
endif()
