#include "scenarios/history/history_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>
#include <span>

#include "engine/runtime/describe.h"
#include "engine/runtime/setting.h"

namespace tabletop::history {
namespace {

using Json = nlohmann::json;

std::string ToJson(const Value& value) { return value ? Quote(*value) : "null"; }

template <typename... Arguments>
absl::Status Malformed(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

absl::StatusOr<const Json*> Field(const Json& line, const char* key) {
  const auto found = line.find(key);
  if (found == line.end()) return Malformed("\"{}\" is missing", key);
  return &*found;
}

absl::StatusOr<int64_t> IntegerField(const Json& line, const char* key) {
  ASSIGN_OR_RETURN(const Json* field, Field(line, key));
  const double number = field->is_number() ? field->get<double>() : NAN;
  if (number != std::floor(number)) return Malformed("\"{}\" must be a whole number", key);
  if (std::abs(number) > 9e18) return Malformed("\"{}\" is out of range; it must be within 9e18 of zero", key);
  return field->get<int64_t>();
}

// A whole number stands for its digits.
absl::StatusOr<Value> ValueField(const Json& line, const char* key) {
  ASSIGN_OR_RETURN(const Json* field, Field(line, key));
  if (field->is_null()) return Value();
  if (field->is_string()) return Value(field->get<std::string>());
  if (field->is_number_integer()) return Value(field->dump());
  return Malformed("\"{}\" must be a string, a whole number or null", key);
}

absl::StatusOr<std::string> TextField(const Json& line, const char* key) {
  ASSIGN_OR_RETURN(const Json* field, Field(line, key));
  if (!field->is_string() && !field->is_number_integer()) return Malformed("\"{}\" must be a string", key);
  return **ValueField(line, key);
}

template <typename Enum>
absl::StatusOr<Enum> NameField(const Json& line, const char* key, std::span<const std::string_view> names) {
  ASSIGN_OR_RETURN(const std::string name, TextField(line, key));
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  return Malformed("unknown {} {}{}", key, Summarize(name), Suggest(name, {names.begin(), names.end()}));
}

absl::Status ParseTimes(const Json& line, Operation& operation) {
  ASSIGN_OR_RETURN(const int64_t start, IntegerField(line, "start_ns"));
  operation.start = operation.end = Duration(start);
  const bool has_end = line.contains("end_ns") && !line["end_ns"].is_null();
  if (!has_end && operation.outcome == Outcome::kOk) {
    return Malformed(R"(an "ok" operation needs "end_ns"; if it never ended, its outcome is "unknown")");
  }
  if (!has_end) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int64_t end, IntegerField(line, "end_ns"));
  if (end < start) return Malformed(R"("end_ns" ({}) is before "start_ns" ({}))", end, start);
  operation.end = Duration(end);
  return absl::OkStatus();
}

absl::Status ParseValues(const Json& line, Operation& operation) {
  const bool ok = operation.outcome == Outcome::kOk;
  if (operation.IsRead() && !ok) return absl::OkStatus();
  ASSIGN_OR_RETURN(operation.value, ValueField(line, "value"));
  if (operation.kind == Kind::kCompareAndSet) {
    ASSIGN_OR_RETURN(operation.expected, ValueField(line, "expected"));
    if (!ok) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Json* matched, Field(line, "matched"));
    if (!matched->is_boolean()) return Malformed(R"("matched" must be true or false)");
    operation.matched = matched->get<bool>();
  } else if (operation.IsDerived()) {
    if (!operation.value) return Malformed(R"(the "value" of an {} cannot be null)", NameOf(operation.kind));
    if (operation.kind == Kind::kIncrement && !AsNumber(*operation.value)) {
      return Malformed(R"(the "value" of an increment must be a whole number of at most 18 digits)");
    }
    if (!ok) return absl::OkStatus();
    ASSIGN_OR_RETURN(operation.result, ValueField(line, "result"));
  } else if (operation.kind == Kind::kRecordAppend) {
    if (operation.value.value_or("").empty() || operation.value->find(kRecordSeparator) != std::string::npos) {
      return Malformed(R"(the "value" of a record-append must be text that has no "{}")", kRecordSeparator);
    }
  } else if (operation.kind == Kind::kRecordRead) {
    if (!operation.value) return Malformed(R"(the "value" of a record-read cannot be null; write "" for no records)");
    ASSIGN_OR_RETURN(operation.from, IntegerField(line, "from"));
    if (operation.from < 0) return Malformed(R"("from" cannot be negative; the first record has place 0)");
  }
  return absl::OkStatus();
}

absl::StatusOr<Operation> ParseLine(std::string_view text) {
  Json line;
  try {
    line = Json::parse(text);
  } catch (const Json::parse_error& error) {
    if (error.byte > text.size()) return Malformed("the JSON is cut short; each line must hold one whole operation");
    return Malformed("not valid JSON at column {}, near {}", error.byte, Quote(text.substr(error.byte - 1, 16)));
  } catch (const Json::out_of_range&) {
    return Malformed("a number is out of range");
  }
  if (!line.is_object()) return Malformed("expected one JSON object a line, but this is a JSON {}", line.type_name());
  Operation operation;
  ASSIGN_OR_RETURN(operation.kind, NameField<Kind>(line, "op", kKindNames));
  ASSIGN_OR_RETURN(operation.outcome, NameField<Outcome>(line, "outcome", kOutcomeNames));
  ASSIGN_OR_RETURN(operation.client, IntegerField(line, "client"));
  ASSIGN_OR_RETURN(operation.row, TextField(line, "row"));
  RETURN_IF_ERROR(ParseTimes(line, operation));
  RETURN_IF_ERROR(ParseValues(line, operation));
  return operation;
}

}  // namespace

void Writer::Finish(const Operation& operation) {
  const bool ok = operation.outcome == Outcome::kOk;
  std::string line = fmt::format(R"({{"client": {}, "op": "{}", "row": {})", operation.client, NameOf(operation.kind),
                                 Quote(operation.row));
  if (operation.kind == Kind::kCompareAndSet) line += R"(, "expected": )" + ToJson(operation.expected);
  if (operation.kind == Kind::kRecordRead) line += fmt::format(R"(, "from": {})", operation.from);
  line += R"(, "value": )" + ToJson(operation.value);
  if (ok && operation.kind == Kind::kCompareAndSet) line += fmt::format(R"(, "matched": {})", operation.matched);
  if (ok && operation.IsDerived()) {
    line += R"(, "result": )" + ToJson(operation.result);
  }
  const std::string end = operation.outcome == Outcome::kUnknown ? "null" : std::to_string(operation.end.count());
  line += fmt::format(R"(, "start_ns": {}, "end_ns": {}, "outcome": "{}"}})", operation.start.count(), end,
                      NameOf(operation.outcome));
  out_ << line << '\n';
}

absl::StatusOr<std::vector<Operation>> Read(std::istream& in, std::string_view name) {
  std::vector<Operation> operations;
  const auto buffer = std::make_unique_for_overwrite<char[]>(kMaxLineSize + 1);
  ByteCount size = 0;
  for (int64_t number = 1; in.peek() != EOF; ++number) {
    const auto refuse = [&](std::string_view cause) { return Malformed("{}:{}: {}", name, number, cause); };
    in.getline(buffer.get(), kMaxLineSize + 1);
    if (in.bad()) break;
    if (in.fail()) return refuse(fmt::format("the line is longer than the limit of {}", FormatBytes(kMaxLineSize)));
    size += in.gcount();
    if (size > kMaxFileSize)
      return refuse(fmt::format("the history passes the limit of {}", FormatBytes(kMaxFileSize)));

    std::string_view text(buffer.get(), in.gcount() - (in.eof() ? 0 : 1));
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return refuse("this is UTF-16; save it as UTF-8");
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    if (text.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    if (text.find('\0') != std::string_view::npos) return refuse("this is not text: it holds a zero byte");
    absl::StatusOr<Operation> operation = ParseLine(text);
    if (!operation.ok()) return refuse(MessageOf(operation.status()));
    operation->line = number;
    operations.push_back(*std::move(operation));
  }
  if (in.bad()) return Malformed("{}: cannot read it: {}", name, std::strerror(errno));
  return operations;
}

absl::StatusOr<std::vector<Operation>> ReadFile(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) return Malformed("{}: cannot open it: {}", path, std::strerror(errno));
  std::error_code no_size;  // As of a pipe.
  if (const ByteCount size = std::filesystem::file_size(path, no_size); !no_size && size > kMaxFileSize) {
    return Malformed("{}: it is larger than the limit of {}; split it by row", path, FormatBytes(kMaxFileSize));
  }
  return Read(in, path);
}

}  // namespace tabletop::history
