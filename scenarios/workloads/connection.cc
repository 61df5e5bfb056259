#include "scenarios/workloads/connection.h"

namespace tabletop::workloads {

client::Client& Connection::tables() {
  if (tables_) return *tables_;
  client::Config config = config_.ForClient();
  config.principal = principal_;
  return tables_.emplace(endpoint_, config);
}

lock::Client& Connection::cell() {
  if (cell_ == nullptr) cell_ = CellAs(principal_);
  return *cell_;
}

files::Client& Connection::files() {
  return files_ ? *files_ : files_.emplace(endpoint_, config_.file_masters, location_, settings().files);
}

std::unique_ptr<lock::Client> Connection::CellAs(std::string principal) const {
  return std::make_unique<lock::Client>(endpoint_, config_.lock_cell, settings().lock, std::move(principal));
}

}  // namespace tabletop::workloads
