#include "faults/target.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/runtime/describe.h"
#include "engine/runtime/setting.h"

namespace tabletop::faults {
namespace {

using Form = Target::Form;

// In the order of their enums. "machines" begins two forms.
constexpr std::array<std::string_view, 10> kFormNames = {"pdu",     "rack", "machine", "machines", "machines",
                                                         "clients", "all",  "role",    "trigger",  "link"};
constexpr std::array<std::string_view, 5> kRoleNames = {"master", "lock-leader", "file-leader", "root-tablet",
                                                        "busiest-tablet"};

std::string_view FormName(Form form) { return kFormNames[static_cast<size_t>(form)]; }

template <typename Enum>
absl::StatusOr<Enum> LookUpName(std::string_view what, const std::string& name, const auto& names) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  std::vector<std::string_view> known(names.begin(), names.end());
  known.erase(std::unique(known.begin(), known.end()), known.end());
  return absl::InvalidArgumentError(fmt::format("unknown {} {}{}", what, Quote(name), Suggest(name, known)));
}

absl::StatusOr<Target::Term> ParseTerm(std::string text) {
  absl::StripAsciiWhitespace(&text);
  auto [head, rest] = static_cast<std::pair<std::string, std::string>>(absl::StrSplit(text, absl::MaxSplits(':', 1)));
  absl::StripAsciiWhitespace(&head);
  absl::StripAsciiWhitespace(&rest);
  const auto malformed = [&](std::string_view cure) {
    return absl::InvalidArgumentError(fmt::format("{} is not a target; write {}", Quote(text), cure));
  };

  Target::Term term;
  ASSIGN_OR_RETURN(term.form, LookUpName<Form>("target", head, kFormNames));
  uint32_t number = 0;
  if (term.form == Form::kRole) {
    ASSIGN_OR_RETURN(term.role, LookUpName<Role>("role", rest, kRoleNames));
  } else if (term.form == Form::kCount && rest.ends_with('%')) {
    term.form = Form::kPercent;
    rest.pop_back();
    const bool fit = absl::SimpleAtod(rest, &term.percent) && term.percent > 0 && term.percent <= 100;
    if (!fit) return malformed(R"(a share above 0% and up to 100%, like "machines:5%")");
  } else if (term.form == Form::kCount) {
    if (!absl::SimpleAtoi(rest, &number) || number == 0) return malformed(R"("machines:40" or "machines:5%")");
    term.number = number;
  } else if (term.form > Form::kMachine) {
    if (text != head) return malformed(Quote(head) + " alone");
  } else if (rest != "random") {
    if (!absl::SimpleAtoi(rest, &number)) return malformed(fmt::format(R"("{0}:0" or "{0}:random")", head));
    term.number = number;
  }
  return term;
}

std::string FormatTerm(const Target::Term& term) {
  const std::string_view head = FormName(term.form);
  if (term.form == Form::kRole) return fmt::format("{}:{}", head, kRoleNames[static_cast<size_t>(term.role)]);
  if (term.form == Form::kPercent) return fmt::format("{}:{}%", head, term.percent);
  if (term.number) return fmt::format("{}:{}", head, *term.number);
  return fmt::format("{}{}", head, term.form <= Form::kMachine ? ":random" : "");
}

}  // namespace

absl::StatusOr<Target> Target::Parse(std::string_view text) {
  Target target;
  for (const auto term : absl::StrSplit(std::string(text), ',')) {
    ASSIGN_OR_RETURN(target.terms.emplace_back(), ParseTerm(std::string(term)));
  }
  return target;
}

std::string Target::Format() const {
  std::string text;
  for (const Term& term : terms) text += (text.empty() ? "" : ", ") + FormatTerm(term);
  return text;
}

absl::Status Target::Validate(const sim::Topology& topology) const {
  for (const Term& term : terms) {
    if (!term.number) continue;
    const uint32_t count = term.form == Form::kPdu    ? topology.pdus()
                           : term.form == Form::kRack ? topology.racks()
                                                      : topology.machines();
    if (term.form == Form::kCount && *term.number > count) {
      return absl::InvalidArgumentError(
          fmt::format("{:?} is too many; the cluster has {} machines", FormatTerm(term), count));
    }
    if (term.form != Form::kCount && *term.number >= count) {
      return absl::InvalidArgumentError(fmt::format("{0:?} does not exist; the cluster has {1}:0 to {1}:{2}",
                                                    FormatTerm(term), FormName(term.form), count - 1));
    }
  }
  return absl::OkStatus();
}

bool Target::Has(Form form) const { return std::ranges::count(terms, form, &Term::form) > 0; }

}  // namespace tabletop::faults
