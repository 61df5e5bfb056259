#include "engine/rpc/service.h"
#include "tests/real/world.h"
#include "tests/support/assertions.h"

namespace tabletop::test {
namespace {

constexpr rpc::ClusterId kCluster{42};
constexpr Duration kAmple = 30s;

// Adds to the peer's total after a delay, and gives the new total.
struct Add {
  static constexpr std::string_view kName = "test.Add";
  struct Reply {
    int64_t total = 0;
    TT_FIELDS(total);
  };
  int64_t amount = 0;
  Duration delay{};
  TT_FIELDS(amount, delay);
};

struct Bump {
  static constexpr std::string_view kName = "test.Bump";
  TT_FIELDS();
};

struct Unserved {
  static constexpr std::string_view kName = "test.Unserved";
  using Reply = Empty;
  TT_FIELDS();
};

// Add's name, with a field of the wrong type.
struct GarbledAdd {
  static constexpr std::string_view kName = Add::kName;
  using Reply = Add::Reply;
  std::string amount;
  TT_FIELDS(amount);
};

Task<> RunAdder(Env& env) {
  int64_t total = 0;
  rpc::Endpoint endpoint(env, kCluster);
  rpc::Service service(endpoint);
  service.Serve<Add>([&](Add request) -> Task<absl::StatusOr<Add::Reply>> {
    if (request.amount < 0) co_return absl::OutOfRangeError("it only goes up");
    co_await env.Sleep(request.delay);
    co_return Add::Reply{total += request.amount};
  });
  service.Serve<Bump>([&](Bump /*message*/) { ++total; });
  co_await env.stop_requested().Raised();
}

// Messages may be reordered, so this asks until the total is not zero.
Task<int64_t> FirstTotal(rpc::Endpoint& endpoint, Address peer) {
  for (int tries = 0; tries < 1000; ++tries) {
    const int64_t total = (co_await endpoint.Call(peer, Add{.delay = 5ms}, kAmple)).value().total;
    if (total != 0) co_return total;
  }
  co_return 0;
}

std::string BumpFrame(rpc::ClusterId cluster) {
  std::string frame = rpc::Frame(Bump{});
  rpc::WriteHeader(frame, {.kind = rpc::Header::Kind::kOneWay, .method = rpc::kMethodOf<Bump>}, cluster);
  return frame;
}

class Caller {
 public:
  explicit Caller(std::function<Task<>(rpc::Endpoint&)> body) : body_(std::move(body)) {}

  Task<> operator()(Env& env) const {
    rpc::Endpoint endpoint(env, kCluster);
    co_await body_(endpoint);
  }

 private:
  std::function<Task<>(rpc::Endpoint&)> body_;
};

TEST_P(Contract, RequestLongerThanAMessageIsRefusedAtOnce) {
  const Caller caller([&](rpc::Endpoint& endpoint) -> Task<> {
    EXPECT_CODE(kOutOfRange, co_await endpoint.Call(peer_, GarbledAdd{std::string(kMaxMessageSize, 'x')}, kAmple));
  });
  Run(caller, RunAdder);
}

TEST_P(Contract, RepliesFindTheirCallsInAnyOrder) {
  const Caller caller([&](rpc::Endpoint& endpoint) -> Task<> {
    auto slow = endpoint.Call(peer_, Add{10, 200ms}, kAmple);
    auto quick = endpoint.Call(peer_, Add{1}, kAmple);
    EXPECT_EQ((co_await slow).value().total, 11);
    EXPECT_EQ((co_await quick).value().total, 1);
  });
  Run(caller, RunAdder);
}

TEST_P(Contract, RefusalsReachTheCaller) {
  const Caller caller([&](rpc::Endpoint& endpoint) -> Task<> {
    EXPECT_EQ((co_await endpoint.Call(peer_, Add{-1}, kAmple)).status(), absl::OutOfRangeError("it only goes up"));
    EXPECT_CODE(kUnavailable, co_await endpoint.Call(peer_, Unserved{}, kAmple));
    EXPECT_CODE(kInvalidArgument, co_await endpoint.Call(peer_, GarbledAdd{"one"}, kAmple));
  });
  Run(caller, RunAdder);
}

TEST_P(Contract, CallThatTimesOutMayStillTakeEffect) {
  const Caller caller([&](rpc::Endpoint& endpoint) -> Task<> {
    const Time start = endpoint.env().Now();
    EXPECT_CODE(kDeadlineExceeded, co_await endpoint.Call(peer_, Add{7, 200ms}, 5ms));
    EXPECT_GE(endpoint.env().Now() - start, 5ms);
    EXPECT_EQ(co_await FirstTotal(endpoint, peer_), 7);
  });
  Run(caller, RunAdder);
}

TEST_P(Contract, OneWayMessageIsHandled) {
  const Caller caller([&](rpc::Endpoint& endpoint) -> Task<> {
    endpoint.Tell(peer_, Bump{});
    EXPECT_EQ(co_await FirstTotal(endpoint, peer_), 1);
  });
  Run(caller, RunAdder);
}

TEST_P(Contract, AnotherClustersCallGoesUnanswered) {
  Run(
      [&](Env& env) -> Task<> {
        {
          rpc::Endpoint stranger(env, kCluster.Next());
          EXPECT_CODE(kDeadlineExceeded, co_await stranger.Call(peer_, Add{5}, 50ms));
        }
        rpc::Endpoint member(env, kCluster);
        EXPECT_EQ((co_await member.Call(peer_, Add{1}, kAmple)).value().total, 1);
      },
      RunAdder);
}

TEST_P(Contract, FrameWithAnyBitFlippedOrAnyTailMissingIsIgnored) {
  const Caller caller([&](rpc::Endpoint& endpoint) -> Task<> {
    const std::string intact = BumpFrame(kCluster);
    for (size_t bit = 0; bit < 8 * intact.size(); ++bit) {
      std::string damaged = intact;
      damaged[bit / 8] ^= 1 << bit % 8;
      endpoint.env().Send(peer_, damaged);
      endpoint.env().Send(peer_, intact.substr(0, bit / 8));
    }
    endpoint.env().Send(peer_, intact);
    EXPECT_EQ(co_await FirstTotal(endpoint, peer_), 1);
  });
  Run(caller, RunAdder);
}

}  // namespace
}  // namespace tabletop::test
