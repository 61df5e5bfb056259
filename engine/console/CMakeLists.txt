find_package(CLI11 REQUIRED)
tabletop_library(console tabletop::runtime)
target_link_libraries(tabletop_console PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
target_compile_definitions(tabletop_console PRIVATE TABLETOP_VERSION="${PROJECT_VERSION}")
