#include "scenarios/workloads/groups.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <array>

#include "engine/runtime/describe.h"

namespace tabletop::workloads {
namespace {

absl::Status SetOption(LocalityGroup& group, const std::string& word) {
  if (word == "uncompressed") {
    group.compression = Compression::kNone;
  } else if (word == "lz4") {
    group.compression = Compression::kLz4;
  } else if (word == "zstd" || (word.starts_with("zstd:") && absl::SimpleAtoi(word.substr(5), &group.zstd_level))) {
    group.compression = Compression::kZstd;
  } else if (word == "long-range") {
    group.long_range = true;
  } else if (word == "in-memory") {
    group.in_memory = true;
  } else if (word == "no-bloom") {
    group.bloom_filter = false;
  } else if (const absl::StatusOr<ByteCount> size = ParseBytes(word); size.ok()) {
    group.block_size = *size;
  } else {
    return absl::InvalidArgumentError(
        fmt::format("{} is no option of a locality group; give uncompressed, lz4, zstd, zstd:LEVEL, long-range, "
                    "in-memory, no-bloom or a block size",
                    Quote(word)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Schema> Arrange(std::vector<Family> families, std::string_view groups) {
  Schema schema;
  for (const std::string& options : std::vector<std::string>(absl::StrSplit(std::string(groups), ','))) {
    LocalityGroup group{.name = schema.groups.empty() ? "" : fmt::format("group{}", schema.groups.size())};
    for (const std::string& word : std::vector<std::string>(absl::StrSplit(options, ' ', absl::SkipEmpty()))) {
      RETURN_IF_ERROR(SetOption(group, word));
    }
    schema.groups.push_back(std::move(group));
  }
  for (Family& family : families) {
    family.id = schema.NextFamilyId();
    family.group = schema.groups[schema.families.size() % schema.groups.size()].name;
    schema.families.push_back(std::move(family));
  }
  RETURN_IF_ERROR(Validate(schema));
  return schema;
}

std::string RandomGroups(Random& random) {
  std::vector<std::string> groups(random.Pick(std::array{0, 1, 2, 2, 3}));
  for (std::string& group : groups) {
    group = random.Pick(std::array{"uncompressed", "uncompressed", "lz4", "lz4", "lz4", "zstd:-3", "zstd:1", "zstd"});
    if (group == "zstd" && random.Chance(0.3)) group += " long-range";
    if (random.Chance(0.3)) group += " in-memory";
    if (random.Chance(0.3)) group += " no-bloom";
    if (random.Chance(0.5)) group += random.Pick(std::array{" 256B", " 1KiB", " 64KiB"});
  }
  return fmt::to_string(fmt::join(groups, ", "));
}

}  // namespace tabletop::workloads
