#include "scenarios/runner/trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <protozero/buffer_string.hpp>

#include "engine/rpc/method_names.h"
#include "scenarios/runner/lifecycle.h"
#include "sim/machine.h"

namespace tabletop::runner {
namespace {

constexpr size_t kMostUnansweredCalls = 1 << 16;

// Named as in a history file.
struct TracedOperation {
  std::string op;
  std::string row;
  history::Value value;
  int64_t start_ns = 0;
  std::string outcome;
  std::string error;
  TT_FIELDS(op, row, value, start_ns, outcome, error);
};

// A key as any message or log record holds it: after its length.
std::string EncodedKey(const std::string& key) {
  std::string bytes;
  protozero::add_varint_to_buffer(&bytes, key.size());
  return bytes + key;
}

}  // namespace

Trace::Trace(std::ostream& out, rpc::ClusterId cluster, TraceFilter filter, TraceFormat format)
    : cluster_(cluster), filter_(std::move(filter)), writer_(NewTraceWriter(format, out)) {
  if (!filter_.rows.empty()) focus_.emplace(Subjects{.rows = filter_.rows});
  for (const RowName& row : filter_.rows) encoded_keys_.push_back(EncodedKey(row.key));
}

void Trace::OnEvent(Time now, const sim::Process& process, const Event& event) {
  const bool wanted = HasTime(now) && HasKind(event.name()) && HasNode(process.full_name());
  if (!wanted && !focus_) return;
  const std::string fields = event.Describe();
  if (focus_ && !focus_->Observe(process, event, fields)) return;
  if (wanted) Write({now, process.full_name(), event.name(), fields});
}

void Trace::OnProcessStart(Time now, const sim::Process& process) {
  if (focus_ && !focus_->Concerns(process)) return;
  WriteIfWanted({now, process.full_name(), kProcessStarted,
                 fmt::format(R"({{"address":{},"starts":{}}})", process.address().value, process.starts())});
}

void Trace::OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) {
  if (focus_ && !focus_->Concerns(process)) return;
  WriteIfWanted({now, process.full_name(), kProcessEnded, DescribeProcessEnd(reason)});
}

void Trace::OnPower(Time now, const sim::Machine& machine, bool on) {
  if (focus_ && std::ranges::none_of(machine.processes(), [&](const auto& it) { return focus_->Concerns(*it); }))
    return;
  WriteIfWanted({now, machine.name(), on ? kPowerOn : kPowerOff, "{}"});
}

void Trace::OnMessage(Time now, const sim::Process& from, const sim::Process& to, std::string_view bytes) {
  const std::optional<rpc::Header> header = rpc::ReadHeader(bytes, cluster_);
  if (focus_ && !(header && HasRow(*header, rpc::BodyOf(bytes)))) return;
  if (!HasTime(now) || !(HasNode(from.full_name()) || HasNode(to.full_name()))) return;
  const std::string event = fmt::format("message.{}", header ? rpc::NameOf(header->kind) : "unreadable");
  const std::string_view name = header ? rpc::NameOf(header->method) : "";
  if (!HasKind(event) && std::ranges::count(filter_.kinds, name) == 0) return;

  const std::string envelope = fmt::format(R"("from":{},"bytes":{})", Quote(from.full_name()), bytes.size());
  Write({now, to.full_name(), event,
         header ? fmt::format(R"({{"name":{},{},"call":"{:x}"}})", Quote(name), envelope, header->call.value)
                : "{" + envelope + "}"});
}

void Trace::Finish(const history::Operation& operation) {
  if (focus_ && std::ranges::none_of(filter_.rows, [&](const RowName& row) { return row.Matches(operation.row); }))
    return;
  const TracedOperation traced{
      std::string(NameOf(operation.kind)),    operation.row,  operation.value, operation.start.count(),
      std::string(NameOf(operation.outcome)), operation.error};
  WriteIfWanted(
      {Time(operation.end), fmt::format("clients:client-{}", operation.client), "operation", Describe(traced)});
}

bool Trace::HasNode(std::string_view process) const {
  const size_t colon = process.find(':');
  return filter_.nodes.empty() || std::ranges::any_of(filter_.nodes, [&](std::string_view node) {
           return node == process || node == process.substr(0, colon) || node == process.substr(colon + 1);
         });
}

bool Trace::HasKind(std::string_view event) const {
  return filter_.kinds.empty() || std::ranges::any_of(filter_.kinds, [&](std::string_view kind) {
           return kind == event || kind == event.substr(0, event.find('.'));
         });
}

// Whether the message holds one of the keys, or answers one that did.
bool Trace::HasRow(const rpc::Header& header, std::string_view body) {
  const bool holds =
      std::ranges::any_of(encoded_keys_, [&](const std::string& key) { return body.find(key) != body.npos; });
  if (header.kind != rpc::Header::Kind::kRequest) return calls_.erase(header.call) > 0 || holds;
  if (calls_.size() == kMostUnansweredCalls) calls_.erase(calls_.begin());
  if (holds) calls_.insert(header.call);
  return holds;
}

void Trace::WriteIfWanted(const TraceLine& line) {
  if (HasTime(line.time) && HasKind(line.event) && HasNode(line.process)) Write(line);
}

void Trace::Write(const TraceLine& line) {
  ++lines_;
  writer_->Write(line);
}

}  // namespace tabletop::runner
