#include "nodes/master/jobs.h"

namespace tabletop::master {

Task<absl::Status> Jobs::Join(std::string name, Task<absl::Status> work) {
  const auto [place, is_new] = jobs_.try_emplace(name, std::make_shared<Job>(loop_));
  const std::shared_ptr<Job> job = place->second;
  if (is_new) scope_.Spawn(Run(name, job, std::move(work)));
  if (co_await job->done.Raised(loop_.Now() + patience_)) co_return job->outcome;
  co_return absl::UnavailableError("the master is still " + name);
}

Task<> Jobs::Run(std::string name, std::shared_ptr<Job> job, Task<absl::Status> work) {
  job->outcome = co_await work;
  job->done.Raise();
  if (job->outcome.ok()) co_await loop_.Sleep(1min);  // Whoever asked may be between attempts.
  jobs_.erase(name);
}

}  // namespace tabletop::master
