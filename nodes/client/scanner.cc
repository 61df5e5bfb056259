#include "nodes/client/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "engine/runtime/describe.h"
#include "engine/runtime/seam.h"
#include "nodes/client/client.h"

namespace tabletop::client {
namespace {

// Of the ranges in one request, so that a large row set is not sent whole at every step.
constexpr size_t kMostRanges = 256;
constexpr ByteCount kMostRangeBytes = 256 * kKiB;
constexpr int kSilencesBeforeReset = 3;

}  // namespace

Scanner::Scanner(Client& client, Query query)
    : Scanner(client, std::move(query.table), {}, std::move(query.options), query.row_limit) {
  request_.reversed = query.reversed;
  refusal_ = Validate(query.rows);
  if (!refusal_.ok()) return;
  std::vector<KeyRange> ranges = query.rows.Ranges();
  if (query.reversed) std::ranges::reverse(ranges);
  ranges_.assign(std::make_move_iterator(ranges.begin()), std::make_move_iterator(ranges.end()));
}

Scanner::Scanner(Client& client, std::string table, KeyRange range, ReadOptions options, uint64_t row_limit)
    : client_(client),
      table_(std::move(table)),
      rows_left_(row_limit == 0 ? UINT64_MAX : row_limit),
      request_{
          .principal = client.principal(), .options = std::move(options), .scan = {client.env().random().Next() | 1}} {
  if (!range.empty()) ranges_.push_back(std::move(range));
}

Task<absl::StatusOr<std::vector<Row>>> Scanner::Next(Time deadline) {
  std::vector<Row> rows;
  while (rows.empty() && !done()) {
    CO_ASSIGN_OR_RETURN(Piece piece, co_await NextPiece(deadline));
    rows = std::move(piece.rows);
    if (piece.reset) partial_.reset();
    if (partial_) {
      partial_size_ += rows.front().Size() - partial_->key.size();
      if (partial_size_ > kMaxRowSize) {
        refusal_ = absl::FailedPreconditionError(
            fmt::format("row {} passes the limit of {} for a row that is read whole; filter it, or read it in pieces",
                        Quote(partial_->key), FormatBytes(kMaxRowSize)));
        partial_.reset();
        co_return refusal_;
      }
      std::ranges::move(rows.front().cells, std::back_inserter(partial_->cells));
      rows.front() = *std::exchange(partial_, std::nullopt);
    } else if (piece.open) {
      partial_size_ = rows.back().Size();
    }
    if (piece.open) {
      partial_ = std::move(rows.back());
      rows.pop_back();
    }
  }
  co_return rows;
}

Task<absl::StatusOr<Piece>> Scanner::NextPiece(Time deadline) {
  Piece piece;
  while (piece.rows.empty() && !piece.reset && !done()) {
    CO_ASSIGN_OR_RETURN(piece, co_await Step(deadline));
  }
  co_return piece;
}

Task<absl::StatusOr<Piece>> Scanner::Step(Time deadline) {
  CO_RETURN_IF_ERROR(refusal_);
  std::optional<Reply> reply;
  if (open_.hold) {
    CO_ASSIGN_OR_RETURN(reply, co_await FetchMoreOfRow(deadline));
    ++request_.step;
  } else {
    CO_ASSIGN_OR_RETURN(reply, co_await Fetch(deadline));
  }
  if (!reply) {
    Probe<"client.row-started-again">(client_.env());
    co_return Piece{.reset = std::exchange(open_, {}).shown};
  }
  begun_ = true;
  co_return Accept(*std::move(reply));
}

// Going forward, only a bound that KeyAfter made has a key just before it.
std::string Scanner::LastScanned() const {
  if (ranges_.empty()) return "";
  const auto& [start, end] = ranges_.front();
  if (request_.reversed) return end;
  return start.ends_with('\0') ? start.substr(0, start.size() - 1) : "";
}

void Scanner::ChooseRanges() {
  const size_t most = ranges_.size() > 1 && Nudged<"client.one-range-at-a-time">() ? 1 : kMostRanges;
  request_.ranges.clear();
  ByteCount bytes = 0;
  for (const KeyRange& range : ranges_) {
    request_.ranges.push_back(range);
    bytes += range.start.size() + range.end.size();
    if (request_.ranges.size() == most || bytes >= kMostRangeBytes) break;
  }
  if (request_.reversed) std::ranges::reverse(request_.ranges);
}

Task<absl::StatusOr<Scanner::Reply>> Scanner::Fetch(Time deadline) {
  ChooseRanges();
  request_.row_limit = std::min<uint64_t>(rows_left_, client_.settings().scan_batch_rows);
  Pursuit pursuit(client_.locator_, table_, request_.Entrance(), deadline);
  if (begun_) pursuit.Pin(request_.table);
  for (++request_.step;;) {
    if (!pursuit.AimFromCache()) CO_RETURN_IF_ERROR(co_await pursuit.Aim());
    if (std::exchange(request_.table, pursuit.route().table) != pursuit.route().table) ++request_.step;
    open_.server = pursuit.route().server;
    absl::StatusOr<Reply> reply = co_await client_.endpoint().Call(open_.server, request_, pursuit.Patience());
    if (reply.ok() || IsPermanent(reply.status())) co_return reply;
    co_await pursuit.Retreat(reply.status());
  }
}

// Only the server that holds the snapshot can finish the row, wherever its tablet has gone since.
Task<absl::StatusOr<std::optional<Scanner::Reply>>> Scanner::FetchMoreOfRow(Time deadline) {
  Env& env = client_.env();
  const MoreOfRowRequest request{request_.scan, request_.step + 1, open_.hold};
  absl::Status obstacle = absl::UnavailableError("a wide row is still on its way");
  int silences = 0;
  for (Backoff backoff(env, 2ms, 200ms); env.Now() < deadline; co_await backoff.Pause(deadline)) {
    const Duration patience = client_.settings().request_timeout + TimeFor(kMiB);
    auto reply = co_await client_.endpoint().Call(open_.server, request, std::min(patience, deadline - env.Now()));
    if (reply.ok()) co_return std::optional(*std::move(reply));
    obstacle = reply.status();
    if (absl::IsResourceExhausted(obstacle)) {
      silences = 0;
    } else if (!absl::IsDeadlineExceeded(obstacle) || ++silences == kSilencesBeforeReset) {
      co_return std::optional<Reply>();
    }
  }
  co_return GiveUp(obstacle, /*ever_sent=*/true);
}

// The scan's place is kept here, and never by a server, which cannot know which of its replies arrived.
void Scanner::Advance(const std::optional<std::string>& resume) {
  const KeyRange asked = request_.Hull();
  const bool reversed = request_.reversed;
  const std::string& bound = resume ? *resume : reversed ? asked.start : asked.end;
  if (bound.empty()) return ranges_.clear();
  const KeyRange rest = reversed ? KeyRange{"", bound} : KeyRange{bound, ""};
  for (; !ranges_.empty(); ranges_.pop_front()) {
    ranges_.front() = ranges_.front().Intersect(rest);
    if (!ranges_.front().empty()) return;
  }
}

Piece Scanner::Accept(Reply reply) {
  std::vector<Row>& rows = reply.rows;
  if (open_.cut) {
    Cell& rest = rows.front().cells.front();
    open_.cut->value += rest.value;
    rest = *std::exchange(open_.cut, std::nullopt);
  }
  if (reply.cut) {
    open_.cut = std::move(rows.back().cells.back());
    rows.back().cells.pop_back();
  }

  // A row is not shown until it has a cell, for it may turn out to have none.
  const bool unseen = !open_.shown && !rows.empty() && rows.back().cells.empty();
  if (unseen) rows.pop_back();
  open_.hold = reply.hold;
  open_.shown = reply.hold && !unseen;

  Advance(reply.resume);
  rows_left_ -= rows.size() - (open_.shown ? 1 : 0);
  if (rows_left_ == 0) ranges_.clear();
  if (open_.shown && rows.size() == 1 && rows.front().cells.empty()) return {};
  return {.rows = std::move(rows), .open = open_.shown};
}

}  // namespace tabletop::client
