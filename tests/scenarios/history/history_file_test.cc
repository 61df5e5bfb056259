#include "scenarios/history/history_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "tests/scenarios/history/random_history.h"

namespace tabletop::history {
namespace {

using ::testing::HasSubstr;

const std::string kWriteLine =
    R"({"client": 3, "op": "write", "row": "r", "value": "a", "start_ns": 1, "end_ns": 2, "outcome": "ok"})";
const std::string kReadLine =
    R"({"client": 4, "op": "read", "row": "r", "value": null, "start_ns": 1, "end_ns": 5, "outcome": "ok"})";

std::string Written(const std::vector<Operation>& history) {
  std::ostringstream out;
  Writer writer(out);
  for (const Operation& operation : history) writer.Finish(operation);
  return out.str();
}

// The history as it would be written again, or the error.
std::string Reread(const std::string& text) {
  std::istringstream in(text);
  const auto history = Read(in, "h.jsonl");
  return history.ok() ? Written(*history) : std::string(MessageOf(history.status()));
}

std::string WriteLineWith(const std::string& from, const std::string& to) {
  std::string line = kWriteLine;
  return line.replace(line.find(from), from.size(), to);
}

TEST(HistoryFile, EveryKindOfOperationReadsBackAsWritten) {
  using enum Kind;
  Random random(1);
  std::vector<Operation> history = MakeHistory({.kinds = {kRead, kWrite, kCompareAndSet, kIncrement, kAppend, kScan},
                                                .operations = 200,
                                                .values = 3,
                                                .unknown = 0.2},
                                               random);
  for (Operation& operation : history) {
    if (operation.IsRead() && operation.outcome != Outcome::kOk) operation.value.reset();
  }
  EXPECT_EQ(Reread(Written(history)), Written(history));
}

TEST(HistoryFile, FilesAsPeopleSaveThemReadTheSame) {
  const std::string clean = kWriteLine + "\n" + kReadLine + "\n";
  EXPECT_EQ(Reread(kWriteLine + "\r\n" + kReadLine + "\r\n"), clean);
  EXPECT_EQ(Reread("\xef\xbb\xbf" + clean), clean);
  EXPECT_EQ(Reread("\n" + kWriteLine + "\n \t\r\n\n  " + kReadLine), clean);
  EXPECT_EQ(Reread(WriteLineWith("\"end_ns\": 2", "\"end_ns\": 2.0, \"note\": []")), kWriteLine + "\n");
}

TEST(HistoryFile, BadLineGetsItsFileLineAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {kWriteLine.substr(0, 30), "cut short"},
      {"[" + kWriteLine + "]", "one JSON object a line"},
      {WriteLineWith("write", "wirte"), "did you mean \"write\"?"},
      {WriteLineWith("\"row\"", "\"key\""), "\"row\" is missing"},
      {WriteLineWith("\"end_ns\": 2", "\"end_ns\": 0"), "is before \"start_ns\""},
      {WriteLineWith("\"end_ns\": 2", "\"end_ns\": null"), "needs \"end_ns\""},
      {WriteLineWith("\"end_ns\": 2", "\"end_ns\": 1e30"), "out of range"},
      {WriteLineWith("write", "compare-and-set"), "\"expected\" is missing"},
      {WriteLineWith("write", "increment"), "must be a whole number"},
      {std::string("\xff\xfe{\0", 4), "UTF-16"},
  };
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(Reread((kReadLine + "\n\n").append(line)),
                AllOf(::testing::StartsWith("h.jsonl:3: "), HasSubstr(cause)));
  }
}

TEST(HistoryFile, MissingFileOrFolderIsNamed) {
  EXPECT_THAT(ReadFile("/no/such.jsonl").status().ToString(), HasSubstr("/no/such.jsonl: cannot open it"));
  EXPECT_THAT(ReadFile("/").status().ToString(), HasSubstr("/: cannot read it"));
}

}  // namespace
}  // namespace tabletop::history
