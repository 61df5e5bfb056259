#include "nodes/host/usage.h"

#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>

namespace tabletop::host {
namespace {

rlimit DescriptorLimits() {
  rlimit limits{};
  getrlimit(RLIMIT_NOFILE, &limits);
  return limits;
}

}  // namespace

Usage MeasureUsage() {
  ByteCount mapped_pages = 0;
  ByteCount resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  std::error_code ignored;
  const size_t descriptors = std::distance(std::filesystem::directory_iterator("/proc/self/fd", ignored), {});
  return {resident_pages * getpagesize(), std::clock() * (Duration(1s) / CLOCKS_PER_SEC), descriptors};
}

size_t MaxDescriptors() { return DescriptorLimits().rlim_cur; }

void RaiseMaxDescriptors() {
  rlimit limits = DescriptorLimits();
  limits.rlim_cur = limits.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limits);
}

}  // namespace tabletop::host
