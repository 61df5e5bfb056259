#include <fmt/core.h>

#include <algorithm>

#include "nodes/client/admin.h"
#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/errand.h"
#include "scenarios/workloads/kinds.h"

namespace tabletop::workloads {
namespace {

// Reads and writes its table as `register` does. Now and then a client breaks off to run an errand on a table of its
// own, or to administer the shared table while the others go on using it.
class Administration : public Workload {
  static constexpr int64_t kRowsCopied = 32;

  std::vector<Setting> List() override {
    std::vector<Setting> keys = Workload::List();
    keys.push_back({"errands", Bounded{&errands_, 0, 1}});
    return keys;
  }

  void Randomize(Random& random, Duration duration, int64_t operations) override {
    Workload::Randomize(random, duration, operations);
    options.clients = std::max<int64_t>(options.clients, 4);
    errands_ = std::min(1.0, static_cast<double>(random.Between(8, 24)) / static_cast<double>(operations));
  }

  Task<> Step(Actor& actor) const override {
    if (actor.random().Chance(errands_)) {
      actor.Complain(co_await Administer(actor, actor.table().name() + "-" + actor.NewLabel()));
    } else if (const int64_t row = actor.PickRow(); actor.random().Chance(0.4)) {
      co_await actor.Read(row);
    } else {
      co_await WriteOrDeleteCell(actor, row);
    }
  }

  Task<absl::Status> Administer(Actor& actor, std::string name) const {
    if (actor.random().Chance(0.55)) co_return co_await RunErrand(actor, name);
    client::Admin admin(actor.client());
    const std::string& shared = actor.table().name();
    const Time deadline = actor.env().Now() + kErrandDeadline;
    if (actor.random().Chance(0.2)) co_return co_await admin.Compact(shared, deadline);
    if (actor.random().Chance(0.15)) co_return co_await SampleKeys(actor, deadline);

    // A snapshot is a read of each row, at some instant after it was asked for.
    const int64_t first = std::max<int64_t>(0, actor.PickRow() - kRowsCopied / 2);
    CO_RETURN_IF_ERROR(co_await actor.ScanCopy(first, std::min(options.rows, first + kRowsCopied), name,
                                               Copy(admin, shared, name, deadline), kErrandDeadline));
    // The copy shares the table's files, but not its fate.
    const RowChange change{.row = KeyOf(first), .mutations = SetTo("the copy's")};
    CO_RETURN_IF_ERROR((co_await actor.client().Mutate(name, change, deadline)).status());
    co_return co_await admin.DropTable(name, deadline);
  }

  static Task<absl::Status> Copy(client::Admin& admin, std::string table, std::string copy, Time deadline) {
    CO_RETURN_IF_ERROR(co_await admin.TakeSnapshot(table, copy, deadline));
    CO_RETURN_IF_ERROR(co_await admin.Restore(copy, copy, deadline));
    co_return co_await admin.DeleteSnapshot(copy, deadline);
  }

  static Task<absl::Status> SampleKeys(Actor& actor, Time deadline) {
    CO_ASSIGN_OR_RETURN(const auto samples, co_await actor.client().SampleKeys(actor.table().name(), deadline, kKiB));
    const auto disorder = std::ranges::adjacent_find(samples, [](const KeySample& left, const KeySample& right) {
      return left.key.empty() || (!right.key.empty() && right.key <= left.key) || right.offset < left.offset;
    });
    if (!samples.empty() && samples.back().key.empty() && disorder == samples.end()) co_return absl::OkStatus();
    co_return absl::InternalError(fmt::format("{} samples of keys do not ascend to the table's end", samples.size()));
  }

  double errands_ = 0.01;  // The share of steps.
};

}  // namespace

std::unique_ptr<Workload> NewAdministration() { return New<Administration>(); }

}  // namespace tabletop::workloads
