#include "engine/rpc/frame.h"

namespace tabletop::rpc {
namespace {

constexpr size_t kCallAt = 8;
constexpr size_t kMethodAt = 16;
constexpr size_t kKindAt = 20;

uint64_t ChecksumOf(std::string_view frame, ClusterId cluster) {
  return Checksum(frame.substr(kCallAt), cluster.value);
}

}  // namespace

void WriteHeader(std::string& frame, const Header& header, ClusterId cluster) {
  StoreFixed(&frame[kCallAt], header.call.value);
  StoreFixed(&frame[kMethodAt], header.method);
  StoreFixed(&frame[kKindAt], header.kind);
  StoreFixed(frame.data(), ChecksumOf(frame, cluster));
}

std::optional<Header> ReadHeader(std::string_view frame, ClusterId cluster) {
  if (frame.size() < Header::kSize || LoadFixed<uint64_t>(frame) != ChecksumOf(frame, cluster)) return {};
  return Header{.kind = LoadFixed<Header::Kind>(frame, kKindAt),
                .method = LoadFixed<MethodId>(frame, kMethodAt),
                .call = {LoadFixed<uint64_t>(frame, kCallAt)}};
}

}  // namespace tabletop::rpc
