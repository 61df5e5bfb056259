tabletop_library(cli tabletop::page tabletop::real tabletop::report tabletop::search_output tabletop::shell)

add_executable(tabletop main.cc)
target_link_libraries(tabletop PRIVATE tabletop::cli)
