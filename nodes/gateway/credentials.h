#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>
#include <optional>

#include "nodes/gateway/gateway.h"

namespace tabletop::gateway {

// TLS that follows the files as they change, or plain text if there are none. Fails if they cannot be used now.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeCredentials(const std::optional<TlsFiles>& files);

}  // namespace tabletop::gateway
