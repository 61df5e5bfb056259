#include <fmt/core.h>

#include <map>

#include "scenarios/history/judge.h"
#include "scenarios/history/record_log.h"

namespace tabletop::history {
namespace {

// Every acknowledged record is read back exactly once, and no record twice.
class Records : public Judge {
  void Finish(const Operation& operation) override {
    if (!operation.IsOnRecords() || !failure().empty()) return;
    const std::string amiss = files_[operation.row].Add(operation);
    if (!amiss.empty()) FailAt(operation.end, InFile(operation.row, amiss));
  }

  void Conclude() override {
    for (const auto& [file, log] : files_) {
      if (const std::string amiss = log.Conclude(); !amiss.empty()) Fail(InFile(file, amiss));
    }
  }

  static std::string InFile(const std::string& file, std::string_view amiss) {
    return fmt::format("in file {}, {}", Quote(file), amiss);
  }

  std::map<std::string, RecordLog> files_;
};

}  // namespace

std::unique_ptr<Judge> NewRecords() { return std::make_unique<Records>(); }

}  // namespace tabletop::history
