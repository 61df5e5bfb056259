#include "engine/paxos/driver.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include "engine/paxos/events.h"
#include "engine/runtime/backoff.h"
#include "engine/runtime/seam.h"

namespace tabletop::paxos {
namespace {

constexpr ByteCount kMaxBacklog = 64 * kMiB;

ByteCount WeightOf(std::string_view command) { return command.size() + kKiB; }

Backoff DiskBackoff(Env& env) { return {env, 1ms, 500ms}; }

uint64_t HashOf(const Entry& entry) {
  const uint64_t hash = Mix(entry.ballot.value, entry.command ? Checksum(*entry.command) : 0);
  return entry.roster ? Checksum(Encode(*entry.roster), hash) : hash;
}

}  // namespace

Driver::Driver(rpc::Endpoint& endpoint, Group group, Seat seat, const Settings& settings, StateMachine& machine)
    : endpoint_(endpoint),
      env_(endpoint.env()),
      group_(std::move(group)),
      seat_(seat),
      settings_(settings),
      machine_(machine),
      store_(env_, {endpoint.cluster().value, group_.name}),
      turn_due_(env_),
      save_due_(env_),
      compaction_due_(env_),
      term_changed_(env_) {}

Task<> Driver::Run() {
  Scope work(env_);
  work.Spawn(KeepTurning());
  co_await env_.stop_requested().Raised();
  work.Cancel();
  if (!core_) co_return;
  core_->StepDown(env_.Now(), "it was asked to stop");
  if (term_) EndTerm();
  SendOutbox();
  transport_.reset();
}

Task<Image> Driver::Recover() {
  absl::StatusOr<Store::Loaded> loaded = co_await store_.Load();
  for (Backoff backoff = DiskBackoff(env_); !loaded.ok(); loaded = co_await store_.Load()) {
    Probe<"paxos.load-retried">(env_);
    co_await backoff.Pause();
  }
  if (loaded->verdict.ok()) co_return std::move(loaded->image);
  if (absl::IsFailedPrecondition(loaded->verdict)) co_await Fail(loaded->verdict);
  if (Planted<"amnesiac-replica-votes">()) co_return Image::Founding(seat_, group_.replicas.size());
  co_return Abandon(MessageOf(loaded->verdict));
}

// The new id gets no vote before it is durable, and by then the old state is gone for good.
Image Driver::Abandon(std::string_view reason) {
  Image blank = Image::Blank(env_.random());
  env_.Emit(IdentityAbandoned{group_.name, seat_, blank.id, std::string(reason)});
  return blank;
}

std::suspend_always Driver::Fail(const absl::Status& cause) {
  return env_.Exit(fmt::format("replica {} of group {} cannot run: {}", seat_, Quote(group_.name), MessageOf(cause)));
}

Task<> Driver::KeepTurning() {
  Image image = co_await Recover();
  core_.emplace(env_.Now(), seat_, env_.address(), std::move(image), settings_, env_.random().Next());
  env_.Emit(ReplicaRecovered{group_.name, seat_, core_->id(), core_->promised(), core_->log().last().slot});
  transport_.emplace(endpoint_, group_, [this](Message message) {
    core_->Receive(env_.Now(), std::move(message));
    turn_due_.NotifyAll();
  });

  Scope disk_work(env_);
  disk_work.Spawn(KeepSaving());
  disk_work.Spawn(KeepCompacting());
  while (true) {
    if (const absl::Status status = Turn(); !status.ok()) co_await Fail(status);
    co_await turn_due_.Next(core_->deadline());
  }
}

// Whatever changes during one save goes into the next, which is group commit.
Task<> Driver::KeepSaving() {
  while (true) {
    while (!SaveDue()) co_await save_due_.Next();
    if (core_->superseded_by()) co_await StartAfresh();
    if (Nudged<"paxos.late-save">()) co_await env_.Sleep(env_.random().Between(1ms, 30ms));
    for (Backoff backoff = DiskBackoff(env_);; co_await backoff.Pause()) {
      const bool whole = !store_.Extends(core_->log().snapshot());
      const absl::Status saved = co_await store_.Save(core_->BeginSave(env_.Now(), whole));
      if (whole) told_voter_ = false;
      disk_full_ = absl::IsResourceExhausted(saved);
      if (saved.ok()) break;
      disk_full_ ? Probe<"paxos.disk-full">(env_) : Probe<"paxos.save-failed">(env_);
    }
    core_->FinishSave(env_.Now());
    turn_due_.NotifyAll();
  }
}

// A blank replica writes nothing until a group calls on it: it may have been started with the wrong cluster's id.
bool Driver::SaveDue() const {
  return core_->superseded_by() || (core_->NeedsSave() && (core_->promised() || core_->log().last().slot > 0));
}

// Only a new run of the process has an empty state machine.
Task<> Driver::StartAfresh() {
  constexpr std::string_view kReason = "another replica was forced to carry on without it";
  Image blank = Abandon(kReason);
  blank.tail.promised.ballot = FirstBallotOf(core_->superseded_by());
  for (Backoff backoff = DiskBackoff(env_); !(co_await store_.Save(blank)).ok();) co_await backoff.Pause();
  co_await env_.Exit(fmt::format("this replica of group {} starts afresh: {}", Quote(group_.name), kReason));
}

Task<> Driver::KeepCompacting() {
  while (true) {
    refresh_at_ = env_.Now() + settings_.refresh_interval;
    while (!CompactionDue()) co_await compaction_due_.Next(env_.Now() < refresh_at_ ? refresh_at_ : kNever);
    const Log& log = core_->log();
    const auto snapshot =
        std::make_shared<const Snapshot>(log.PositionAt(applied_), log.RosterAt(applied_), machine_.Snapshot());
    // A disk with no room for a snapshot may still have room for the log.
    for (Backoff backoff(env_, 100ms, 10s); !(co_await store_.Stage(snapshot)).ok();) co_await backoff.Pause();
    core_->Compact(snapshot);
    turn_due_.NotifyAll();
  }
}

bool Driver::CompactionDue() const {
  const std::shared_ptr<const Snapshot>& snapshot = core_->log().snapshot();
  if (!store_.Extends(snapshot) || applied_ == 0 || applied_ < snapshot->last.slot) return false;
  const bool grown = store_.log_size() >= std::max<ByteCount>(settings_.log_size, snapshot->state.size());
  return env_.Now() >= refresh_at_ || (grown && applied_ > snapshot->last.slot);
}

absl::Status Driver::Turn() {
  core_->Tick(env_.Now());
  if (term_ && core_->office() != term_) EndTerm();
  SendOutbox();
  RETURN_IF_ERROR(ApplyCommitted());
  if (!term_ && core_->Serving(env_.Now())) BeginTerm();
  if (term_) AnnounceHandover();
  if (!told_voter_) AnnounceVoter();
  if (SaveDue()) save_due_.NotifyAll();
  if (CompactionDue()) compaction_due_.NotifyAll();
  return absl::OkStatus();
}

void Driver::SendOutbox() {
  if (core_->candidacy() > told_candidacy_) {
    told_candidacy_ = core_->candidacy();
    env_.Emit(ElectionStarted{group_.name, seat_, told_candidacy_});
  }
  for (Message& message : core_->outbox()) {
    if (const auto* accepted = std::get_if<Accepted>(&message.body)) {
      if (const Position position{accepted->ballot, accepted->slot}; position > told_acknowledged_) {
        told_acknowledged_ = position;
        env_.Emit(SlotAcknowledged{group_.name, core_->id(), position.ballot, position.slot});
      }
    } else if (const auto* accept = std::get_if<Accept>(&message.body); accept && accept->piece) {
      accept->piece->offset == 0 ? Probe<"paxos.snapshot-sent">(env_) : Probe<"paxos.snapshot-continued">(env_);
    }
    transport_->Send(std::move(message), core_->log().roster());
  }
  core_->outbox().clear();
}

absl::Status Driver::ApplyCommitted() {
  const Log& log = core_->log();
  if (applied_ < log.base()) {
    RETURN_IF_ERROR(machine_.Restore(log.snapshot()->state));
    applied_ = log.snapshot()->last.slot;
  }
  while (applied_ < log.committed()) {
    const Entry& entry = log.At(++applied_);
    env_.Emit(SlotApplied{group_.name, applied_, HashOf(entry)});
    if (entry.roster) AnnounceRoster(log.RosterAt(applied_ - 1), *entry.roster);
    if (!entry.command) continue;
    std::string result = machine_.Apply(*entry.command, entry.ballot);
    if (term_) backlog_ -= WeightOf(*entry.command);
    if (const auto found = proposals_.find(applied_); found != proposals_.end()) {
      found->second->result = std::move(result);
      found->second->done.Wake();
      proposals_.erase(found);
    }
  }
  return absl::OkStatus();
}

void Driver::AnnounceRoster(const Roster& before, const Roster& after) {
  if (term_ && after.Ids() != before.Ids()) env_.Emit(MembershipChanged{group_.name, applied_, after.Ids()});
  if (!before.handover) return;
  const auto& [from, heir] = *before.handover;
  if (after.IsVoter(from)) return Probe<"paxos.handover-undone">(env_);
  env_.Emit(VoterRetired{group_.name, applied_, from, heir.id});
  if (from == core_->id()) told_voter_ = false;
}

Task<absl::StatusOr<std::string>> Driver::Propose(std::string command) {
  if (command.size() > kMaxCommandSize) {
    co_return absl::InvalidArgumentError(fmt::format("a command of {} bytes is over the limit of {}; split it",
                                                     command.size(), FormatBytes(kMaxCommandSize)));
  }
  if (!leading()) co_return Redirect();
  if (backlog_ >= kMaxBacklog) co_return absl::ResourceExhaustedError("too many commands are waiting; try later");

  backlog_ += WeightOf(command);
  Proposal proposal{.done = {env_, nullptr, kNever}};
  const Slot slot = core_->Propose(std::move(command));
  proposals_.emplace(slot, &proposal);
  const absl::Cleanup forget = [&] { proposals_.erase(slot); };
  turn_due_.NotifyAll();
  co_await proposal.done;
  if (proposal.result) co_return *std::move(proposal.result);
  co_return absl::DeadlineExceededError("the leader's term ended; the command may yet be applied");
}

void Driver::BeginTerm() {
  term_ = core_->office();
  env_.Emit(LeaderElected{group_.name, seat_, term_});
  term_changed_.NotifyAll();
}

// Proposers wake first, so that they can answer their clients before the term's work is cancelled.
void Driver::EndTerm() {
  env_.Emit(LeaderSteppedDown{group_.name, seat_, std::exchange(term_, {}), std::string(core_->step_down_reason())});
  if (!proposals_.empty()) Probe<"paxos.proposal-outlived-term">(env_);
  for (const auto& [slot, proposal] : std::exchange(proposals_, {})) proposal->done.Wake();
  backlog_ = 0;
  term_changed_.NotifyAll();
}

// A handover binds from when it is in the log until its end has been chosen.
void Driver::AnnounceHandover() {
  const Log& log = core_->log();
  const Roster& roster = log.roster().handover ? log.roster() : log.RosterAt(log.committed());
  const MemberId heir = roster.handover ? roster.handover->heir.id : MemberId{};
  if (std::exchange(told_heir_, {term_, heir}) == std::pair(term_, heir)) return;
  env_.Emit(VoteShared{group_.name, heir ? roster.handover->from : MemberId{}, heir});
}

void Driver::AnnounceVoter() {
  const Log& log = core_->log();
  told_voter_ = store_.Extends(log.snapshot()) && core_->SurelyVoter(env_.Now());
  if (told_voter_) env_.Emit(VoterStored{group_.name, seat_, log.roster().strength, core_->id()});
}

absl::Status Driver::Redirect() const { return MakeRedirect(core_ ? core_->KnownLeader(env_.Now()) : Address{}); }

// Nobody is promised anything until a majority of the founders have met.
absl::StatusOr<AskPast::Reply> Driver::TellPast() const {
  if (!core_) return absl::UnavailableError("it has yet to read its disk");
  return AskPast::Reply{core_->promised() || core_->KnownLeader(env_.Now())};
}

}  // namespace tabletop::paxos
