# A project of your own that builds on Tabletop. See docs/extending.md.
cmake_minimum_required(VERSION 3.25)
project(box_office LANGUAGES CXX)

set(TABLETOP_DIR "" CACHE PATH "A checkout of Tabletop, to use in place of an installed one")
if(TABLETOP_DIR)
  include(FetchContent)
  FetchContent_Declare(tabletop SOURCE_DIR ${TABLETOP_DIR})
  FetchContent_MakeAvailable(tabletop)
elseif(NOT TARGET tabletop::cli)
  find_package(tabletop 0.2 REQUIRED)
endif()

add_executable(box-office main.cc)
target_link_libraries(box-office PRIVATE tabletop::cli)

find_package(rapidcheck REQUIRED)
add_executable(takings-property takings_property.cc)
target_link_libraries(takings-property PRIVATE tabletop::search rapidcheck)

add_executable(seats-sold seats_sold.cc)
target_link_libraries(seats-sold PRIVATE tabletop::deployment tabletop::host_seam)
