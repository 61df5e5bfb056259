# A project of your own that builds on Tabletop. See docs/extending.md.
cmake_minimum_required(VERSION 3.25)
project(box_office LANGUAGES CXX)

if(NOT TARGET tabletop::cli)
  set(TABLETOP_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../.. CACHE PATH "A checkout of Tabletop")
  add_subdirectory(${TABLETOP_DIR} tabletop EXCLUDE_FROM_ALL)
endif()

add_executable(box-office main.cc)
target_link_libraries(box-office PRIVATE tabletop::cli)

find_package(rapidcheck REQUIRED)
add_executable(takings-property takings_property.cc)
target_link_libraries(takings-property PRIVATE tabletop::search rapidcheck)
