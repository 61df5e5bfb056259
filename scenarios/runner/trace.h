#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "engine/rpc/frame.h"
#include "sim/observer.h"

namespace tabletop::runner {

// Writes what it observes as JSON Lines, in the form that docs/commands.md gives. The caller checks the stream.
class Trace : public sim::Observer, public sim::MessageObserver {
 public:
  Trace(std::ostream& out, rpc::ClusterId cluster) : out_(out), cluster_(cluster) {}

  void OnEvent(Time now, const sim::Process& process, const Event& event) override;
  void OnProcessStart(Time now, const sim::Process& process) override;
  void OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) override;
  void OnPower(Time now, const sim::Machine& machine, bool on) override;
  void OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) override;

 private:
  void Write(Time now, std::string_view process, std::string_view event, std::string_view fields);

  std::ostream& out_;
  rpc::ClusterId cluster_;
};

}  // namespace tabletop::runner
