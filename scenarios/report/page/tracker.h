#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "engine/runtime/describe.h"
#include "scenarios/report/page/data.h"

namespace tabletop::page {

// Makes a Track of the states that things pass through. When the past outgrows its budget, the grain doubles, and the
// spans that fall wholly between two multiples of it are forgotten.
template <typename Key, typename State>
class Tracker {
 public:
  // `budget` is about what the track may take in the page.
  explicit Tracker(ByteCount budget) : budget_(budget) {}

  // Ends the thing's last state, if it has one.
  void Open(Time now, const Key& key, State state) {
    Close(now, key);
    open_.emplace(key, Span<State>{now, kNever, std::move(state)});
  }

  // `at` may be in the past.
  void Close(Time at, const Key& key) {
    auto node = open_.extract(key);
    if (!node) return;
    node.mapped().until = at;
    if (!Shows(node.mapped())) return;
    const ByteCount size = Describe(node.mapped()).size();
    past_.emplace_back(std::move(node.mapped()), size);
    for (size_ += size; size_ > budget_ && grain_ < kForever;) Coarsen();
  }

  // Null if the thing has no state now.
  const Span<State>* Find(const Key& key) const {
    const auto found = open_.find(key);
    return found == open_.end() ? nullptr : &found->second;
  }
  size_t open() const { return open_.size(); }

  Track<State> Finish(Time end) {
    while (!open_.empty()) Close(end, Key(open_.begin()->first));
    Track<State> track{grain_};
    track.spans.reserve(past_.size());
    for (auto& [span, size] : past_) track.spans.push_back(std::move(span));
    std::ranges::sort(track.spans, {}, &Span<State>::from);
    return track;
  }

 private:
  bool Shows(const Span<State>& span) const {
    if (span.until <= span.from) return false;
    return grain_ == 0s || (span.until.time_since_epoch() - 1ns) / grain_ * grain_ >= span.from.time_since_epoch();
  }

  void Coarsen() {
    grain_ = std::max<Duration>(2 * grain_, 1ms);
    std::erase_if(past_, [&](const auto& entry) { return !Shows(entry.first); });
    size_ = 0;
    for (const auto& [span, size] : past_) size_ += size;
  }

  ByteCount budget_;
  ByteCount size_ = 0;
  Duration grain_{};
  std::map<Key, Span<State>> open_;
  std::vector<std::pair<Span<State>, ByteCount>> past_;
};

}  // namespace tabletop::page
