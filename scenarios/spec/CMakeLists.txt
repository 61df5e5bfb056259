tabletop_library(spec tabletop::document tabletop::faults tabletop::roles tabletop::steps tabletop::workloads)

# The shipped scenarios become string literals, so that the program finds them from any directory.
file(GLOB files CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/../*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
set(entries "")
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND entries "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT shipped.inc CONTENT "@entries@" @ONLY)
target_include_directories(tabletop_spec PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
