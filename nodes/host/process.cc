#include "nodes/host/process.h"

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <csignal>
#include <ctime>
#include <random>

#include "engine/runtime/scope.h"
#include "nodes/host/event_log.h"
#include "nodes/host/events.h"
#include "nodes/host/http.h"
#include "nodes/host/local_disk.h"
#include "nodes/host/metrics.h"
#include "nodes/host/names.h"
#include "nodes/host/thread_pool.h"
#include "nodes/host/transport.h"
#include "nodes/host/usage.h"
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

// Writes begin to fail before the very last block is taken.
bool IsFull(const Disk::Space& space) { return space.free < std::min(16 * kMiB, space.capacity / 50); }

Address Shifted(Address address, int shift) {
  return {address.value - PortOf(address) + static_cast<uint16_t>(PortOf(address) + shift)};
}

class LinuxEnv final : public Env, public Process {
 public:
  absl::Status Open(const Options& options) {
    RaiseMaxDescriptors();
    std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files then reads as a full disk.
    port_shift_ = options.port_shift;
    health_ = options.health;
    on_event_ = options.on_event;
    ASSIGN_OR_RETURN(log_, EventLog::Open(options.name, options.log_file, options.log_level));
    if (!options.directory.empty()) RETURN_IF_ERROR(OpenDisk(options.directory, options.disk_access));
    const auto receive = [this](Address from, std::string message) {
      Deliver(Shifted(from, -port_shift_), std::move(message));
      Turn();
    };
    ASSIGN_OR_RETURN(transport_, Transport::Open(io_, *this, options, receive));
    return options.metrics.empty() ? absl::OkStatus() : OpenMetrics(options.metrics, options.limits);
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
  Disk& disk() override {
    TT_CHECK(disk_ != nullptr);
    return *disk_;
  }
  Address address() const override { return Shifted(transport_->address(), -port_shift_); }
  Address metrics_address() const override { return metrics_port_ != nullptr ? metrics_port_->address() : Address(); }
  void Send(Address to, std::string message) override { transport_->Send(Shifted(to, port_shift_), message); }

  Task<absl::StatusOr<Address>> Resolve(std::string name) override {
    return resolver_workers_.Compute([name = std::move(name)] { return LookUp(name); });
  }

  Task<> Offload(ByteCount /*bytes*/, std::function<void()> work) override {
    co_await offload_workers_.Run(std::ref(work), Workers::OnCancel::kWait);
  }

 private:
  absl::Status OpenDisk(const std::string& directory, DiskAccess access) {
    const auto synced = [this](Duration took) {
      if (metrics_ != nullptr) metrics_->NoteSync(took);
    };
    const auto failed = [this](const absl::Status& error) {
      Emit(DiskFailed{std::string(error.message())});
      if (metrics_ != nullptr) metrics_->NoteDiskError(error.code());
    };
    ASSIGN_OR_RETURN(disk_, LocalDisk::At(directory, access, *this, disk_workers_, {synced, failed}));
    return absl::OkStatus();
  }

  absl::Status OpenMetrics(const std::string& name, const Limits& limits) {
    metrics_ = Metrics::Create();
    SetCallMeter(metrics_.get());
    ASSIGN_OR_RETURN(const Address address, LookUp(name.starts_with(':') ? "127.0.0.1" + name : name));
    const Port::Handler handler = ServeHttp([this](std::string_view path) { return PageAt(path); });
    ASSIGN_OR_RETURN(metrics_port_, Port::Open(io_, *this, address, limits, handler));
    return absl::OkStatus();
  }

  Page PageAt(std::string_view path) {
    if (path != "/metrics" && path != "/healthz") return {404, "try /metrics or /healthz\n"};
    const absl::Status health = Health();
    if (path == "/healthz") return health.ok() ? Page{200, "ok\n"} : Page{503, std::string(health.message()) + "\n"};
    Metrics::Readings readings{.healthy = health.ok(), .network = transport_->Measure()};
    if (disk_ != nullptr) readings.disk = disk_->MeasureNow().value_or(Disk::Space());
    return {200, metrics_->Render(readings)};
  }

  absl::Status Health() {
    if (halted() || stop_requested().raised()) return absl::UnavailableError("it is stopping");
    RETURN_IF_ERROR(transport_->Health());
    if (disk_ != nullptr) {
      ASSIGN_OR_RETURN(const Disk::Space space, disk_->MeasureNow());
      if (IsFull(space)) return absl::ResourceExhaustedError("its disk is full");
    }
    return health_ ? health_() : absl::OkStatus();
  }

  void Record(const Event& event) override {
    log_->Write(Now(), event);
    if (metrics_ != nullptr) metrics_->Count(event);
    if (on_event_) on_event_(event);
  }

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

  Workers WorkersOn(ThreadPool& pool) {
    return {*this, [&pool](std::function<void()> job) { pool.Post(std::move(job)); },
            [this](std::function<void()> finish) { Post(std::move(finish)); }};
  }

  asio::io_context io_{1};
  asio::steady_timer alarm_{io_};
  Time alarm_at_ = kNever;
  asio::signal_set signals_{io_, SIGTERM, SIGINT};
  Random random_{FreshSeed()};
  absl::Status outcome_;
  int port_shift_ = 0;
  std::function<absl::Status()> health_;
  std::function<void(const Event&)> on_event_;
  std::unique_ptr<EventLog> log_;
  std::unique_ptr<Metrics> metrics_;
  std::unique_ptr<LocalDisk> disk_;
  std::unique_ptr<Transport> transport_;
  std::unique_ptr<Port> metrics_port_;

  // Each kind of work has its own threads, so that a stalled disk holds up nothing else. The pools come last, so
  // that their threads are gone before anything that they use.
  Workers disk_workers_ = WorkersOn(disk_pool_);
  Workers offload_workers_ = WorkersOn(offload_pool_);
  Workers resolver_workers_ = WorkersOn(resolver_pool_);
  ThreadPool disk_pool_{kDiskThreads};
  ThreadPool offload_pool_{kOffloadThreads};
  ThreadPool resolver_pool_{kResolverThreads};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Process>> Process::Create(const Options& options) {
  auto env = std::make_unique<LinuxEnv>();
  RETURN_IF_ERROR(env->Open(options));
  return std::unique_ptr<Process>(std::move(env));
}

}  // namespace tabletop::host
