#include "scenarios/cli/search_arguments.h"

namespace tabletop::cli {

absl::StatusOr<search::Seeds> ReadSeeds(const std::optional<std::string>& text, const search::Seeds& usual) {
  if (!text) return usual;
  absl::StatusOr<search::Seeds> seeds = search::Seeds::Parse(*text);
  RETURN_IF_ERROR(AboutOption("--seeds", seeds.status()));
  return seeds;
}

absl::StatusOr<search::Pool::Options> LabArguments::Read() const {
  search::Pool::Options options;
  int64_t count = 0;
  RETURN_IF_ERROR(ReadOption({"--jobs", Bounded{&count, 1, search::Pool::kMaxJobs}}, jobs));
  RETURN_IF_ERROR(ReadOption({"--stall-limit", Bounded{&options.stall_limit, 100ms, 24h}}, stall_limit));
  options.jobs = count;
  return options;
}

}  // namespace tabletop::cli
