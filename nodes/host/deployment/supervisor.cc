#include "nodes/host/deployment/supervisor.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "engine/console/command.h"

namespace tabletop::deployment {
namespace {

// A member that has run for this long is started again at once. Otherwise the pause doubles, up to the same.
constexpr Duration kSteadyRun = 2s;
constexpr Duration kFirstPause = 20ms;

}  // namespace

void Supervisor::Start(const Member& member) {
  Post& post = posts_[member];
  post.wanted = true;
  if (!std::exchange(post.kept, true)) keepers_.Spawn(Keep(member, post));
}

void Supervisor::Stop(const Member& member, int signal) {
  posts_[member].wanted = false;
  Signal(member, signal);
  Signal(member, SIGCONT);
}

void Supervisor::KillAll() {
  for (const auto& [member, post] : posts_) Stop(member, SIGKILL);
}

Task<> Supervisor::Stopped() {
  const auto stopping = [](const auto& entry) { return !entry.second.wanted && entry.second.child != nullptr; };
  while (std::ranges::any_of(posts_, stopping)) co_await changed_.Next();
}

void Supervisor::Signal(const Member& member, int signal) {
  if (const Child* child = posts_[member].child.get()) child->Signal(signal);
}

absl::Status Supervisor::Wipe(const Member& member) {
  TT_CHECK(posts_[member].child == nullptr);
  std::error_code error;
  std::filesystem::remove_all(cluster_.DirectoryOf(member), error);
  if (!error) return absl::OkStatus();
  return absl::UnavailableError(fmt::format("cannot empty {}: {}", cluster_.DirectoryOf(member), error.message()));
}

std::vector<Member> Supervisor::Wanted() const {
  std::vector<Member> members;
  for (const auto& [member, post] : posts_) {
    if (post.wanted) members.push_back(member);
  }
  return members;
}

absl::Status Supervisor::CheckAllRunning() const {
  for (const auto& [member, post] : posts_) {
    if (post.wanted && post.child == nullptr) return absl::UnavailableError(member.Name() + " is not running");
  }
  return absl::OkStatus();
}

Task<> Supervisor::Keep(Member member, Post& post) {
  for (Duration pause{}; post.wanted; co_await env_.Sleep(pause)) {
    const Time started = env_.Now();
    const MemberEnded ended = co_await RunOnce(member, post);
    post.child = nullptr;
    changed_.NotifyAll();
    if (!post.wanted) break;
    env_.Emit(ended);
    pause = env_.Now() >= started + kSteadyRun ? 0s : std::clamp(2 * pause, kFirstPause, kSteadyRun);
  }
  post.kept = false;
}

Task<MemberEnded> Supervisor::RunOnce(const Member& member, Post& post) {
  std::vector<std::string> command = {program_,    "node",         "--config", cluster_.file,
                                      "--machine", member.machine, "--role",   std::string(NameOf(member.job))};
  for (const std::string& assignment : cluster_.overrides) command.insert(command.end(), {"--set", assignment});
  absl::StatusOr<std::unique_ptr<Child>> child = Child::Start(process_, env_, std::move(command));
  if (!child.ok()) co_return MemberEnded{member.Name(), std::string(MessageOf(child.status()))};
  post.child = *std::move(child);
  const Child::Ending ending = co_await post.child->Ended();
  co_return MemberEnded{member.Name(), ending.Describe(), ending.status == static_cast<int>(cli::Exit::kBadInput),
                        ending.signal != 0};
}

}  // namespace tabletop::deployment
