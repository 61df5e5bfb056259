// Measures the storage engine on local files. tests/bench/sections/storage.js runs it, and lays out what it prints.
#include <absl/strings/numbers.h>

#include <filesystem>
#include <string>
#include <vector>

#include "nodes/host/process.h"
#include "tests/bench/storage/measure.h"
#include "tests/bench/storage/shapes.h"
#include "tests/bench/storage/workloads.h"

namespace tabletop::bench {
namespace {

absl::Status Usage() {
  return absl::InvalidArgumentError(
      "give `tabletop|rocksdb NEW_DIRECTORY RECORDS VALUE_BYTES MEMTABLE_BYTES CACHE_BYTES`, "
      "or `shapes NEW_DIRECTORY THOUSANDS`");
}

absl::Status Run(const std::vector<std::string>& words) {
  std::vector<uint32_t> numbers;
  for (size_t at = 2; at < words.size(); ++at) {
    if (!absl::SimpleAtoi(words[at], &numbers.emplace_back()) || numbers.back() == 0) return Usage();
  }
  const bool shapes = numbers.size() == 1 && words[0] == "shapes";
  const bool records = numbers.size() == 4 && (words[0] == "tabletop" || words[0] == "rocksdb");
  if (!shapes && !records) return Usage();
  const std::string& directory = words[1];
  if (std::error_code error; !std::filesystem::create_directory(directory, error)) {
    return absl::InvalidArgumentError(fmt::format("{}: {}", directory, error ? error.message() : "it already exists"));
  }

  ASSIGN_OR_RETURN(const auto process, host::Process::Create({.name = "bench", .listen = ""}));
  return process->Run([&](Env& env) -> Task<> {
    if (shapes) co_return co_await RunShapes(env, directory, int64_t{1000} * numbers[0]);
    const Tuning tuning{.memtable_size = numbers[2], .cache_size = numbers[3]};
    const auto engine = words[0] == "rocksdb" ? RocksEngine(directory, tuning) : TabletopEngine(env, directory, tuning);
    co_await RunWorkloads(*engine, numbers[0], numbers[1]);
  });
}

}  // namespace
}  // namespace tabletop::bench

int main(int argc, char** argv) { tabletop::bench::Must(tabletop::bench::Run({argv + 1, argv + argc})); }
