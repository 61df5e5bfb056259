#include "engine/storage/row_stream.h"

#include <algorithm>
#include <utility>

#include "engine/runtime/seam.h"
#include "engine/storage/row_reader.h"

namespace tabletop::storage {
namespace {

// A batch starts no row once it has passed this much, be it data or what is deleted; nor does it pass more of one row.
constexpr ByteCount kBatchWork = 4 * kMiB;

}  // namespace

class RowStream::State {
 public:
  State(Env& env, Snapshot snapshot, std::unique_ptr<const ReadOptions> options, ReadPlan plan,
        std::vector<KeyRange> ranges, Order order, uint64_t row_limit)
      : env_(env),
        snapshot_(std::move(snapshot)),
        options_(std::move(options)),
        ranges_(std::move(ranges)),
        reader_(snapshot_, std::move(plan), order),
        rows_left_(row_limit == 0 ? UINT64_MAX : row_limit) {
    if (order == Order::kDescending) std::ranges::reverse(ranges_);
  }

  bool done() const { return !in_row_ && (rows_left_ == 0 || (cursor().done() && opened_ == ranges_.size())); }
  ReadCost cost() const { return {cursor().entries(), peak_buffered_bytes_}; }

  Task<absl::StatusOr<RowBatch>> Next(ByteCount byte_limit) {
    byte_limit = byte_limit == 0 || Nudged<"storage.row-in-pieces">() ? 1 : byte_limit;
    const ByteCount work_limit = cursor().work() + (Nudged<"storage.scan-stops-early">() ? 1 : kBatchWork);
    RowBatch batch;
    batch.rows.reserve(last_batch_rows_);
    ByteCount bytes = 0;
    while (!done() && !batch.unfinished && bytes < byte_limit && cursor().work() < work_limit) {
      if (!in_row_) {
        if (cursor().done()) cursor().Open(ranges_[opened_++]);
        if (cursor().stalled()) CO_RETURN_IF_ERROR(co_await cursor().Load(env_));
        if (cursor().done()) continue;
        StartRow();
      }
      Row& piece = batch.rows.emplace_back(cursor().row());
      ByteCount piece_bytes = 0;
      const ByteCount row_work_limit = cursor().work() + kBatchWork;
      RowReader::Stop stop;
      while ((stop = reader_.Gather(piece.cells, piece_bytes, byte_limit, row_work_limit)) == RowReader::Stop::kStall) {
        CO_RETURN_IF_ERROR(co_await cursor().Load(env_));
        NoteBuffered(bytes + piece_bytes);
      }
      batch.unfinished = stop == RowReader::Stop::kLimit;
      if (TakePiece(piece, batch.unfinished)) {
        bytes += piece.key.size() + piece_bytes;
      } else {
        batch.rows.pop_back();
      }
    }
    NoteBuffered(bytes);
    batch.last_scanned = last_scanned_;
    last_batch_rows_ = batch.rows.size();
    co_return batch;
  }

 private:
  CellCursor& cursor() { return reader_.cursor(); }
  const CellCursor& cursor() const { return reader_.cursor(); }

  void StartRow() {
    reader_.StartRow();
    in_row_ = true;
    row_has_cells_ = false;
    row_in_pieces_ = false;
  }

  // Gives whether the piece belongs in the batch.
  bool TakePiece(const Row& piece, bool unfinished) {
    row_has_cells_ |= !piece.cells.empty();
    if (unfinished) {
      Probe<"storage.row-spans-batches">(env_);
      row_in_pieces_ = true;
    } else {
      in_row_ = false;
      rows_left_ -= row_has_cells_ ? 1 : 0;
      last_scanned_ = cursor().row();
    }
    return row_has_cells_ || row_in_pieces_;
  }

  void NoteBuffered(ByteCount batch_bytes) {
    peak_buffered_bytes_ = std::max(peak_buffered_bytes_, batch_bytes + cursor().buffered_bytes());
  }

  Env& env_;
  Snapshot snapshot_;
  std::unique_ptr<const ReadOptions> options_;  // The reader's filter views them.
  std::vector<KeyRange> ranges_;                // In the order of reading.
  size_t opened_ = 0;
  RowReader reader_;
  uint64_t rows_left_;
  bool in_row_ = false;
  bool row_has_cells_ = false;
  bool row_in_pieces_ = false;
  std::string last_scanned_;
  size_t last_batch_rows_ = 0;
  ByteCount peak_buffered_bytes_ = 0;
};

absl::StatusOr<RowStream> RowStream::Open(Env& env, Snapshot snapshot, const RowSet& rows, ReadOptions options,
                                          Order order, uint64_t row_limit) {
  auto kept = std::make_unique<const ReadOptions>(std::move(options));
  ASSIGN_OR_RETURN(ReadPlan plan, ReadPlan::Make(*kept, snapshot.layers().schema));
  std::vector<KeyRange> ranges = rows.Ranges(snapshot.layers().range);
  return RowStream(std::make_unique<State>(env, std::move(snapshot), std::move(kept), std::move(plan),
                                           std::move(ranges), order, row_limit));
}

RowStream::RowStream(std::unique_ptr<State> state) : state_(std::move(state)) {}
RowStream::RowStream(RowStream&&) noexcept = default;
RowStream& RowStream::operator=(RowStream&&) noexcept = default;
RowStream::~RowStream() = default;

Task<absl::StatusOr<RowBatch>> RowStream::Next(ByteCount byte_limit) { return state_->Next(byte_limit); }
bool RowStream::done() const { return state_->done(); }
ReadCost RowStream::cost() const { return state_->cost(); }

}  // namespace tabletop::storage
