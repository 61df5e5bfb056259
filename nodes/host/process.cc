#include "nodes/host/process.h"

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>
#include <csignal>
#include <ctime>
#include <random>

#include "engine/runtime/scope.h"
#include "nodes/host/event_log.h"
#include "nodes/host/local_disk.h"
#include "nodes/host/names.h"
#include "nodes/host/transport.h"
#include "nodes/host/workers.h"

namespace tabletop::host {
namespace {

constexpr size_t kDiskThreads = 8;
constexpr size_t kOffloadThreads = 2;
constexpr size_t kResolverThreads = 1;

Duration ReadClock(clockid_t clock) {
  timespec now{};
  TT_CHECK(clock_gettime(clock, &now) == 0);
  return std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec);
}

uint64_t FreshSeed() {
  std::random_device entropy;
  return std::uniform_int_distribution<uint64_t>()(entropy);
}

class LinuxEnv final : public Env, public Process {
 public:
  absl::Status Open(const Options& options) {
    ASSIGN_OR_RETURN(log_, EventLog::Open(options.name, options.log_file));
    ASSIGN_OR_RETURN(disk_, OpenLocalDisk(options.directory, disk_workers_));
    ASSIGN_OR_RETURN(const Address address, LookUp(options.listen));
    const auto receive = [this](Address from, std::string message) {
      Deliver(from, std::move(message));
      Turn();
    };
    ASSIGN_OR_RETURN(transport_, Transport::Listen(io_, *this, address, receive));
    return absl::OkStatus();
  }

  absl::Status Run(const Program& program) override {
    TT_CHECK(!halted());
    AwaitSignal();
    Scope scope(*this);
    scope.Spawn(RunThenStop(program));
    Turn();
    io_.run();
    return outcome_;
  }

  void Post(std::function<void()> work) override {
    asio::post(io_, [this, work = std::move(work)] {
      work();
      Turn();
    });
  }

  void RequestStop() override {
    Post([this] { stop_requested().Raise(); });
  }

  // Unlike CLOCK_MONOTONIC, this counts the time that the machine spends suspended, as a lease must.
  Time Now() const override { return Time(ReadClock(CLOCK_BOOTTIME)); }
  WallTime WallNow() const override { return WallTime(ReadClock(CLOCK_REALTIME)); }
  Random& random() override { return random_; }
  Disk& disk() override { return *disk_; }
  Address address() const override { return transport_->address(); }
  void Send(Address to, std::string message) override { transport_->Send(to, message); }

  Task<absl::StatusOr<Address>> Resolve(std::string name) override {
    return resolver_workers_.Compute([name = std::move(name)] { return LookUp(name); });
  }

  Task<> Offload(ByteCount /*bytes*/, std::function<void()> work) override {
    co_await offload_workers_.Run(std::ref(work), Workers::OnCancel::kWait);
  }

 private:
  void Record(const Event& event) override { log_->Write(WallNow(), event); }

  void OnExit(std::string_view reason) override {
    Emit(Exited{std::string(reason)});
    outcome_ = absl::AbortedError(std::string(reason));
    io_.stop();
  }

  Task<> RunThenStop(const Program& program) {
    co_await program(*this);
    Halt();
    // This waits its turn behind the writes of the program's last messages.
    asio::post(io_, [this] { io_.stop(); });
  }

  void AwaitSignal() {
    signals_.async_wait([this](asio::error_code error, int /*signal*/) {
      if (error) return;
      RequestStop();
      AwaitSignal();
    });
  }

  // Runs whatever is ready, and sets the alarm. One that rings early is cheaper than moving it at every turn.
  void Turn() {
    RunTurn();
    if (halted() || NextDeadline() >= alarm_at_) return;
    alarm_at_ = NextDeadline();
    alarm_.expires_after(alarm_at_ - Now());
    alarm_.async_wait([this](asio::error_code error) {
      if (error) return;
      alarm_at_ = kNever;
      Turn();
    });
  }

  Workers WorkersOn(asio::thread_pool& pool) {
    return {*this, [&pool](std::function<void()> job) { asio::post(pool, std::move(job)); },
            [this](std::function<void()> finish) { Post(std::move(finish)); }};
  }

  asio::io_context io_{1};
  asio::steady_timer alarm_{io_};
  Time alarm_at_ = kNever;
  asio::signal_set signals_{io_, SIGTERM, SIGINT};
  Random random_{FreshSeed()};
  absl::Status outcome_;
  std::unique_ptr<EventLog> log_;
  std::unique_ptr<Disk> disk_;
  std::unique_ptr<Transport> transport_;

  // Each kind of work has its own threads, so that a stalled disk holds up nothing else. The pools come last, so
  // that their threads are gone before anything that they use.
  Workers disk_workers_ = WorkersOn(disk_pool_);
  Workers offload_workers_ = WorkersOn(offload_pool_);
  Workers resolver_workers_ = WorkersOn(resolver_pool_);
  asio::thread_pool disk_pool_{kDiskThreads};
  asio::thread_pool offload_pool_{kOffloadThreads};
  asio::thread_pool resolver_pool_{kResolverThreads};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Process>> Process::Create(const Options& options) {
  auto env = std::make_unique<LinuxEnv>();
  RETURN_IF_ERROR(env->Open(options));
  return std::unique_ptr<Process>(std::move(env));
}

}  // namespace tabletop::host
