#include "nodes/host/tabletopd/supervision.h"

#include <fmt/core.h>

#include <csignal>
#include <filesystem>

namespace tabletop::tabletopd {

absl::Status Supervision::Run(const Cluster& cluster, const Machine& machine, const Duties& duties) {
  std::signal(SIGPIPE, SIG_IGN);  // Whoever read the first line may have gone.
  std::error_code error;
  const std::string program = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) return absl::UnavailableError("cannot find its own program in /proc/self/exe: " + error.message());

  host::Options options = cluster.OptionsFor({machine.name, Job::kSupervisor});
  options.health = [this] { return supervisor_ == nullptr ? absl::OkStatus() : supervisor_->CheckAllRunning(); };
  options.on_event = [this](const Event& event) {
    if (const auto* ended = event.As<deployment::MemberEnded>()) Note(*ended);
  };
  ASSIGN_OR_RETURN(process_, host::Process::Create(options));
  held_.reset();
  RETURN_IF_ERROR(process_->Run([&](Env& env) { return Supervise(env, cluster, duties, program); }));
  return outcome_;
}

Task<> Supervision::Supervise(Env& env, const Cluster& cluster, const Duties& duties, std::string program) {
  Connection connection(env, cluster);
  deployment::Supervisor supervisor(*process_, env, cluster, std::move(program));
  supervisor_ = &supervisor;
  for (const Member& member : duties.members) supervisor.Start(member);
  outcome_.Update(co_await duties.attend(*process_, connection));
  if (outcome_.ok()) {
    env.stop_requested().Lower();
    co_await Race(env, duties.stop(connection, supervisor, env.Now() + duties.stop_limit),
                  Into(hurried_, env.stop_requested().Raised()));
  }
  supervisor_ = nullptr;
}

void Supervision::Note(const deployment::MemberEnded& ended) {
  if (restarted_.insert(ended.member).second && ended.could_not_start) {
    outcome_.Update(absl::FailedPreconditionError(ended.member + " could not start, for the reason above"));
    process_->RequestStop();
  } else if (outcome_.ok()) {
    console_.err << fmt::format("{} {}; starting it again\n", ended.member, ended.how);
  }
}

}  // namespace tabletop::tabletopd
