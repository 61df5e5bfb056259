#include "scenarios/emulator/flags.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "engine/runtime/setting.h"

namespace tabletop::emulator {
namespace {

using Values = std::map<std::string, std::string>;

template <typename Number>
absl::StatusOr<Number> ParseNumber(std::string_view flag, const std::string& text) {
  constexpr uint64_t kMost = std::numeric_limits<Number>::max();
  if (uint64_t number = 0; absl::SimpleAtoi(text, &number) && number <= kMost) return static_cast<Number>(number);
  return absl::InvalidArgumentError(fmt::format("{}: {:?} is not a whole number from 0 to {}", flag, text, kMost));
}

absl::StatusOr<Place> ToPlace(Values values) {
  if (const std::string address = values["address"]; !address.empty()) {
    if (address.find('/') != std::string::npos) return Place{.socket = address};
    const size_t colon = address.rfind(':');
    if (colon == std::string::npos) {
      return absl::InvalidArgumentError(fmt::format("-address: {:?} is neither HOST:PORT nor a path", address));
    }
    values["host"] = address.substr(0, colon);
    values["port"] = address.substr(colon + 1);
  }
  Place place;
  if (values.contains("port")) {
    ASSIGN_OR_RETURN(place.port, ParseNumber<uint16_t>("-port", values["port"]));
  }
  // "localhost" has two addresses, and gRPC would make do with one if another program had the other.
  if (values.contains("host") && values["host"] != "localhost") place.host = values["host"];
  if (place.host.empty()) place.host = "::";
  return place;
}

}  // namespace

std::string Place::Format() const {
  if (!socket.empty()) return "unix:" + socket;
  const bool needs_brackets = host.find(':') != std::string::npos && !host.starts_with('[');
  return needs_brackets ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

absl::StatusOr<Flags> ParseFlags(std::span<const std::string> words) {
  const std::vector<std::string_view> known = {"host", "port", "address", "seed"};
  Flags flags;
  Values values;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with('-')) {
      if (flags.scenario) return absl::InvalidArgumentError(fmt::format("{:?} is a second scenario; give one", *word));
      flags.scenario = *word;
      continue;
    }
    const std::string flag = word->substr(word->starts_with("--") ? 2 : 1);
    const std::string name = flag.substr(0, flag.find('='));
    if (name == "h" || name == "help") return Flags{.help = true};
    if (name == "version") return Flags{.version = true};
    if (std::ranges::count(known, name) == 0) {
      return absl::InvalidArgumentError(fmt::format("unknown flag {:?}{}", name, Suggest(name, known)));
    }
    if (name == flag && ++word == words.end())
      return absl::InvalidArgumentError(fmt::format("-{} needs a value", name));
    values[name] = name == flag ? *word : flag.substr(name.size() + 1);
  }
  if (values.contains("seed")) {
    ASSIGN_OR_RETURN(flags.seed, ParseNumber<uint64_t>("--seed", values["seed"]));
  }
  ASSIGN_OR_RETURN(flags.place, ToPlace(std::move(values)));
  return flags;
}

}  // namespace tabletop::emulator
