#include "nodes/host/security/tokens.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <absl/time/time.h>
#include <fmt/core.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <sys/stat.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "engine/runtime/check.h"
#include "engine/runtime/describe.h"
#include "nodes/host/security/private_files.h"

namespace tabletop::security {
namespace {

constexpr char kFormatName[] = "tabletop-tokens";
constexpr char kFormatVersion[] = "1";
constexpr size_t kSecretSize = 32;  // So many random bytes need no salt and no slow hash.
constexpr size_t kIdSize = 12;
constexpr size_t kMaxPrincipalSize = 256;

struct StoredToken {
  std::string hash;
  WallTime created;
  std::string principal;

  TokenInfo info() const { return {hash.substr(0, kIdSize), principal, created}; }
};

std::string HashOf(std::string_view secret) {
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(),
         reinterpret_cast<unsigned char*>(hash.data()));
  return absl::BytesToHexString(hash);
}

std::string NewSecret() {
  std::string bytes(kSecretSize, '\0');
  TT_CHECK(RAND_priv_bytes(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size()) == 1);
  return "tt_" + absl::BytesToHexString(bytes);
}

bool IsPrincipal(std::string_view text) {
  return !text.empty() && text.size() <= kMaxPrincipalSize && std::ranges::all_of(text, absl::ascii_isgraph);
}

std::optional<StoredToken> ParseToken(const std::vector<std::string>& words) {
  absl::Time created;
  if (words.size() != 3 || words[0].size() != 2 * SHA256_DIGEST_LENGTH ||
      !std::ranges::all_of(words[0], absl::ascii_isxdigit) ||
      !absl::ParseTime(absl::RFC3339_sec, words[1], &created, nullptr) || !IsPrincipal(words[2])) {
    return {};
  }
  return StoredToken{absl::AsciiStrToLower(words[0]), absl::ToChronoTime(created), words[2]};
}

absl::StatusOr<std::vector<StoredToken>> ReadTokens(const std::string& file) {
  const absl::StatusOr<std::string> text = ReadWholeFile(file);
  std::vector<StoredToken> tokens;
  if (absl::IsNotFound(text.status())) return tokens;
  RETURN_IF_ERROR(text.status());

  bool headed = false;
  int number = 0;
  for (const auto line : absl::StrSplit(absl::StripPrefix(*text, "\xef\xbb\xbf"), '\n')) {
    ++number;
    const auto refuse = [&](std::string_view why) {
      return absl::FailedPreconditionError(fmt::format("{}:{}: {}", file, number, why));
    };
    const std::vector<std::string> words = absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
    if (words.empty()) continue;
    if (std::exchange(headed, true)) {
      std::optional<StoredToken> token = ParseToken(words);
      if (!token) return refuse("expected a hash, a time and a principal; mend the line or delete it");
      tokens.push_back(*std::move(token));
    } else if (words.size() != 2 || words[0] != kFormatName) {
      return refuse("this is not a token file");
    } else if (words[1] != kFormatVersion) {
      return refuse("a newer version of Tabletop wrote this token file; upgrade to use it");
    }
  }
  return tokens;
}

absl::Status WriteTokens(const std::string& file, const std::vector<StoredToken>& tokens) {
  std::string text = fmt::format("{} {}\n", kFormatName, kFormatVersion);
  for (const StoredToken& token : tokens) {
    const std::string created = absl::FormatTime("%FT%TZ", absl::FromChrono(token.created), absl::UTCTimeZone());
    text += fmt::format("{} {} {}\n", token.hash, created, token.principal);
  }
  return WritePrivateFile(file, text);
}

// Changes whenever the file is replaced, edited or removed.
struct FileStamp {
  int error = 0;
  ino_t inode = 0;
  off_t size = 0;
  std::pair<time_t, int64_t> changed;

  bool operator==(const FileStamp&) const = default;
};

FileStamp StampOf(const std::string& file) {
  struct stat facts{};
  const int error = stat(file.c_str(), &facts) == 0 ? 0 : errno;
  return {error, facts.st_ino, facts.st_size, {facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec}};
}

}  // namespace

absl::StatusOr<NewToken> AddToken(const std::string& file, const std::string& principal) {
  if (!IsPrincipal(principal)) {
    return absl::InvalidArgumentError(
        fmt::format("{} cannot be a principal; use 1 to {} printable ASCII characters, with no space", Quote(principal),
                    kMaxPrincipalSize));
  }
  ASSIGN_OR_RETURN(const Descriptor lock, LockFile(file + ".lock"));
  ASSIGN_OR_RETURN(std::vector<StoredToken> tokens, ReadTokens(file));
  const std::string secret = NewSecret();
  tokens.push_back(
      {HashOf(secret), std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()), principal});
  RETURN_IF_ERROR(WriteTokens(file, tokens));
  return NewToken{tokens.back().info(), secret};
}

absl::StatusOr<std::vector<TokenInfo>> RevokeTokens(const std::string& file, const std::string& id_or_principal) {
  ASSIGN_OR_RETURN(const Descriptor lock, LockFile(file + ".lock"));
  ASSIGN_OR_RETURN(const std::vector<StoredToken> tokens, ReadTokens(file));
  std::vector<StoredToken> kept;
  std::vector<TokenInfo> revoked;
  for (const StoredToken& token : tokens) {
    const bool meant = token.info().id == id_or_principal || token.principal == id_or_principal;
    meant ? revoked.push_back(token.info()) : kept.push_back(token);
  }
  if (revoked.empty()) {
    return absl::NotFoundError(fmt::format("no token has the id or principal {}", Quote(id_or_principal)));
  }
  RETURN_IF_ERROR(WriteTokens(file, kept));
  return revoked;
}

absl::StatusOr<std::vector<TokenInfo>> ListTokens(const std::string& file) {
  ASSIGN_OR_RETURN(const std::vector<StoredToken> tokens, ReadTokens(file));
  std::vector<TokenInfo> list(tokens.size());
  std::ranges::transform(tokens, list.begin(), &StoredToken::info);
  return list;
}

struct TokenChecker::Cache {
  // A failure is not remembered, since it may pass with no change to the file.
  absl::Status Refresh() {
    const FileStamp now = StampOf(file);
    if (stamp == now) return absl::OkStatus();
    if (now.size == 0 && !principals.empty()) return absl::UnavailableError(file + " is being replaced, or is lost");
    ASSIGN_OR_RETURN(const std::vector<StoredToken> tokens, ReadTokens(file));
    principals.clear();
    for (const StoredToken& token : tokens) principals.emplace(token.hash, token.principal);
    stamp = now;
    return absl::OkStatus();
  }

  std::string file;
  std::mutex mutex;
  std::optional<FileStamp> stamp;
  absl::flat_hash_map<std::string, std::string>
      principals;  // By hash, so a look-up's timing tells nothing of a secret.
};

TokenChecker::TokenChecker(std::string file) : cache_(std::make_shared<Cache>()) { cache_->file = std::move(file); }

absl::StatusOr<std::string> TokenChecker::PrincipalOf(std::string_view secret) const {
  const std::string hash = HashOf(secret);
  const std::scoped_lock lock(cache_->mutex);
  if (const absl::Status status = cache_->Refresh(); !status.ok()) return absl::UnavailableError(status.message());
  const auto found = cache_->principals.find(hash);
  if (found == cache_->principals.end()) return absl::UnauthenticatedError("the token is unknown or has been revoked");
  return found->second;
}

}  // namespace tabletop::security
