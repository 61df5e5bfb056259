find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
tabletop_library(host tabletop::runtime spdlog::spdlog Threads::Threads)
