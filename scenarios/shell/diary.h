#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "engine/rpc/frame.h"
#include "scenarios/runner/echoes.h"
#include "sim/observer.h"

namespace tabletop::shell {

// The latest events and messages of a run.
class Diary : public sim::Observer, public sim::MessageObserver {
 public:
  struct Entry {
    Time at;
    std::string_view who;
    std::string_view name;
    std::string fields;  // As in a trace.
  };
  struct Message {
    Time at;
    const sim::Process* from;
    const sim::Process* to;
    rpc::Header header;  // With no method if it could not be read.
  };

  void set_cluster(rpc::ClusterId cluster) { cluster_ = cluster; }
  // It hears of each new entry, and of whether that is routine. May be null.
  void set_listener(std::function<void(const Entry&, bool routine)> listener) { listener_ = std::move(listener); }

  // Oldest first. What goes on all the time is kept apart, so that it does not crowd out the rest.
  const std::deque<Entry>& notable() const { return notable_; }
  const std::deque<Entry>& routine() const { return routine_; }
  const std::deque<Message>& messages() const { return messages_; }
  // Of every event so far.
  const std::set<std::string_view>& names() const { return names_; }

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessStart(Time now, const sim::Process& process) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;
  void OnPower(Time now, const sim::Machine& machine, bool on) override;
  void OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) override;

 private:
  void Note(Entry entry);

  rpc::ClusterId cluster_;
  std::function<void(const Entry&, bool routine)> listener_;
  std::deque<Entry> notable_;
  std::deque<Entry> routine_;
  std::deque<Message> messages_;
  std::set<std::string_view> names_;
  runner::Echoes echoes_;
};

}  // namespace tabletop::shell
