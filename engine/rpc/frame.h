#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/runtime/codec.h"
#include "engine/runtime/hash.h"

namespace tabletop::rpc {

using ClusterId = Id<struct ClusterTag>;
using CallId = Id<struct CallTag>;
using MethodId = uint32_t;

template <typename Request>
inline constexpr MethodId kMethodOf = static_cast<MethodId>(HashName(Request::kName));

// What comes before a message's body: checksum (8 bytes), call (8), method (4), kind (1). The checksum covers the rest
// and is seeded with the cluster's id, so another cluster's messages are turned away like damaged ones.
struct Header {
  enum class Kind : uint8_t { kRequest, kReply, kError, kOneWay };
  static constexpr size_t kSize = 21;

  Kind kind = Kind::kRequest;
  MethodId method = 0;
  CallId call;
};

// `body`, encoded after room for its header.
template <typename Body>
std::string Frame(const Body& body) {
  std::string frame(Header::kSize + codec::Measure(body), '\0');
  codec::Writer writer{frame.data() + Header::kSize};
  codec::PutFields(writer, body);
  return frame;
}

inline std::string_view BodyOf(std::string_view frame) { return frame.substr(Header::kSize); }

void WriteHeader(std::string& frame, const Header& header, ClusterId cluster);
// Nothing if the frame is damaged or from another cluster.
std::optional<Header> ReadHeader(std::string_view frame, ClusterId cluster);

}  // namespace tabletop::rpc
