#include "nodes/client/client.h"
#include "nodes/client/events.h"
#include "scenarios/checks/kinds.h"
#include "scenarios/history/events.h"

namespace tabletop::checks {
namespace {

// Once the faults stop, every row is served and every call answered in time, and every tablet takes writes.
class Recovery : public Check {
 public:
  using Check::Check;

 private:
  void OnEvent(Time /*now*/, const sim::Process& process, const Event& event) override {
    if (const auto* refusal = event.As<client::LoadFailed>(); refusal != nullptr && scene().faults_lifted) {
      clue_ = fmt::format("\n{} could not load a tablet: {}", process.full_name(), refusal->reason);
    }
    if (const auto* stuck = event.As<history::ClientStuck>()) stuck_ = *stuck;
  }

  Task<std::string> Inspect(const Audit& audit) override {
    if (const history::UnreadRows& unread = scene().unread; unread.count() > 0) {
      SetFailure(fmt::format("{} of the rows were not served within {} of the faults' end:{}{}", unread.count(),
                             FormatDuration(scene().RecoveryLimit()), unread.Describe(), clue_));
      co_return "";
    }
    if (stuck_) {
      SetFailure(fmt::format("{} was still waiting for {}, {} after the faults' end{}", stuck_->client,
                             stuck_->awaited.empty() ? "an answer" : stuck_->awaited,
                             FormatDuration(scene().RecoveryLimit()), clue_));
      co_return "";
    }
    for (const client::Descriptor& tablet : audit.tablets) {
      // Deleting a row that does not exist goes through the log like any other write.
      const std::string row = KeyAfter(tablet.range.start);
      if (client::LevelOf(tablet.table) != client::Level::kUser || !tablet.range.Contains(row)) continue;
      const auto written =
          co_await audit.client.Mutate(tablet.table_name, {.row = row, .mutations = {DeleteRow{}}}, audit.Deadline());
      if (!written.ok()) co_return fmt::format("{} take no writes: {}", tablet.Name(), MessageOf(written.status()));
    }
    co_return audit.status.ok() ? "" : audit.Undecided();
  }

  std::string clue_;
  std::optional<history::ClientStuck> stuck_;
};

}  // namespace

std::unique_ptr<Check> NewRecovery(Scene& scene) { return New<Recovery>(scene); }

}  // namespace tabletop::checks
