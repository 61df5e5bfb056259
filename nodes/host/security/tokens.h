// Bearer tokens for a gateway's clients. A token file holds only their hashes, so a token is seen once, when it is
// made. To renew one, add another for the same principal, hand it out, and revoke the first.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/units.h"

namespace tabletop::security {

struct TokenInfo {
  std::string id;  // Names the token, and gives nothing away.
  std::string principal;
  WallTime created;
};

struct NewToken {
  TokenInfo info;
  std::string secret;  // What the client sends after "Bearer ".
};

// Makes the file if there is none. A principal is 1 to 256 printable ASCII characters, with no space.
absl::StatusOr<NewToken> AddToken(const std::string& file, const std::string& principal);
// Removes the token with that id, or all of that principal's, and gives them. NOT_FOUND if there is none.
absl::StatusOr<std::vector<TokenInfo>> RevokeTokens(const std::string& file, const std::string& id_or_principal);
// Oldest first. A file that does not exist holds none.
absl::StatusOr<std::vector<TokenInfo>> ListTokens(const std::string& file);

// Looks tokens up in a file as it is at that moment. Any thread may use it, and copies share their cache.
class TokenChecker {
 public:
  explicit TokenChecker(std::string file);

  // UNAUTHENTICATED for a token that is not in the file. UNAVAILABLE for all while the file is damaged, or has gone
  // or been emptied, as it is for a moment when another is copied over it.
  absl::StatusOr<std::string> PrincipalOf(std::string_view secret) const;

 private:
  struct Cache;

  std::shared_ptr<Cache> cache_;
};

}  // namespace tabletop::security
