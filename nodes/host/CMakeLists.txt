find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
tabletop_library(host tabletop::rpc tabletop::security spdlog::spdlog Threads::Threads)
