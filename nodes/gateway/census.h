#pragma once

#include <google/protobuf/descriptor.h>

#include <string_view>

#include "engine/runtime/status.h"

namespace tabletop::gateway {

// The fields of an encoded message, at every depth. Two bytes can parse into a hundred, so this refuses a request with
// more than any legal one has, before it takes the memory.
absl::StatusOr<size_t> CountFields(std::string_view bytes, const google::protobuf::Descriptor& type);

// INVALID_ARGUMENT, for bytes that are no message of that type.
absl::Status Malformed(const google::protobuf::Descriptor& type);

}  // namespace tabletop::gateway
