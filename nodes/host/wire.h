// What crosses a connection between processes. The caller greets, and then the answerer does: the magic "TTP1"
// (4 bytes), a cluster's id (8) and the sender's Address (8). After that each message, either way, is its length (4)
// and its bytes. Numbers are little-endian.
#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "engine/rpc/frame.h"
#include "engine/runtime/address.h"

namespace tabletop::host {

struct Greeting {
  rpc::ClusterId cluster;
  Address address;
};

std::string EncodeGreeting(const Greeting& greeting);
void AppendMessage(std::string& stream, std::string_view message);

// Puts a connection's bytes together again. Its memory follows the bytes received, never a length that is claimed.
class WireReader {
 public:
  struct Unfinished {};
  using Item = std::variant<Unfinished, Greeting, std::string>;

  // Takes bytes from the front of `input` until it has the greeting or a message, or there are none left. DATA_LOSS if
  // they break the protocol, after which it is of no more use.
  absl::StatusOr<Item> Next(std::string_view& input);

  ByteCount held() const { return part_.size(); }
  // Whether the next byte belongs to something that has begun.
  bool midway() const { return stage_ == Stage::kBody || !part_.empty(); }

 private:
  enum class Stage { kGreeting, kLength, kBody };

  // Whether `part_` has reached `size`.
  bool Fill(std::string_view& input, size_t size);
  absl::StatusOr<Item> NextGreeting(std::string_view& input);

  Stage stage_ = Stage::kGreeting;
  size_t length_ = 0;
  std::string part_;
};

}  // namespace tabletop::host
