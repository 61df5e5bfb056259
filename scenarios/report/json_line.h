#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace tabletop::report {

using Json = nlohmann::ordered_json;

// One line. Details and paths may hold bytes that are not UTF-8, and those are replaced.
inline std::string Dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace tabletop::report
