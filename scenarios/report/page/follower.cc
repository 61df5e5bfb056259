#include "scenarios/report/page/follower.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/rpc/method_names.h"
#include "engine/runtime/seam.h"
#include "nodes/client/events.h"
#include "nodes/client/messages.h"
#include "nodes/client/paths.h"
#include "nodes/files/client/chunk_messages.h"
#include "nodes/files/client/events.h"
#include "nodes/files/client/master_messages.h"
#include "nodes/lock/client/messages.h"
#include "scenarios/report/page/decode.h"
#include "scenarios/runner/row_name.h"
#include "sim/machine.h"

namespace tabletop::page {
namespace {

using FrameKind = rpc::Header::Kind;

constexpr size_t kMessagesAtEachEnd = 60;
constexpr size_t kTellingBytes = 16;  // A shorter record might turn up anywhere.
constexpr size_t kMostNotes = 40;
constexpr size_t kLongestRemark = 500;
// In the order of history::Purpose.
constexpr const char* kPurposes[] = {"load", "preload", "probe", "read-back"};

bool IsAnswer(const Post& post) {
  return post.header.kind == FrameKind::kReply || post.header.kind == FrameKind::kError;
}

bool Holds(const Post& post, std::string_view bytes) { return post.frame.find(bytes) != std::string_view::npos; }

template <typename Request>
bool IsAbout(const Post& post) {
  return post.header.method == rpc::kMethodOf<Request>;
}

template <typename Request>
std::optional<Request> RequestIn(const Post& post) {
  if (!IsAbout<Request>(post)) return std::nullopt;
  absl::StatusOr<Request> request = Decode<Request>(rpc::BodyOf(post.frame));
  return request.ok() ? std::optional(*std::move(request)) : std::nullopt;
}

// How every copy of the id begins. Its watermark, which comes last, changes from one attempt to the next.
std::string LastingPartOf(const client::MutationId& id) { return Encode(std::pair(id.client, id.sequence)); }

}  // namespace

Follower::Follower(const history::Operation& begun, const sim::Process* client, TableId table)
    : id_(OperationId::Of(begun)), client_(client), table_(table), key_(runner::RowName::Parse(begun.row).key) {
  if (client != nullptr) process_ = client->full_name();
}

void Follower::OnSent(const Post& post) {
  if (const std::string_view tie = TieOf(post); !tie.empty()) Keep(post, tie);
}

std::string_view Follower::TieOf(const Post& post) {
  if (IsAnswer(post) && calls_.contains(post.header.call)) return "call";
  const bool asking =
      !operation_ && !IsAnswer(post) &&
      (client_ == nullptr ? post.from.machine().kind() == sim::Machine::Kind::kDirector : &post.from == client_);
  if (asking && NamesRow(post)) return "row";
  if (const auto record = asking ? RequestIn<files::AppendRecord>(post) : std::nullopt) {
    if (record->bytes.size() >= kTellingBytes) mutation_id_ = record->bytes.substr(0, 2 * kTellingBytes);
  } else if (!mutation_id_.empty() && (table_ || !IsAnswer(post)) && Holds(post, mutation_id_)) {
    return "mutation";  // An answer that holds a record is only some reader's.
  }
  if (asking && client_ != nullptr) return IsAbout<lock::KeepAlive>(post) ? "" : "client";
  if (operation_ || IsAnswer(post) || !HasRequestInHand(post.from)) return "";

  const bool mutating = !mutation_id_.empty();
  const bool caused = turn_.process == &post.from && turn_.at == post.now && !turn_.ends_commit;
  if (caused && !(mutating && IsAbout<files::AppendToChunk>(post))) return "turn";
  const auto extension = RequestIn<files::AddChunk>(post);
  const bool for_log = extension ? chunks_.contains(extension->place.chunk.value)
                                 : IsAbout<files::MakeEdit>(post) && Holds(post, client::kLogFiles);
  return mutating && for_log ? "meanwhile" : "";
}

bool Follower::NamesRow(const Post& post) {
  if (!table_) return Holds(post, "/" + id_.row);  // It is a file.
  if (const auto read = RequestIn<client::ReadRowRequest>(post)) return read->table == table_ && read->row == key_;
  if (const auto scan = RequestIn<client::ScanRequest>(post)) {
    return scan->table == table_ &&
           std::ranges::any_of(scan->ranges, [&](const KeyRange& range) { return range.Contains(key_); });
  }
  std::vector<client::MutateRequest> mutations =
      RequestIn<client::BatchRequest>(post).value_or(client::BatchRequest()).mutations;
  if (auto single = RequestIn<client::MutateRequest>(post)) mutations.push_back(*std::move(single));
  const auto own = std::ranges::find_if(
      mutations, [&](const auto& mutation) { return mutation.table == table_ && mutation.change.row == key_; });
  if (own != mutations.end()) mutation_id_ = LastingPartOf(own->id);
  return own != mutations.end();
}

bool Follower::HasRequestInHand(const sim::Process& process) const {
  return parties_.contains(&process) &&
         std::ranges::any_of(calls_, [&](const auto& call) { return call.second == &process; });
}

void Follower::Keep(const Post& post, std::string_view tie) {
  const rpc::Header& header = post.header;
  if (process_.empty()) process_ = post.from.full_name();
  if (header.kind == FrameKind::kRequest || tie == "call") calls_[header.call] = nullptr;
  if (const auto append = IsAnswer(post) ? std::nullopt : RequestIn<files::AppendToChunk>(post)) {
    chunks_.insert(append->chunk.value);
  }
  parties_.insert({&post.from, &post.to});

  const auto checksum = LoadFixed<uint64_t>(post.frame);
  checksums_.insert(checksum);
  messages_.push_back({{.sent = post.now,
                        .from = post.from.full_name(),
                        .to = post.to.full_name(),
                        .kind = std::string(rpc::NameOf(header.kind)),
                        .method = std::string(rpc::NameOf(header.method)),
                        .call = fmt::format("{:x}", header.call.value),
                        .bytes = post.frame.size(),
                        .fields = DecodeMessage(header, rpc::BodyOf(post.frame), post.from.simulator()),
                        .tie = std::string(tie)},
                       checksum,
                       header.call});
  if (messages_.size() <= 2 * kMessagesAtEachEnd) return;
  const auto middle = messages_.begin() + kMessagesAtEachEnd;
  checksums_.erase(middle->checksum);
  calls_.erase(middle->call);
  messages_.erase(middle);
  ++omitted_;
}

// A frame is known by its checksum. A repeated request may get two answers that are the very same.
void Follower::OnArrived(const Post& post) {
  turn_ = {};
  const auto checksum = LoadFixed<uint64_t>(post.frame);
  if (!checksums_.contains(checksum)) return;
  Message* message = nullptr;
  for (Tied& tied : messages_) {
    const bool same = tied.checksum == checksum && tied.message.to == post.to.full_name();
    if (same && (message == nullptr || !message->arrived.empty())) message = &tied.message;
  }
  if (message == nullptr) return;
  message->arrived.push_back(post.now);
  if (post.header.kind == FrameKind::kRequest) calls_[post.header.call] = &post.to;
  turn_ = {&post.to, post.now, IsAnswer(post) && IsAbout<files::AppendToChunk>(post) && !mutation_id_.empty()};
}

void Follower::OnEvent(Time now, const sim::Process& process, const Event& event) {
  bool bears = false;
  if (const auto* synced = event.As<files::AppendSynced>()) {
    bears = chunks_.contains(synced->chunk.value) && HasRequestInHand(process);
  } else if (const auto* serving = event.As<client::TabletServing>()) {
    bears = !operation_ && serving->table == table_ && serving->range.Contains(key_);
  } else if (event.As<ProbeReached>() != nullptr) {
    bears = turn_.process == &process && turn_.at == now;
  }
  if (bears) Note(HappeningOf(now, process, event.name(), event.Describe()));
}

void Follower::OnProcessEnd(Time now, const sim::Process& process, std::string_view reason) {
  if (!operation_ && parties_.contains(&process)) Note(EndOf(now, process, reason));
  for (auto& [call, holder] : calls_) {
    if (holder == &process) holder = nullptr;
  }
}

void Follower::Note(Happening happening) {
  if (notes_.size() == kMostNotes) notes_.erase(notes_.begin() + kMostNotes / 2);
  notes_.push_back(std::move(happening));
}

void Follower::Finish(const history::Operation& operation) {
  operation_ = operation;
  listen_until_ = Time(operation.end) + (operation.outcome == history::Outcome::kUnknown ? 60s : 5s);
}

Operation Follower::Tell() const {
  const history::Operation& told = *operation_;
  Operation operation{.client = told.client,
                      .process = process_,
                      .sheltered = client_ == nullptr,
                      .kind = std::string(NameOf(told.kind)),
                      .purpose = kPurposes[static_cast<size_t>(told.purpose)],
                      .row = Quote(told.row.substr(0, kLongestRemark)),
                      .value = history::Summarize(told.value),
                      .expected = history::Summarize(told.expected),
                      .result = history::Summarize(told.result),
                      .matched = told.matched,
                      .start = Time(told.start),
                      .end = Time(told.end),
                      .outcome = std::string(NameOf(told.outcome)),
                      .error = told.error.substr(0, kLongestRemark),
                      .flaw = told.flaw.substr(0, kLongestRemark),
                      .omitted = omitted_,
                      .omitted_at = kMessagesAtEachEnd,
                      .notes = notes_};
  for (const Tied& tied : messages_) operation.messages.push_back(tied.message);
  return operation;
}

}  // namespace tabletop::page
