#include "scenarios/runner/trace.h"

#include <fmt/core.h>

#include <ostream>

#include "engine/rpc/method_names.h"
#include "sim/machine.h"

namespace tabletop::runner {
namespace {

// In the order of rpc::Header::Kind.
constexpr std::string_view kMessageEvents[] = {"message.request", "message.reply", "message.error", "message.one-way"};

}  // namespace

void Trace::OnEvent(Time now, const sim::Process& process, const Event& event) {
  Write(now, process.full_name(), event.name(), event.Describe());
}

void Trace::OnProcessStart(Time now, const sim::Process& process) {
  Write(now, process.full_name(), "process.started",
        fmt::format(R"({{"address":{},"starts":{}}})", process.address().value, process.starts()));
}

void Trace::OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) {
  Write(now, process.full_name(), "process.ended", fmt::format(R"({{"reason":{}}})", Quote(reason)));
}

void Trace::OnPower(Time now, const sim::Machine& machine, bool on) {
  Write(now, machine.name(), on ? "power.on" : "power.off", "{}");
}

void Trace::OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) {
  const std::string envelope = fmt::format(R"("from":{},"bytes":{})", Quote(from.full_name()), bytes.size());
  const std::optional<rpc::Header> header = rpc::ReadHeader(bytes, cluster_);
  if (!header) return Write(now, to.full_name(), "message.unreadable", "{" + envelope + "}");
  Write(now, to.full_name(), kMessageEvents[static_cast<size_t>(header->kind)],
        fmt::format(R"({{"name":{},{},"call":"{:x}"}})", Quote(rpc::NameOf(header->method)), envelope,
                    header->call.value));
}

// Each line is flushed, so that a trace runs right up to a failed assertion.
void Trace::Write(Time now, std::string_view process, std::string_view event, std::string_view fields) {
  const Duration time = now.time_since_epoch();
  out_ << fmt::format(R"({{"time":{}.{:09},"process":{},"event":{},"fields":{}}})", time / 1s, (time % 1s).count(),
                      Quote(process), Quote(event), fields)
       << '\n'
       << std::flush;
}

}  // namespace tabletop::runner
