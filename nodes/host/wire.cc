#include "nodes/host/wire.h"

#include <algorithm>

#include "engine/runtime/env.h"

namespace tabletop::host {
namespace {

using Length = uint32_t;

constexpr std::string_view kMagic = "TTP1";
constexpr size_t kClusterAt = 4;
constexpr size_t kAddressAt = 12;
constexpr size_t kGreetingSize = 20;

std::string_view Diagnose(std::string_view opening) {
  const bool tls_record = opening.starts_with("\x16\x03") || opening.starts_with("\x15\x03");
  if (tls_record) return "it speaks TLS, and this process has no certificate";
  if (opening.starts_with(kMagic.substr(0, 3))) return "it speaks another version of Tabletop's protocol";
  return "it does not speak Tabletop's protocol";
}

}  // namespace

std::string EncodeGreeting(const Greeting& greeting) {
  std::string bytes(kMagic);
  AppendFixed(bytes, greeting.cluster.value);
  AppendFixed(bytes, greeting.address.value);
  return bytes;
}

void AppendMessage(std::string& stream, std::string_view message) {
  AppendFixed<Length>(stream, message.size());
  stream += message;
}

absl::StatusOr<WireReader::Item> WireReader::Next(std::string_view& input) {
  if (stage_ == Stage::kGreeting) return NextGreeting(input);
  if (stage_ == Stage::kLength) {
    if (!Fill(input, sizeof(Length))) return Unfinished{};
    length_ = LoadFixed<Length>(std::exchange(part_, {}));
    if (length_ > kMaxMessageSize) return absl::DataLossError("it announced a message that is too long");
    stage_ = Stage::kBody;
  }
  if (!Fill(input, length_)) return Unfinished{};
  stage_ = Stage::kLength;
  return std::exchange(part_, {});
}

absl::StatusOr<WireReader::Item> WireReader::NextGreeting(std::string_view& input) {
  const bool whole = Fill(input, kGreetingSize);
  if (!kMagic.starts_with(part_.substr(0, kMagic.size()))) return absl::DataLossError(std::string(Diagnose(part_)));
  if (!whole) return Unfinished{};
  const std::string bytes = std::exchange(part_, {});
  const Greeting greeting{{LoadFixed<uint64_t>(bytes, kClusterAt)}, {LoadFixed<uint64_t>(bytes, kAddressAt)}};
  if (!greeting.address) return absl::DataLossError("it gave no address");
  stage_ = Stage::kLength;
  return greeting;
}

bool WireReader::Fill(std::string_view& input, size_t size) {
  const size_t count = std::min(size - part_.size(), input.size());
  constexpr size_t kGrowth = 8;  // Room is not resident until it is filled, and each move is a copy.
  if (const size_t needed = part_.size() + count; needed > part_.capacity()) {
    part_.reserve(std::min(size, kGrowth * needed));
  }
  part_ += input.substr(0, count);
  input.remove_prefix(count);
  return part_.size() == size;
}

}  // namespace tabletop::host
