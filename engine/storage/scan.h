// Going away, with Store::Scan.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/model/row.h"

namespace tabletop::storage {

struct ScanResult {
  std::vector<Row> rows;
  std::optional<std::string> resume;  // Where to start the next scan; nothing if this tablet has no more in the range.
};

}  // namespace tabletop::storage
