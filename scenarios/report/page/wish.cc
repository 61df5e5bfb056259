#include "scenarios/report/page/wish.h"

#include <re2/re2.h>

namespace tabletop::page {

absl::StatusOr<Wish> Wish::Parse(const std::string& text) {
  Wish wish{text};
  const size_t at = text.rfind('@');
  const std::string who = text.substr(0, at);
  if (at != std::string::npos) {
    ASSIGN_OR_RETURN(wish.from, ParseDuration(text.substr(at + 1)));
  }
  if (who.empty()) return absl::InvalidArgumentError("name a row or a client, as in register/r0000012 or client-3@20s");
  if (int64_t client = 0; RE2::FullMatch(who, R"(client-(\d+))", &client)) wish.client = client;
  wish.row = runner::RowName::Parse(who);
  return wish;
}

bool Wish::Matches(const history::Operation& operation) const {
  return operation.end >= from && (client ? operation.client == *client : row.Matches(operation.row));
}

}  // namespace tabletop::page
