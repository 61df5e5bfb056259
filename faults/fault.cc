#include "faults/fault.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "engine/runtime/describe.h"
#include "faults/kind.h"
#include "faults/triggers.h"

namespace tabletop::faults {
namespace {

constexpr Duration kLongestFault = 10 * 365 * 24h;
constexpr int64_t kMostStrikes = 1'000'000'000;

// One key, bound to a fault. `format` gives nothing when the key is best left out.
struct Key {
  std::string_view name;
  std::function<absl::Status(std::string_view)> parse;
  std::function<std::optional<std::string>()> format;
  bool quoted = true;
};

Key FromSetting(const Setting& setting, bool omitted = false) {
  const bool quoted =
      std::holds_alternative<Choice>(setting.slot) || std::holds_alternative<Bounded<Duration>>(setting.slot);
  return {setting.name, [setting](std::string_view text) { return setting.Parse(text); },
          [setting, omitted] {
            std::string text = setting.Format();
            return omitted || text.empty() ? std::nullopt : std::optional(std::move(text));
          },
          quoted};
}

template <typename T>
Key OptionalKey(std::string_view name, std::optional<T>& field, std::type_identity_t<T> least,
                std::type_identity_t<T> most) {
  const auto setting = [=](T& value) { return Setting{name, Bounded{&value, least, most}}; };
  return {name,
          [&field, setting](std::string_view text) {
            T value{};
            RETURN_IF_ERROR(setting(value).Parse(text));
            field = value;
            return absl::OkStatus();
          },
          [&field, setting] { return field ? std::optional(setting(*field).Format()) : std::nullopt; },
          std::is_same_v<T, Duration>};
}

absl::StatusOr<Span> ParseSpan(std::string_view text) {
  const size_t dots = text.find("..");
  Span span;
  RETURN_IF_ERROR(Setting{"", Bounded{&span.least, 0s, kLongestFault}}.Parse(text.substr(0, dots)));
  span.most = span.least;
  if (dots == std::string_view::npos) return span;
  RETURN_IF_ERROR(Setting{"", Bounded{&span.most, 0s, kLongestFault}}.Parse(text.substr(dots + 2)));
  if (span.least <= span.most) return span;
  return absl::InvalidArgumentError(Quote(text) + " runs backwards; put the shorter end first");
}

std::string FormatSpan(Span span) {
  return FormatDuration(span.least) + (span.least == span.most ? "" : ".." + FormatDuration(span.most));
}

// `Field` is a Span or an optional one.
template <typename Field>
Key SpanKey(std::string_view name, Field& field) {
  return {
      name,
      [&field](std::string_view text) {
        ASSIGN_OR_RETURN(field, ParseSpan(text));
        return absl::OkStatus();
      },
      [&field] { return field == Field{} ? std::nullopt : std::optional(FormatSpan(*std::optional<Span>(field))); }};
}

Key TargetKey(std::string_view name, Target& field) {
  return {name,
          [&field](std::string_view text) {
            ASSIGN_OR_RETURN(field, Target::Parse(text));
            return absl::OkStatus();
          },
          [&field] { return field.terms.empty() ? std::nullopt : std::optional(field.Format()); }};
}

std::vector<Key> KeysOf(Fault& fault) {
  const Kind* kind = FindKind(fault.kind);
  TT_CHECK(kind != nullptr);
  std::vector<Key> keys = {FromSetting({"name", Choice{&fault.name}}), TargetKey("target", fault.target)};
  keys.push_back(FromSetting({"site", Bounded{&fault.site, 0, 1}}, fault.site == 0));
  if (kind->has_peer) keys.push_back(TargetKey("peer", fault.peer));
  for (const Setting& setting : kind->keys(fault)) keys.push_back(FromSetting(setting));
  keys.insert(keys.end(), {SpanKey("at", fault.at), OptionalKey("every", fault.every, 1ms, kLongestFault),
                           FromSetting({"on", Choice{&fault.on}}),
                           FromSetting({"skip", Bounded{&fault.skip, 0, kMostStrikes}}, fault.skip == 0),
                           SpanKey("after", fault.after), OptionalKey("times", fault.times, 1, kMostStrikes),
                           SpanKey("for", fault.lasts), OptionalKey("roll", fault.roll, 1ms, kLongestFault),
                           OptionalKey("flap", fault.flap, 1ms, kLongestFault),
                           FromSetting({"keep_budget", &fault.keep_budget}, !fault.keep_budget)});
  return keys;
}

}  // namespace

absl::StatusOr<Fault> Fault::Make(std::string_view kind) {
  const Kind* found = FindKind(kind);
  if (found == nullptr) {
    std::vector<std::string_view> names;
    for (const Kind* known : Kinds()) names.push_back(known->name);
    return absl::InvalidArgumentError(fmt::format("unknown fault kind {}{}", Quote(kind), Suggest(kind, names)));
  }
  Fault fault{.kind = std::string(kind)};
  if (!found->preset.first.empty()) RETURN_IF_ERROR(fault.Set(found->preset.first, found->preset.second));
  return fault;
}

absl::Status Fault::Set(std::string_view key, std::string_view text) {
  std::vector<std::string_view> names;
  for (const Key& known : KeysOf(*this)) {
    names.push_back(known.name);
    if (known.name != key) continue;
    const absl::Status status = known.parse(text);
    return status.ok() ? status : absl::InvalidArgumentError(fmt::format("{}: {}", key, MessageOf(status)));
  }
  return absl::InvalidArgumentError(
      fmt::format("unknown key {} for a {} fault{}", Quote(key), kind, Suggest(key, names)));
}

std::optional<Fault::Objection> Fault::Review(const sim::Topology& topology) const {
  if (site != 0) return Objection{"site", "only a [[fault]] of a scenario with `sites = 2` can strike site 1"};
  for (const auto& [key, aim] : {std::pair("target", &target), std::pair("peer", &peer)}) {
    if (const absl::Status status = aim->Validate(topology); !status.ok()) {
      return Objection{key, fmt::format("{} {}", key, MessageOf(status))};
    }
    if (on.empty() && aim->Has(Target::Form::kTrigger)) {
      return Objection{key, R"("trigger" means the machine that emitted an event; name the event with `on`)"};
    }
  }
  if (on.empty()) {
    if (skip > 0) return Objection{"skip", "`skip` counts events; name one with `on`"};
    if (after != Span{}) return Objection{"after", "`after` counts from an event; name one with `on`, or use `at`"};
    if (times && !every) return Objection{"times", "`times` limits a fault that repeats; add `every` or `on`"};
    return std::nullopt;
  }
  if (every) return Objection{"every", "a fault arrives by `every` or by `on`, not both; remove one"};
  if (const absl::Status status = CheckTrigger(on); !status.ok()) return Objection{"on", std::string(status.message())};
  return std::nullopt;
}

std::vector<Fault::Entry> Fault::Entries() const {
  Fault copy = *this;
  std::vector<Entry> entries;
  for (const Key& key : KeysOf(copy)) {
    if (key.name == "target") entries.push_back({"kind", kind});
    if (std::optional<std::string> value = key.format()) entries.push_back({key.name, *std::move(value), key.quoted});
  }
  return entries;
}

void NameFaults(std::vector<Fault>& faults) {
  for (size_t index = 0; index < faults.size(); ++index) {
    if (faults[index].name.empty()) faults[index].name = fmt::format("{}-{}", faults[index].kind, index);
  }
}

}  // namespace tabletop::faults
