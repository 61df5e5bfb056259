find_package(CLI11 REQUIRED)
tabletop_library(cli tabletop::report tabletop::search_output CLI11::CLI11)
target_compile_definitions(tabletop_cli PRIVATE TABLETOP_VERSION="${PROJECT_VERSION}")

add_executable(tabletop main.cc)
target_link_libraries(tabletop PRIVATE tabletop::cli)
