#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "engine/console/text.h"
#include "scenarios/report/page/reporter.h"

namespace tabletop::page {
namespace {

// Defines kPage, kScript, kStyle, kNotice, and the SHA-256 of the middle two. embed.cmake writes it.
#include "assets.inc"

// All text is made printable, and the page's script only ever shows it as text.
template <typename T>
nlohmann::json ToJson(const T& value) {
  if constexpr (fields::Struct<T>) {
    const std::vector<std::string> names = absl::StrSplit(std::string(T::kFieldNames), ", ");
    nlohmann::json object;
    auto name = names.begin();
    std::apply([&](const auto&... field) { ((object[*name++] = ToJson(field)), ...); }, value.Fields());
    return object;
  } else if constexpr (requires { typename T::mapped_type; }) {
    nlohmann::json object = nlohmann::json::object();
    for (const auto& [key, item] : value) object[Printable(key)] = ToJson(item);
    return object;
  } else if constexpr (fields::Repeated<T>) {
    nlohmann::json list = nlohmann::json::array();
    for (const auto& item : value) list.push_back(ToJson(item));
    return list;
  } else if constexpr (fields::Optional<T>) {
    return value ? ToJson(*value) : nlohmann::json();
  } else if constexpr (fields::Bytes<T>) {
    return Printable(value);
  } else if constexpr (fields::TimePoint<T>) {
    return ToJson(value.time_since_epoch());
  } else if constexpr (std::is_same_v<T, Duration>) {
    return value / 1us;
  } else {
    return value;
  }
}

std::string SourceWithHash(const char* hex) {
  return fmt::format("'sha256-{}'", absl::Base64Escape(absl::HexStringToBytes(hex)));
}

}  // namespace

std::string ToHtml(const Data& data) {
  const std::string policy =
      fmt::format("default-src 'none'; script-src {}; style-src {}; img-src data:; base-uri 'none'; form-action 'none'",
                  SourceWithHash(kScriptHash), SourceWithHash(kStyleHash));
  return absl::StrReplaceAll(kPage, {{"@POLICY@", policy},
                                     {"@STYLE@", kStyle},
                                     {"@SCRIPT@", kScript},
                                     {"@NOTICE@", absl::StrReplaceAll(kNotice, {{"&", "&amp;"}, {"<", "&lt;"}})},
                                     {"@DATA@", absl::StrReplaceAll(ToJson(data).dump(), {{"<", "\\u003c"}})}});
}

}  // namespace tabletop::page
