// What a failed check's detail says about where to look. Any check gets evidence by naming things as the others do;
// docs/reports.md lists the forms.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/report/page/follower.h"
#include "scenarios/runner/focus.h"

namespace tabletop::page {

struct Clues {
  runner::Subjects subjects;
  std::vector<std::string> names;      // Of the subjects, for people.
  std::optional<runner::RowName> row;  // The first that is named alone, and not as the start of a range.

  std::optional<Time> at;     // When the promise was broken.
  std::optional<Time> since;  // The earliest time that is mentioned.
  std::vector<OperationId> operations;
  std::optional<OperationId> culprit;
};

Clues FindClues(std::string_view detail);

}  // namespace tabletop::page
