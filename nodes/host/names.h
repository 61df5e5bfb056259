#pragma once

#include <string>

#include "engine/runtime/address.h"

namespace tabletop::host {

// Finds the IPv4 address of "host:port", and may block while it does. INVALID_ARGUMENT if `name` has another form;
// UNAVAILABLE if the host does not resolve.
absl::StatusOr<Address> LookUp(const std::string& name);

// "10.0.0.1:7000".
std::string FormatAddress(Address address);

}  // namespace tabletop::host
