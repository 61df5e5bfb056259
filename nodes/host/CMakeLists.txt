find_package(Boost REQUIRED CONFIG)
find_package(prometheus-cpp REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
tabletop_library(host
  tabletop::rpc tabletop::security Boost::headers prometheus-cpp::core spdlog::spdlog Threads::Threads)
