#include "engine/model/filter.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "engine/model/limits.h"

namespace tabletop {
namespace {

// What a filter's parent must know of it.
struct Shape {
  bool labels = false;
  bool sinks = false;
  uint64_t copies = 1;  // The most that it can make of one cell, those that it sinks included.
  uint64_t work = 1;    // The most that it can do for one cell, as kMaxFilterWork counts it.
};

// The one name that a pattern spells out, with or without escapes; empty if it is anything else.
std::string LiteralIn(std::string_view pattern) {
  std::string name;
  bool escaped = false;
  for (const char c : pattern) {
    const bool plain = escaped ? absl::ascii_ispunct(c) : absl::ascii_isalnum(c) || c == '-' || c == '_';
    if (!plain && (escaped || c != '\\')) return "";
    if (plain) name += c;
    escaped = !plain;
  }
  return escaped ? "" : name;
}

class FilterChecker {
 public:
  using Result = absl::StatusOr<Shape>;

  explicit FilterChecker(const Schema& schema) : schema_(schema) {}

  Result Check(const Filter& filter) {
    size_ += 2;
    ASSIGN_OR_RETURN(const Shape shape, std::visit(*this, filter.kind));
    if (size_ > kMaxFilterSize) return Refuse("the filter passes the limit of {}", FormatBytes(kMaxFilterSize));
    if (shape.copies > kMaxFilterCopies) {
      return Refuse("it could make more than {} copies of a cell; chain fewer interleaves", kMaxFilterCopies);
    }
    if (shape.work > kMaxFilterWork) {
      return Refuse("the copies that it makes of a cell could take over {} steps; chain fewer interleaves",
                    kMaxFilterWork);
    }
    return shape;
  }

  // After an error, leads to the member at fault.
  const std::vector<size_t>& path() const { return path_; }

  Result operator()(const filters::PassAll&) const { return Shape{}; }
  Result operator()(const filters::BlockAll&) const { return Shape{}; }
  Result operator()(const filters::StripValue&) const { return Shape{}; }
  Result operator()(const filters::Sink&) const { return Shape{.sinks = true}; }
  Result operator()(const filters::QualifierRegex& regex) { return Holding(regex.pattern); }
  Result operator()(const filters::ValueRegex& regex) { return Holding(regex.pattern); }
  Result operator()(const filters::ValueRange& range) { return Holding(range.values); }
  Result operator()(const filters::SkipCells& skip) const { return Counting(skip.count, 0); }
  Result operator()(const filters::CellsPerRow& limit) const { return Counting(limit.count, 1); }
  Result operator()(const filters::CellsPerColumn& limit) const { return Counting(limit.count, 1); }

  Result operator()(const filters::RowKeyRegex& regex) {
    if (regex.pattern.empty()) return Refuse("the pattern for row keys is empty, and no key is");
    return Holding(regex.pattern);
  }

  Result operator()(const filters::FamilyRegex& regex) {
    const std::string& pattern = regex.pattern;
    if (pattern.find(':') != std::string::npos) return Refuse("a pattern for families may not contain ':'");
    if (const std::string name = LiteralIn(pattern); !name.empty()) RETURN_IF_ERROR(schema_.Require(name).status());
    return Holding(pattern);
  }

  Result operator()(const filters::RowSample& sample) const {
    if (sample.probability > 0 && sample.probability < 1) return Shape{};
    return Refuse("the probability is {}; give one above 0 and below 1", sample.probability);
  }

  Result operator()(const filters::ColumnRange& range) {
    RETURN_IF_ERROR(schema_.Require(range.family).status());
    size_ += range.family.size();
    return Holding(range.qualifiers);
  }

  Result operator()(const filters::TimestampRange& times) const {
    if (times.range.start >= 0 && times.range.end >= 0) return Shape{};
    return Refuse("time range [{}, {}) is negative; give bounds of 0 or more", times.range.start, times.range.end);
  }

  Result operator()(const filters::ApplyLabel& apply) {
    const auto allowed = [](char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-'; };
    if (apply.label.empty() || apply.label.size() > kMaxLabelSize || !std::ranges::all_of(apply.label, allowed)) {
      return Refuse("a label is 1 to {} lower-case letters, digits and '-'", kMaxLabelSize);
    }
    size_ += apply.label.size();
    return Shape{.labels = true};
  }

  Result operator()(const filters::Chain& chain) {
    if (chain.members.size() < 2) return Refuse("a chain needs two members or more");
    return Combine(chain.members, 1, [](Shape& whole, const Shape& member) {
      if (whole.labels && member.labels) return Refuse("an earlier member of the chain has a label; a cell takes one");
      whole.work += whole.copies * member.work;
      whole.copies *= member.copies;
      return absl::OkStatus();
    });
  }

  Result operator()(const filters::Interleave& interleave) {
    if (interleave.members.size() < 2) return Refuse("an interleave needs two members or more");
    return Combine(interleave.members, 0, [](Shape& whole, const Shape& member) {
      whole.work += member.work;
      whole.copies += member.copies;
      return absl::OkStatus();
    });
  }

  Result operator()(const filters::Conditional& conditional) {
    if (conditional.members.size() != 3) return Refuse("a conditional needs a predicate and two arms");
    return Combine(conditional.members, 1, [](Shape& whole, const Shape& member) {
      if (member.sinks) return Refuse("a conditional may not contain a sink");
      whole.work += member.work;
      whole.copies = std::max(whole.copies, member.copies);
      return absl::OkStatus();
    });
  }

 private:
  template <typename... Arguments>
  static absl::Status Refuse(fmt::format_string<const Arguments&...> cause, const Arguments&... arguments) {
    return absl::InvalidArgumentError(fmt::format(cause, arguments...));
  }

  static Result Counting(int64_t count, int64_t least) {
    if (count >= least) return Shape{};
    return Refuse("the count of cells is {}; give {} or more", count, least);
  }

  Shape Holding(std::string_view text) {
    size_ += text.size();
    return {};
  }

  Shape Holding(const ByteRange& range) {
    if (range.end) size_ += range.end->size();
    return Holding(range.start);
  }

  Result Combine(const std::vector<Filter>& members, uint64_t copies, absl::Status add(Shape&, const Shape&)) {
    if (path_.size() == kMaxFilterDepth) return Refuse("filters nest more than {} deep", kMaxFilterDepth);
    Shape whole{.copies = copies};
    for (size_t index = 0; index < members.size() && whole.copies <= kMaxFilterCopies; ++index) {
      path_.push_back(index);
      ASSIGN_OR_RETURN(const Shape member, Check(members[index]));
      RETURN_IF_ERROR(add(whole, member));
      whole.labels |= member.labels;
      whole.sinks |= member.sinks;
      path_.pop_back();
    }
    return whole;
  }

  const Schema& schema_;
  std::vector<size_t> path_;
  ByteCount size_ = 0;
};

}  // namespace

bool Filter::operator==(const Filter&) const = default;

absl::Status Validate(const Filter& filter, const Schema& schema) { return WorkOf(filter, schema).status(); }

absl::StatusOr<uint64_t> WorkOf(const Filter& filter, const Schema& schema) {
  FilterChecker checker(schema);
  const absl::StatusOr<Shape> shape = checker.Check(filter);
  if (shape.ok()) return shape->work;
  std::string place = "filter";
  for (const size_t index : checker.path()) place += fmt::format("[{}]", index);
  return absl::Status(shape.status().code(), fmt::format("{}: {}", place, MessageOf(shape.status())));
}

}  // namespace tabletop
