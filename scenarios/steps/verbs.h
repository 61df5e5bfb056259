// The commands that are steps. To add one, write a function that reads it, and give it a line in the table in verbs.cc.
#pragma once

#include <functional>
#include <span>
#include <variant>

#include "faults/injector.h"
#include "scenarios/steps/clerk.h"
#include "scenarios/steps/usage.h"

namespace tabletop::steps {

// What a step does: something as a client, which takes time, or something to the faults, which takes none.
using Errand = std::function<Task<Answer>(Clerk&)>;
using Meddling = std::function<std::string(faults::Injector&)>;
using Act = std::variant<Errand, Meddling>;

struct Verb {
  Usage usage;
  // The arguments fit the usage. It changes `known`, which must outlive the act, only if it succeeds.
  absl::StatusOr<Act> (*read)(Words arguments, Known& known);
};

std::span<const Verb> Verbs();

// Finds the command's verb, and has it read the rest.
absl::StatusOr<Act> ReadStep(std::string_view command, Known& known);

}  // namespace tabletop::steps
