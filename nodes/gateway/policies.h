// A table's access lists, as an IAM policy. Each list is a role:
//
//   roles/bigtable.admin      families/NAME/readers      families/NAME/writers
//
// A member is "user:PRINCIPAL", or "allAuthenticatedUsers". A role that a policy leaves out is nobody's.
#pragma once

#include "nodes/gateway/context.h"

namespace tabletop::gateway {

Task<absl::StatusOr<iam::Policy>> GetIamPolicy(const Context& context, iam::GetIamPolicyRequest& request);
Task<absl::StatusOr<iam::Policy>> SetIamPolicy(const Context& context, iam::SetIamPolicyRequest& request);

}  // namespace tabletop::gateway
