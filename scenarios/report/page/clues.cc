#include "scenarios/report/page/clues.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

namespace tabletop::page {
namespace {

constexpr size_t kMostProcessesNamed = 3;
constexpr size_t kMostOperationsNamed = 8;
// A time in a detail is rounded to the millisecond.
constexpr Duration kRounding = 499us;

// In `pattern`, Q stands for what Quote gives.
template <typename... Parts>
bool Search(std::string_view text, const std::string& pattern, Parts*... parts) {
  const RE2 expanded(absl::StrReplaceAll(pattern, {{"Q", R"("(?:[^"\\]|\\.)*")"}}), RE2::Latin1);
  return RE2::PartialMatch({text.data(), text.size()}, expanded, parts...);
}

// Undoes Quote. Text without quotes stays as it is.
std::string Unquote(const std::string& quoted) {
  if (!quoted.starts_with('"')) return quoted;
  std::string bytes;
  for (size_t at = 1; at + 1 < quoted.size(); ++at) {
    const bool escaped = quoted[at] == '\\';
    if (escaped) ++at;
    if (escaped && quoted[at] == 'u' && at + 5 < quoted.size()) {
      bytes += absl::HexStringToBytes(quoted.substr(at + 3, 2));
      at += 4;
    } else {
      bytes += quoted[at];
    }
  }
  return bytes;
}

Time ToTime(double seconds) { return Time(Scale(1s, seconds)); }

void FindRows(std::string_view detail, Clues& clues) {
  std::string key;
  std::string end;
  std::string table;
  std::string noun;
  if (Search(detail, R"(\b(row|file|lock)s?,? (Q))", &noun, &key) && (noun == "row" || !key.starts_with("\"/"))) {
    const bool bare = Search(detail.substr(0, detail.find(key)), R"(\btable (Q))", &table);
    clues.row = bare ? runner::RowName{Unquote(table), Unquote(key)} : runner::RowName::Parse(Unquote(key));
    clues.subjects.rows.push_back(*clues.row);
    clues.names.push_back(bare ? fmt::format("row {} of table {}", key, table) : fmt::format("{} {}", noun, key));
  }
  if (Search(detail, R"(\brows \[(Q), (Q|end)\) of table (Q|\d+))", &key, &end, &table)) {
    clues.subjects.rows.push_back({Unquote(table), Unquote(key)});
    clues.names.push_back(fmt::format("rows [{}, {}) of table {}", key, end, table));
  } else if (Search(detail, R"(\b(table|snapshot) (Q))", &key, &table) && !clues.row) {
    clues.subjects.rows.push_back({Unquote(table), ""});
    clues.names.push_back(fmt::format("{} {}", key, table));
  }
}

void FindObjects(std::string_view detail, Clues& clues) {
  runner::Subjects& subjects = clues.subjects;
  for (const auto& [noun, numbers] : {std::pair("chunk", &subjects.chunks), std::pair("tablet", &subjects.tablets),
                                      std::pair("session", &subjects.sessions)}) {
    if (uint64_t number = 0; Search(detail, fmt::format(R"(\b{} (\d+))", noun), &number)) {
      numbers->insert(number);
      clues.names.push_back(fmt::format("{} {}", noun, number));
    }
  }
  if (std::string path; Search(detail, R"((?:^|[\s"])(/[\w./!-]*\w))", &path)) {
    if (subjects.chunks.empty()) subjects.paths.insert(path);  // The rest of a chunk's file would only distract.
    clues.names.push_back(path);
  }
  const RE2 process(R"(([\w.-]+-\d+:[a-z][a-z0-9-]*))", RE2::Latin1);
  re2::StringPiece rest(detail.data(), detail.size());
  for (std::string name;
       subjects.processes.size() < kMostProcessesNamed && RE2::FindAndConsume(&rest, process, &name);) {
    if (subjects.processes.insert(name).second) clues.names.push_back(name);
  }
  if (std::string group; Search(detail, R"(\bthe ([\w-]+) group\b)", &group)) {
    subjects.groups.insert(group);
    clues.names.push_back(fmt::format("the {} group", group));
  }
}

// The indented lines, in history::Summarize's form, under the first row.
void FindOperations(std::string_view detail, Clues& clues) {
  std::string row;
  std::string lines;
  if (!Search(detail, R"(\brow (Q)[^\n]*((?:\n  client [^\n]*)+))", &row, &lines)) return;
  const RE2 line(R"(\n  client (\d+)'s [^\n]* \[(\S+), ([^\]]+)\]([^\n]*))", RE2::Latin1);
  re2::StringPiece rest(lines);
  int64_t client = 0;
  for (std::string start, end, remark;
       clues.operations.size() < kMostOperationsNamed && RE2::Consume(&rest, line, &client, &start, &end, &remark);) {
    const OperationId& id = clues.operations.emplace_back(ParseDuration(start).value_or(0s), client, Unquote(row));
    clues.since = std::min(clues.since.value_or(kNever), Time(id.start));
    if (remark.empty()) continue;
    clues.culprit = id;
    clues.at = Time(ParseDuration(end).value_or(id.start));
  }
}

}  // namespace

Clues FindClues(std::string_view detail) {
  Clues clues;
  FindRows(detail, clues);
  FindObjects(detail, clues);
  FindOperations(detail, clues);
  double seconds = 0;
  if (Search(detail, R"(^at ([\d.]+)s,)", &seconds)) clues.at = ToTime(seconds) + kRounding;
  if (Search(detail, R"(\sat (\d+\.\d+)s\b)", &seconds)) clues.since = ToTime(seconds) - kRounding;
  return clues;
}

}  // namespace tabletop::page
