#include "engine/model/key_range.h"

#include <algorithm>

namespace tabletop {

KeyRange KeyRange::OfRow(std::string_view key) { return {std::string(key), KeyAfter(key)}; }

KeyRange KeyRange::OfPrefix(std::string_view prefix) {
  std::string past(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  if (!past.empty()) past.back() = static_cast<char>(past.back() + 1);
  return {std::string(prefix), std::move(past)};
}

bool KeyRange::Covers(const KeyRange& other) const {
  return other.empty() || (start <= other.start && (end.empty() || (!other.end.empty() && other.end <= end)));
}

KeyRange KeyRange::Intersect(const KeyRange& other) const {
  return {std::max(start, other.start), other.EndsBefore(end) || end.empty() ? other.end : end};
}

std::string KeyAfter(std::string_view key) {
  std::string after(key.size() + 1, '\0');
  key.copy(after.data(), key.size());
  return after;
}

}  // namespace tabletop
