#include "scenarios/workloads/cell_workload.h"

#include <fmt/core.h>

#include <array>

#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

constexpr const char* kGuest = "guest";
constexpr int64_t kMaxIdleSessions = 1'000'000;  // Over a workload's clients.

Task<absl::StatusOr<lock::Node>> KeepReading(Actor& actor, std::string path) {
  lock::Node node;
  CO_RETURN_IF_ERROR(co_await actor.Persist([&] { return Keep(node, actor.connection().cell().Read(path)); }));
  co_return node;
}

Task<absl::Status> Overwrite(lock::Client& cell, std::string path, std::string contents) {
  for (;;) {
    const absl::StatusOr<lock::Node> node = co_await cell.Read(path);
    if (!node.ok() && !absl::IsNotFound(node.status())) co_return node.status();
    const absl::Status written = co_await StatusOf(cell.Write(path, contents, node.ok() ? node->generation : 0));
    if (!absl::IsAborted(written)) co_return written;
  }
}

}  // namespace

Task<bool> Standing::Renew() {
  if (session_ != nullptr && !session_->ended()) co_return false;
  co_await Quit(/*politely=*/false);
  session_ = co_await lock::Session::Open(client_);
  co_return true;
}

Task<> Standing::Quit(bool politely) {
  if (politely && session_ != nullptr) co_await session_->Close();
  handles_.clear();
  session_.reset();
}

Task<absl::StatusOr<lock::Handle*>> Standing::Open(std::string path, lock::OpenOptions options) {
  if (!handles_.contains(path)) {
    CO_ASSIGN_OR_RETURN(std::unique_ptr<lock::Handle> handle, co_await session_->OpenNode(path, std::move(options)));
    handles_[path] = std::move(handle);
  }
  co_return handles_[path].get();
}

CellWorkload::Desk::Desk(Connection& connection)
    : own(connection.cell()), guest_client(connection.CellAs(kGuest)), guest(*guest_client) {}

std::vector<Setting> CellWorkload::List() {
  std::vector<Setting> keys = Workload::List();
  keys.push_back({"quits", Bounded{&quits_, 0, 1}});
  keys.push_back({"idle_sessions", Bounded{&idle_sessions_, 0, kMaxIdleSessions}});
  return keys;
}

absl::Status CellWorkload::Validate() const {
  RETURN_IF_ERROR(Workload::Validate());
  if (idle_sessions_ * options.clients > kMaxIdleSessions) {
    return absl::InvalidArgumentError(fmt::format("idle_sessions: that makes {} over all clients; the limit is {}",
                                                  idle_sessions_ * options.clients, kMaxIdleSessions));
  }
  return LimitValues(lock::kMaxContentsSize);
}

// A change goes through the log of five replicas, so it costs more than a table's.
void CellWorkload::Randomize(Random& random, Duration duration, int64_t operations) {
  Workload::Randomize(random, duration, operations / 2);
  options.rows = random.Pick(std::array{1, 2, 4, 8, 16, 50});
  quits_ = random.Pick(std::array{0.0, 0.0, 0.005, 0.03});
  idle_sessions_ = random.Pick(std::array{0, 0, 0, 2});
}

// The file makes the table's directory, and keeps it there.
Task<absl::Status> CellWorkload::SetUp(Actor& actor) const {
  return Overwrite(actor.connection().cell(), PathOf(actor, "kind"), std::string(kind()));
}

Task<> CellWorkload::Preload(Actor& actor, int64_t row) const {
  const std::string label = actor.NewLabel();
  actor.Begin(history::Kind::kWrite, row).value = label;
  actor.End(co_await Overwrite(actor.connection().cell(), PathOf(actor, row), Fill(label, options.value_size)));
}

Task<> CellWorkload::Read(Actor& actor, int64_t row) const {
  co_await Observe(actor, row, KeepReading(actor, PathOf(actor, row)));
}

Task<> CellWorkload::Step(Actor& actor) const {
  Desk& desk = actor.connection().kept<Desk>(actor.connection());
  if (actor.random().Chance(quits_)) co_await desk.own.Quit(/*politely=*/actor.random().Chance(0.5));
  if (co_await desk.own.Renew()) co_await Arrive(actor, desk);
  while (std::ssize(desk.idle) < idle_sessions_) desk.idle.push_back(co_await lock::Session::Open(desk.own.client()));
  co_await Act(actor, desk);
}

Task<std::optional<CellWorkload::Seen>> CellWorkload::Observe(Actor& actor, int64_t row,
                                                              Task<absl::StatusOr<lock::Node>> fetch) {
  history::Operation& read = actor.Begin(history::Kind::kRead, row);
  absl::StatusOr<lock::Node> node = co_await fetch;
  if (absl::IsNotFound(node.status())) node = lock::Node();
  if (node.ok() && !node->contents.empty()) read.value = actor.Decipher(node->contents, read);
  actor.End(node.status());
  if (!node.ok() || !read.flaw.empty()) co_return std::nullopt;
  co_return Seen{read.value, node->generation};
}

}  // namespace tabletop::workloads
