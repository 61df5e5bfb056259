// Google's messages.
#pragma once

#include <string>

#include "engine/runtime/units.h"
#include "google/bigtable/admin/v2/bigtable_instance_admin.pb.h"
#include "google/bigtable/admin/v2/bigtable_table_admin.pb.h"
#include "google/bigtable/v2/bigtable.pb.h"
#include "google/bigtable/v2/feature_flags.pb.h"

namespace tabletop::gateway {

namespace v2 = google::bigtable::v2;
namespace admin = google::bigtable::admin::v2;
namespace iam = google::iam::v1;

using Nothing = google::protobuf::Empty;
using google::longrunning::Operation;

inline google::protobuf::Duration ToProto(Duration duration) {
  google::protobuf::Duration proto;
  proto.set_seconds(duration / 1s);
  proto.set_nanos(static_cast<int32_t>((duration % 1s).count()));
  return proto;
}

// Every long-running operation is done by the time that its call returns.
inline Operation Finished(const std::string& name, const google::protobuf::Message& metadata,
                          const google::protobuf::Message& result) {
  Operation operation;
  operation.set_name("operations/" + name);
  operation.set_done(true);
  operation.mutable_metadata()->PackFrom(metadata);
  operation.mutable_response()->PackFrom(result);
  return operation;
}

}  // namespace tabletop::gateway
