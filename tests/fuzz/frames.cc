// A connection's bytes, and the RPC frames in them.
#include "engine/rpc/service.h"
#include "nodes/host/wire.h"
#include "tests/fuzz/parts.h"
#include "tests/fuzz/targets.h"
#include "tests/support/simulation.h"

namespace tabletop::fuzz {
namespace {

constexpr rpc::ClusterId kCluster{7};
constexpr size_t kMaxFramesTried = 8;

struct Shout {
  static constexpr std::string_view kName = "fuzz.Shout";
  using Reply = Shout;
  std::string text;
  TT_FIELDS(text);
};

struct Reading {
  Parts messages;
  bool broken = false;

  bool operator==(const Reading&) const = default;
};

Reading ReadStream(std::string_view stream, size_t piece_size) {
  host::WireReader reader;
  Reading reading;
  for (size_t start = 0; start < stream.size(); start += piece_size) {
    for (std::string_view piece = stream.substr(start, piece_size); !piece.empty();) {
      const absl::StatusOr<host::WireReader::Item> item = reader.Next(piece);
      if (!item.ok()) return {reading.messages, true};
      if (const auto* message = std::get_if<std::string>(&*item)) reading.messages.push_back(*message);
    }
    TT_CHECK(reader.held() <= start + piece_size);
  }
  return reading;
}

// `frame`, with that call's id and a good checksum.
std::string Resealed(std::string frame, rpc::CallId call) {
  if (frame.size() < rpc::Header::kSize) return frame;
  StoreFixed(&frame[sizeof(uint64_t)], call.value);
  StoreFixed(frame.data(), Checksum(frame.substr(sizeof(uint64_t)), kCluster.value));
  return frame;
}

// An endpoint makes a call, and is sent each frame in return. Gives whether any was served or taken for the reply.
Task<bool> Withstand(Env& env, Env& other, const Parts& frames) {
  bool understood = false;
  rpc::Endpoint endpoint(env, kCluster);
  rpc::Service service(endpoint);
  service.Serve<Shout>([&](Shout request) -> absl::StatusOr<Shout> {
    understood = true;
    return request;
  });
  for (const std::string& frame : frames) {
    other.SetReceiver([&](Address from, std::string received) {
      const rpc::Header header = rpc::ReadHeader(received, kCluster).value();
      if (header.kind != rpc::Header::Kind::kRequest) return;
      other.Send(from, frame);
      other.Send(from, Resealed(frame, header.call));
    });
    const absl::Status outcome = (co_await endpoint.Call(other.address(), Shout{}, 1s)).status();
    understood |= !absl::IsDeadlineExceeded(outcome);
  }
  co_return understood;
}

bool RunFrames(std::string_view input) {
  Reading reading = ReadStream(input, input.size());
  TT_CHECK(ReadStream(input, 1 + input.size() % 7) == reading);
  if (reading.messages.empty()) return false;
  reading.messages.resize(std::min(reading.messages.size(), kMaxFramesTried));

  sim::Simulator simulator(1, {1, 1, 1});
  sim::Process& subject = test::AddClient(simulator, "subject");
  sim::Process& other = test::AddClient(simulator, "other");
  return test::Await(subject, Withstand(subject.env(), other.env(), reading.messages));
}

std::vector<std::string> FrameSeeds() {
  using enum rpc::Header::Kind;
  std::vector<std::string> seeds;
  for (const auto kind : {kRequest, kReply, kError, kOneWay}) {
    std::string frame = kind == kError ? rpc::Frame(std::pair(absl::StatusCode::kAborted, std::string("no")))
                                       : rpc::Frame(Shout{"hello"});
    rpc::WriteHeader(frame, {kind, rpc::kMethodOf<Shout>}, kCluster);
    std::string& stream = seeds.emplace_back(host::EncodeGreeting({kCluster, MakeAddress(1, 1)}));
    host::AppendMessage(stream, frame);
    host::AppendMessage(stream, "");
  }
  return seeds;
}

}  // namespace

const Target kFrames{"frames", RunFrames, FrameSeeds};

}  // namespace tabletop::fuzz
