#include "nodes/gateway/chunker.h"

#include <algorithm>

#include "nodes/gateway/api.h"
#include "nodes/gateway/statuses.h"

namespace tabletop::gateway {
namespace {

using Chunk = v2::ReadRowsResponse::CellChunk;

// A response may pass this by one chunk, and some clients take no more than 4 MiB.
constexpr ByteCount kFullResponse = 512 * kKiB;
constexpr ByteCount kLargestChunk = 512 * kKiB;

// The wrapper's presence is the signal, so it is written even for an empty text.
void AddWrapped(protozero::pbf_writer& chunk, int field, const std::string& text) {
  protozero::pbf_writer(chunk, field).add_bytes(google::protobuf::BytesValue::kValueFieldNumber, text);
}

}  // namespace

void Chunker::Add(client::Piece piece) {
  if (piece.reset) {
    reset_ = std::exchange(sent_, {}).cells > 0;
  } else if (piece.rows.empty()) {
    return;
  } else if (open_) {
    std::vector<Cell>& cells = piece.rows.front().cells;
    cells.insert(cells.begin(), std::move(rows_.back().cells.back()));
  }
  rows_ = std::move(piece.rows);
  open_ = piece.open;
  row_ = cell_ = 0;
  backlog_ = 0;
  for (const Row& row : rows_) backlog_ += row.Size() + row.cells.size() * sizeof(Cell);
}

bool Chunker::drained() const {
  if (reset_) return false;
  return open_ ? row_ + 1 == rows_.size() && cell_ + 1 == rows_.back().cells.size() : row_ == rows_.size();
}

absl::StatusOr<std::string> Chunker::NextResponse() {
  std::string bytes;
  bytes.reserve(std::min(backlog_, kFullResponse + kLargestChunk));
  protozero::pbf_writer response(bytes);
  if (std::exchange(reset_, false)) {
    protozero::pbf_writer(response, v2::ReadRowsResponse::kChunksFieldNumber)
        .add_bool(Chunk::kResetRowFieldNumber, true);
  }
  while (!drained() && bytes.size() < kFullResponse) {
    if (byte_ == 0) sent_.size += rows_[row_].cells[cell_].Size();
    if (sent_.size > kMaxRowSize) {
      return absl::FailedPreconditionError(fmt::format("row {} passes the limit of {}; read it in parts, with filters",
                                                       Cite(rows_[row_].key), FormatBytes(kMaxRowSize)));
    }
    AddChunk(response);
  }
  if (idle()) {
    rows_.clear();
    row_ = backlog_ = 0;
  }
  return bytes;
}

void Chunker::AddChunk(protozero::pbf_writer& response) {
  const Row& row = rows_[row_];
  const Cell& cell = row.cells[cell_];
  protozero::pbf_writer chunk(response, v2::ReadRowsResponse::kChunksFieldNumber);
  if (byte_ == 0) BeginCell(chunk, row, cell);

  const size_t length = std::min<size_t>(cell.value.size() - byte_, kLargestChunk);
  chunk.add_bytes(Chunk::kValueFieldNumber, cell.value.data() + byte_, length);
  byte_ += length;
  if (byte_ < cell.value.size()) return chunk.add_uint64(Chunk::kValueSizeFieldNumber, cell.value.size());
  byte_ = 0;
  if (++cell_ < row.cells.size()) return;

  chunk.add_bool(Chunk::kCommitRowFieldNumber, true);
  ++rows_committed_;
  cells_committed_ += std::exchange(sent_.cells, 0);
  sent_.size = 0;
  cell_ = 0;
  ++row_;
}

// Leaves out what is the same as in the cell before.
void Chunker::BeginCell(protozero::pbf_writer& chunk, const Row& row, const Cell& cell) {
  const bool new_row = sent_.cells++ == 0;
  const bool new_family = new_row || cell.family != sent_.family;
  if (new_row) chunk.add_bytes(Chunk::kRowKeyFieldNumber, row.key);
  if (new_family) AddWrapped(chunk, Chunk::kFamilyNameFieldNumber, sent_.family = cell.family);
  if (new_family || cell.qualifier != sent_.qualifier) {
    AddWrapped(chunk, Chunk::kQualifierFieldNumber, sent_.qualifier = cell.qualifier);
  }
  chunk.add_int64(Chunk::kTimestampMicrosFieldNumber, cell.timestamp);
  if (!cell.label.empty()) chunk.add_string(Chunk::kLabelsFieldNumber, cell.label);
}

}  // namespace tabletop::gateway
