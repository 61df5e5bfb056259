// A command says once how it is used. Its help, the check of its arguments and their completion follow from that.
#pragma once

#include <fmt/core.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/steps/words.h"

namespace tabletop::steps {

struct Usage {
  std::string_view name;
  // Such as "TABLE [ROW] [KEY=VALUE]...", or several forms: "TIME | to TIME". A word in lower case is typed as it is.
  std::string_view forms;
  std::string_view summary;

  // A line for each form, each starting with the name.
  std::vector<std::string> Lines() const;
  // Whether some form takes that many arguments, with its literal words in their places.
  absl::Status Check(const Words& arguments) const;
  // What may follow `arguments`, as the forms spell it but without brackets: "ROW", "to", "limit=N".
  std::vector<std::string> Next(const Words& arguments) const;
};

template <typename... Arguments>
absl::Status Mistake(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

// The mistake of naming a `noun` that is not among `known`, with the nearest of those.
absl::Status Unknown(std::string_view noun, std::string_view name, const Words& known);

// Takes each KEY=VALUE with one of `keys` out of `arguments`, and gives the values by key.
std::multimap<std::string, std::string> TakeOptions(Words& arguments, const Words& keys);

}  // namespace tabletop::steps
