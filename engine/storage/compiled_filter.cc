#include "engine/storage/compiled_filter.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <utility>
#include <vector>

#include "engine/runtime/describe.h"
#include "engine/runtime/random.h"

namespace tabletop::storage {
namespace {

// A short pattern can repeat its way to a large program, so the size of a filter does not bound these.
constexpr int kMaxRegexInstructions = 100'000;   // In all of a filter's patterns.
constexpr ByteCount kMaxRegexMemory = 2 * kMiB;  // For each.
constexpr size_t kQuotedPatternSize = 100;

// Clients name a family or a column by a pattern, and compiling one costs many times what reading a row does.
bool IsLiteral(std::string_view pattern) {
  return pattern.find_first_of(R"(\.+*?()|[]{}^$)") == std::string_view::npos;
}

class FilterCompiler {
 public:
  using Result = absl::StatusOr<stages::Pointer>;

  explicit FilterCompiler(const Schema& schema) : schema_(schema) {}

  Result Compile(const Filter& filter) { return std::visit(*this, filter.kind); }

  Result operator()(const filters::PassAll&) const { return stages::Timestamps({}); }
  Result operator()(const filters::BlockAll&) const { return stages::Families({}); }
  Result operator()(const filters::RowKeyRegex& regex) { return Matching(regex.pattern, stages::Rows); }
  Result operator()(const filters::ValueRegex& regex) { return Matching(regex.pattern, stages::Values); }
  Result operator()(const filters::TimestampRange& times) const { return stages::Timestamps(times.range); }
  Result operator()(const filters::SkipCells& skip) const { return stages::RowSlice(skip.count, UINT64_MAX); }
  Result operator()(const filters::CellsPerRow& limit) const { return stages::RowSlice(0, limit.count); }
  Result operator()(const filters::CellsPerColumn& limit) const { return stages::ColumnLimit(limit.count); }
  Result operator()(const filters::Sink&) const { return stages::Sink(); }
  Result operator()(const filters::Chain& chain) { return Joining(chain.members, stages::Chain); }
  Result operator()(const filters::Interleave& pool) { return Joining(pool.members, stages::Interleave); }
  Result operator()(const filters::Conditional& choice) { return Joining(choice.members, stages::Conditional); }

  Result operator()(const filters::QualifierRegex& regex) {
    if (IsLiteral(regex.pattern)) return stages::Qualifier(regex.pattern);
    return Matching(regex.pattern, stages::Qualifiers);
  }

  Result operator()(const filters::FamilyRegex& regex) {
    return Matching(regex.pattern, [&](const stages::Test& matches) {
      FamilySet families;
      for (const Family& family : schema_.families) {
        if (matches(family.name)) families.Insert(family.id);
      }
      return stages::Families(std::move(families));
    });
  }

  Result operator()(const filters::RowSample& sample) const {
    return stages::Rows([sample](std::string_view row) { return Random(sample.seed, row).Chance(sample.probability); });
  }

  Result operator()(const filters::ColumnRange& range) const {
    return stages::Columns(schema_.Find(range.family)->id, range.qualifiers);
  }

  Result operator()(const filters::ValueRange& range) const {
    return stages::Values([&range](std::string_view value) { return range.values.Contains(value); });
  }

  Result operator()(const filters::StripValue&) const {
    return stages::Alter([](Copy& copy) { copy.stripped = true; });
  }

  Result operator()(const filters::ApplyLabel& apply) const {
    return stages::Alter([&apply](Copy& copy) { copy.label = apply.label; });
  }

 private:
  Result Matching(const std::string& pattern, auto make_stage) {
    if (IsLiteral(pattern)) return make_stage([&pattern](std::string_view text) { return text == pattern; });
    RE2::Options options;
    options.set_encoding(RE2::Options::EncodingLatin1);
    options.set_log_errors(false);
    options.set_never_capture(true);
    options.set_max_mem(kMaxRegexMemory);
    const auto regex = std::make_shared<const RE2>(pattern, options);
    const auto refuse = [&](std::string_view cause) {
      return absl::InvalidArgumentError(
          fmt::format("filter: the pattern {} {}", Quote(pattern.substr(0, kQuotedPatternSize)), cause));
    };
    if (!regex->ok()) return refuse(fmt::format("is not valid RE2: {}", Quote(regex->error())));
    instructions_ += regex->ProgramSize();
    if (instructions_ > kMaxRegexInstructions) {
      return refuse(fmt::format("takes the filter past {} RE2 instructions; repeat less", kMaxRegexInstructions));
    }
    return make_stage([regex](std::string_view text) { return RE2::FullMatch({text.data(), text.size()}, *regex); });
  }

  Result Joining(const std::vector<Filter>& members, stages::Pointer make_stage(std::vector<stages::Pointer>)) {
    std::vector<stages::Pointer> compiled;
    for (const Filter& member : members) {
      ASSIGN_OR_RETURN(compiled.emplace_back(), Compile(member));
    }
    return make_stage(std::move(compiled));
  }

  const Schema& schema_;
  int instructions_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<CompiledFilter>> CompiledFilter::Compile(const Filter& filter, const Schema& schema) {
  ASSIGN_OR_RETURN(const uint64_t work, WorkOf(filter, schema));
  FilterCompiler compiler(schema);
  ASSIGN_OR_RETURN(stages::Pointer root, compiler.Compile(filter));
  return std::unique_ptr<CompiledFilter>(new CompiledFilter(std::move(root), work));
}

bool CompiledFilter::Needs(FamilyId family) const {
  const Reach reach = root_->ReachOf(family);
  return reach.pass || reach.affect;
}

void CompiledFilter::StartRow(std::string_view row) {
  root_->StartRow(row);
  root_->StartPass();
  deciding_ = root_->Undecided();
}

void CompiledFilter::Decide() {
  deciding_->decided = true;
  root_->StartPass();
  deciding_ = root_->Undecided();
}

Place CompiledFilter::Apply(const LiveCell& cell) {
  Copies copies(1);
  output_.clear();
  const Place wanted = root_->Apply(cell, copies, output_);
  output_.insert(output_.end(), copies.begin(), copies.end());
  if (deciding()) output_.clear();
  return wanted;
}

}  // namespace tabletop::storage
