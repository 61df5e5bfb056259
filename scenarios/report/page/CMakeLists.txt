find_package(nlohmann_json REQUIRED)
find_library(TABLETOP_RE2 re2 REQUIRED)
tabletop_library(page tabletop::console tabletop::runner)
target_link_libraries(tabletop_page PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> ${TABLETOP_RE2})

# From Debian's esbuild and libjs-dygraphs.
find_program(TABLETOP_ESBUILD esbuild REQUIRED)
find_file(TABLETOP_DYGRAPHS dygraph.min.js PATH_SUFFIXES share/javascript/dygraphs REQUIRED)
find_file(TABLETOP_DYGRAPHS_NOTICE copyright PATH_SUFFIXES share/doc/libjs-dygraphs REQUIRED)

file(GLOB web CONFIGURE_DEPENDS web/*)
add_custom_command(OUTPUT assets.inc
  COMMAND ${CMAKE_COMMAND} -DESBUILD=${TABLETOP_ESBUILD} -DDYGRAPHS=${TABLETOP_DYGRAPHS}
    -DDYGRAPHS_NOTICE=${TABLETOP_DYGRAPHS_NOTICE} -DOUTPUT=assets.inc -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${web} ${TABLETOP_DYGRAPHS}
  VERBATIM)
target_sources(tabletop_page PRIVATE assets.inc)
target_include_directories(tabletop_page PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
