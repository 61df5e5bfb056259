// Column families, to and from the Table Admin API.
#pragma once

#include <string>
#include <vector>

#include "nodes/client/admin_messages.h"
#include "nodes/gateway/api.h"

namespace tabletop::gateway {

absl::StatusOr<Family> ToFamily(const std::string& name, const admin::ColumnFamily& family);
admin::ColumnFamily ToProto(const Family& family);

// `schema` supplies what an update leaves as it is.
absl::StatusOr<std::vector<client::Alteration>> ToAlterations(const admin::ModifyColumnFamiliesRequest& request,
                                                              Schema schema);

}  // namespace tabletop::gateway
