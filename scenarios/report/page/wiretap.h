#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "scenarios/report/page/follower.h"

namespace tabletop::page {

// Shows a run's messages and events to the followers of its operations. Among a run's sinks it must come before those
// that look at a follower.
class Wiretap : public sim::Observer, public sim::MessageObserver, public history::Sink {
 public:
  explicit Wiretap(rpc::ClusterId cluster) : cluster_(cluster) {}

  // For an operation that is beginning. It is followed for as long as somebody keeps the follower.
  std::shared_ptr<Follower> Follow(const history::Operation& begun);

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessStart(Time now, const sim::Process& process) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;
  void OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) override;
  void Finish(const history::Operation& operation) override;

  // Null if that client has no process to itself.
  const sim::Process* ProcessOf(int64_t client) const;

 private:
  const sim::Process* FindClient(const std::string& name) const;
  void Pass(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes,
            void (Follower::*hear)(const Post&));
  template <typename Visit>
  void ForEach(Time now, const Visit& visit);

  rpc::ClusterId cluster_;
  bool attached_ = false;
  std::map<std::string, TableId, std::less<>> tables_;
  std::map<std::string, const sim::Process*> clients_;
  std::vector<std::weak_ptr<Follower>> followers_;
};

}  // namespace tabletop::page
