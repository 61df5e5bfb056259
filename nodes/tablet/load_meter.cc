#include "nodes/tablet/load_meter.h"

#include <algorithm>
#include <vector>

#include "engine/runtime/random.h"

namespace tabletop::tablet {
namespace {

constexpr size_t kLoadSamples = 64;
constexpr size_t kFewestLoadSamples = 8;
constexpr Duration kLoadSamplePeriod = LoadMeter::kMemory / int64_t{kLoadSamples};

}  // namespace

double LoadMeter::WeightAt(Time now) const {
  const double age = Seconds(now - decayed_) / Seconds(kMemory);
  return age > 30 ? 0 : weight_ * StableExp(-age);
}

void LoadMeter::Count(std::string_view row) {
  if (const Time now = loop_.Now(); now - decayed_ >= kLoadSamplePeriod) {
    weight_ = WeightAt(now);
    decayed_ = now;
    if (samples_.size() == kLoadSamples) samples_.pop_front();
    samples_.emplace_back(row);
  }
  ++weight_;
}

double LoadMeter::Rate() const { return WeightAt(loop_.Now()) / Seconds(kMemory); }

std::optional<std::string> LoadMeter::HalvingKey() const {
  if (samples_.size() < kFewestLoadSamples) return std::nullopt;
  std::vector<std::string_view> rows(samples_.begin(), samples_.end());
  std::ranges::sort(rows);
  // The cut goes just before the median row or just after it, whichever leaves more on the lighter side.
  const auto median = std::ranges::equal_range(rows, rows[rows.size() / 2]);
  const size_t before = median.begin() - rows.begin();
  const size_t after = rows.end() - median.end();
  if (std::max(before, after) < rows.size() / 5) return std::nullopt;
  return std::string(before >= after ? *median.begin() : *median.end());
}

void LoadMeter::GiveAway(std::string_view key, LoadMeter& left) {
  const auto leaves = [&](const std::string& row) { return row < key; };
  std::ranges::copy_if(samples_, std::back_inserter(left.samples_), leaves);
  const double share =
      samples_.empty() ? 0.5 : static_cast<double>(left.samples_.size()) / static_cast<double>(samples_.size());
  std::erase_if(samples_, leaves);
  left.decayed_ = decayed_;
  left.weight_ = weight_ * share;
  weight_ -= left.weight_;
}

}  // namespace tabletop::tablet
