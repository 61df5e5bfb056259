#include "scenarios/steps/usage.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

#include "engine/runtime/setting.h"

namespace tabletop::steps {
namespace {

std::vector<Words> FormsOf(const Usage& usage) {
  std::vector<Words> forms(1);
  for (const auto word : absl::StrSplit(std::string(usage.forms), ' ', absl::SkipEmpty())) {
    if (word == "|") {
      forms.emplace_back();
    } else {
      forms.back().emplace_back(word);
    }
  }
  return forms;
}

bool IsLiteral(const std::string& word) { return std::ranges::all_of(word, absl::ascii_islower); }
bool IsOptional(const std::string& word) { return word.starts_with('['); }
bool Repeats(const std::string& word) { return word.ends_with("..."); }

bool LiteralsAgree(const Words& form, const Words& arguments) {
  for (size_t at = 0; at < std::min(form.size(), arguments.size()); ++at) {
    if (IsLiteral(form[at]) && form[at] != arguments[at]) return false;
  }
  return true;
}

}  // namespace

std::vector<std::string> Usage::Lines() const {
  std::vector<std::string> lines;
  for (Words& form : FormsOf(*this)) {
    form.emplace(form.begin(), name);
    lines.push_back(fmt::to_string(fmt::join(form, " ")));
  }
  return lines;
}

absl::Status Usage::Check(const Words& arguments) const {
  bool too_many = true;
  for (const Words& form : FormsOf(*this)) {
    const bool enough = arguments.size() + std::ranges::count_if(form, IsOptional) >= form.size();
    const bool room = arguments.size() <= form.size() || std::ranges::any_of(form, Repeats);
    if (enough && room && LiteralsAgree(form, arguments)) return absl::OkStatus();
    too_many &= !room;
  }
  return Mistake("usage: {}{}", fmt::join(Lines(), ", or "),
                 too_many && !forms.empty() ? "; quote a word that has spaces" : "");
}

// Optional words may be left out, so any of those at the end of a form may come next.
std::vector<std::string> Usage::Next(const Words& arguments) const {
  std::vector<std::string> next;
  for (const Words& form : FormsOf(*this)) {
    if (!LiteralsAgree(form, arguments)) continue;
    for (size_t at = 0; at < form.size(); ++at) {
      const bool anywhere = Repeats(form[at]) || form[at].find('=') != std::string::npos;
      const bool due = at == arguments.size() || (anywhere && std::all_of(form.begin() + std::min(at, arguments.size()),
                                                                          form.begin() + at, IsOptional));
      if (due) next.push_back(absl::StrReplaceAll(form[at], {{"[", ""}, {"]", ""}, {"...", ""}}));
    }
  }
  return next;
}

absl::Status Unknown(std::string_view noun, std::string_view name, const Words& known) {
  constexpr size_t kLongestShown = 100;
  return Mistake("unknown {} {:?}{}", noun, name.substr(0, kLongestShown), Suggest(name, {known.begin(), known.end()}));
}

std::multimap<std::string, std::string> TakeOptions(Words& arguments, const Words& keys) {
  std::multimap<std::string, std::string> options;
  std::erase_if(arguments, [&](const std::string& word) {
    const size_t equals = word.find('=');
    if (equals == std::string::npos || std::ranges::count(keys, word.substr(0, equals)) == 0) return false;
    options.emplace(word.substr(0, equals), word.substr(equals + 1));
    return true;
  });
  return options;
}

}  // namespace tabletop::steps
