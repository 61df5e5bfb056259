#pragma once

#include <vector>

#include "engine/model/mutation.h"
#include "nodes/gateway/api.h"

namespace tabletop::gateway {

using Mutations = google::protobuf::RepeatedPtrField<v2::Mutation>;

// Whether they mean the same whatever their table's granularity.
bool HaveWholeMillis(const Mutations& mutations);
// Whether applying them twice is the same as once.
bool AreIdempotent(const Mutations& mutations);

// What a table makes of timestamps.
struct Timekeeping {
  Timestamp granularity = 0;
  WallTime now;
};

// These take the bytes out of what they are given. They refuse only what tablet servers would not.
absl::StatusOr<std::vector<Mutation>> ToMutations(Mutations& mutations, const Timekeeping& time);
absl::StatusOr<std::vector<Mutation>> ToMutations(google::protobuf::RepeatedPtrField<v2::ReadModifyWriteRule>& rules);

// For RowChange::token. FAILED_PRECONDITION if the first try was so long ago that its token may be forgotten.
absl::StatusOr<std::string> ToToken(const v2::Idempotency& idempotency, WallTime now);

}  // namespace tabletop::gateway
