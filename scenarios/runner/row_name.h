#pragma once

#include <string>
#include <string_view>

namespace tabletop::runner {

// A row as histories name it, "TABLE/KEY". With no slash it is that key in any table.
struct RowName {
  std::string table;  // Or the table's number.
  std::string key;

  static RowName Parse(std::string_view text);
  bool Matches(std::string_view history_row) const;
};

}  // namespace tabletop::runner
