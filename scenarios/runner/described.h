// Reads an event of any type by the names of its fields, from what Describe gave.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tabletop::runner {

// The value of the first field of that name, at any depth.
std::optional<uint64_t> NumberField(std::string_view fields, std::string_view name);
std::optional<std::string_view> TextField(std::string_view fields, std::string_view name);

// All that follows that field's name and colon; empty if there is no such field.
std::string_view AfterFieldName(std::string_view fields, std::string_view name);
std::optional<uint64_t> LeadingNumber(std::string_view text, int base = 10);

}  // namespace tabletop::runner
