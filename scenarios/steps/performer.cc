#include "scenarios/steps/performer.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

namespace tabletop::steps {
namespace {

// By then only a client that is paused, or whose clock is far too slow, has not given up by itself.
constexpr Duration kLongestStep = 2 * Performer::kPatience;
constexpr size_t kLongestGist = 200;
constexpr size_t kRowsAtOnce = 256;
constexpr Duration kLastChance = 3s;

std::string GistOf(const std::string& answer) {
  if (answer.size() <= kLongestGist) return absl::StrReplaceAll(answer, {{"\n", "; "}});
  return fmt::format("{} bytes with checksum {:016x}", answer.size(), Checksum(answer));
}

Task<> ReadRowBack(Clerk clerk, const Table& table, std::string row) {
  (co_await clerk.Read(table, row, table.ColumnsOf(row), history::Purpose::kReadBack)).IgnoreError();
}

}  // namespace

Performer::Performer(sim::Simulator& simulator, const roles::ClusterConfig& config, faults::Injector& injector,
                     Known known, std::vector<history::Sink*> sinks)
    : simulator_(simulator),
      config_(config),
      injector_(injector),
      known_(std::move(known)),
      logbook_(simulator, std::move(sinks)) {}

absl::Status Performer::Add(Step step) {
  ASSIGN_OR_RETURN(Act act, ReadStep(step.command, known_));
  waiting_.push_back({std::move(step), std::move(act)});
  return absl::OkStatus();
}

Time Performer::NextDue() const {
  if (idle()) return kNever;
  return std::max(simulator_.Now(), began_ ? *began_ + kLongestStep : origin_ + waiting_.front().step.at);
}

bool Performer::Attend() {
  if (!answered() && NextDue() > simulator_.Now()) return false;
  if (!began_) {
    Begin(waiting_.front().act);
  } else if (answer_) {
    End(*std::exchange(answer_, std::nullopt));
  } else {
    process_->Kill("its step took too long");
    logbook_.Abandon();
    End(absl::UnknownError("a fault stopped the client before it had an answer"));
  }
  return true;
}

void Performer::Begin(const Act& act) {
  if (process_ == nullptr) {
    const Program program = [this](Env& env) { return BeClient(env); };
    process_ = &simulator_.AddProcess(simulator_.AddOutsideMachine("shell"), "client", program);
  }
  began_ = simulator_.Now();
  if (const auto* meddling = std::get_if<Meddling>(&act)) {
    End((*meddling)(injector_));
  } else if (!process_->running() || process_->paused()) {
    End(absl::UnavailableError("a fault has stopped the client itself"));
  } else {
    process_->Spawn(Run(std::get<Errand>(act)));
  }
}

void Performer::End(const Answer& answer) {
  const std::string gist = answer.ok() ? GistOf(*answer) : absl::IsUnknown(answer.status()) ? "unknown" : "failed";
  records_.push_back({std::move(waiting_.front().step), *began_ - origin_, simulator_.Now() - origin_,
                      answer.ok() ? *answer : fmt::format("{}: {}", gist, MessageOf(answer.status())), gist});
  waiting_.pop_front();
  began_.reset();
}

Task<> Performer::BeClient(Env& env) {
  rpc::Endpoint endpoint(env, config_.id);
  client::Client client(endpoint, config_.ForClient());
  client_ = &client;
  co_await env.stop_requested().Raised();
}

Task<> Performer::Run(const Errand& errand) {
  Clerk clerk(*client_, logbook_, client_->env().Now() + kPatience);
  answer_ = co_await errand(clerk);
}

// From the director's machine, where no fault reaches.
void Performer::ReadBack(Duration limit) {
  if (records_.empty()) return;
  reading_back_ = true;
  sim::Process& reader = simulator_.AddProcess(simulator_.director().machine().index(), "reader", nullptr);
  reader.Spawn(ReadEveryRow(reader.env(), limit));
}

Task<> Performer::ReadEveryRow(Env& env, Duration limit) {
  rpc::Endpoint endpoint(env, config_.id);
  client::Client client(endpoint, config_.ForClient());
  const Time deadline = env.Now() + limit;
  Scope reads(env);
  for (const auto& [name, table] : known_.tables) {
    for (const auto& [row, columns] : table.rows) {
      reads.Spawn(ReadRowBack({client, logbook_, std::max(deadline, env.Now() + kLastChance)}, table, row));
      co_await reads.Join(kRowsAtOnce);
    }
  }
  co_await reads.Join();
  reading_back_ = false;
}

workloads::Figures Performer::figures() const {
  return logbook_.meter().Read(simulator_.Now().time_since_epoch(), Seconds(simulator_.Now() - origin_));
}

}  // namespace tabletop::steps
