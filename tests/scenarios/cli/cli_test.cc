#include "scenarios/cli/cli.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <thread>

#include "scenarios/cli/progress_line.h"

namespace tabletop::cli {
namespace {

using Json = nlohmann::ordered_json;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

std::vector<std::string> KeysOf(const Json& object) {
  std::vector<std::string> keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

class Cli : public ::testing::Test {
 protected:
  struct Answer {
    Exit exit;
    std::string out;
    std::string err;
  };

  Cli() {
    std::filesystem::create_directories(folder);
    Write("small.toml", R"(duration = "2s"
                           cluster = {racks = [[2], [2], [2]]}
                           workload = [{kind = "register", clients = 4, rate = 40, rows = 10}]
                           fault = [{kind = "pause", target = "machine:1", at = "1s", for = "10ms"}])");
  }
  ~Cli() override { std::filesystem::remove_all(folder); }

  std::string Write(const std::string& name, const std::string& text) const {
    std::ofstream(folder / name) << text;
    return folder / name;
  }

  static Answer Call(std::vector<std::string> words) {
    std::ostringstream out;
    std::ostringstream err;
    const Exit exit = Execute(std::move(words), {out, err});
    return {exit, out.str(), err.str()};
  }

  // What is said of a command line that must be refused.
  static std::string Refusal(std::vector<std::string> words) {
    const Answer answer = Call(std::move(words));
    EXPECT_EQ(answer.exit, Exit::kBadInput);
    EXPECT_EQ(answer.out, "");
    return answer.err;
  }

  const std::filesystem::path folder = ::testing::TempDir() + "tabletop-cli-" + std::to_string(getpid());
  const std::string small = folder / "small.toml";
};

TEST_F(Cli, RunEndsWithTheCommandThatReplaysIt) {
  const Answer answer = Call({"run", "--set", "duration=3 s", small, "--seed", "9", "--set", "workload.0.rate=20"});
  EXPECT_EQ(answer.exit, Exit::kPassed) << answer.out;
  EXPECT_EQ(answer.err, "");
  EXPECT_THAT(answer.out, HasSubstr("pause of machine:1"));
  EXPECT_THAT(answer.out,
              EndsWith("tabletop run " + small + " --seed 9 --set 'duration=3 s' --set workload.0.rate=20\n"));
}

TEST_F(Cli, RunPrintsTheDocumentedJson) {
  const Json json = Json::parse(Call({"run", small, "--json", "--seed", "18446744073709551615"}).out);
  EXPECT_THAT(KeysOf(json),
              ElementsAre("verdict", "seed", "digest", "machines", "simulated_seconds", "events", "messages",
                          "operations", "latency_ms", "availability", "longest_outage_seconds", "beyond_budget",
                          "faults", "checks", "counters", "figures", "account"));
  EXPECT_EQ(json["verdict"], "pass");
  EXPECT_EQ(json["seed"], UINT64_MAX);
  EXPECT_THAT(json["digest"].get<std::string>(), ::testing::MatchesRegex("[0-9a-f]{16}"));
  EXPECT_EQ(json["machines"], 6);
  EXPECT_THAT(KeysOf(json["operations"]), ElementsAre("ok", "failed", "unknown"));
  EXPECT_THAT(KeysOf(json["latency_ms"]), ElementsAre("p50", "p99", "max"));
  EXPECT_EQ(json["faults"].dump(), R"([{"kind":"pause","target":"machine:1","at_seconds":1.0}])");
  EXPECT_THAT(KeysOf(json["checks"][0]), ElementsAre("name", "passed", "detail"));
  EXPECT_THAT(KeysOf(json["counters"]),
              IsSupersetOf({"splits", "merges", "tablet_recoveries", "compactions", "chunks_repaired"}));
}

TEST_F(Cli, RunMakesUpTheRandomParts) {
  const Json json = Json::parse(Call({"run", small, "--json", "--set", "random=faults"}).out);
  EXPECT_EQ(json["machines"], 6);
  EXPECT_NE(json["digest"], Json::parse(Call({"run", small, "--json"}).out)["digest"]);
}

TEST_F(Cli, FailedCheckExitsWithOne) {
  const Answer answer = Call({"run", small, "--json", "--set", "expect.max_ok=0"});
  EXPECT_EQ(answer.exit, Exit::kFailed);
  EXPECT_EQ(Json::parse(answer.out)["verdict"], "fail");
}

TEST_F(Cli, RecordingsCanBeReadBack) {
  const std::string history = folder / "history";
  const std::string trace = folder / "trace";
  ASSERT_EQ(Call({"run", small, "--history", history, "--trace", trace, "--trace-messages"}).exit, Exit::kPassed);
  EXPECT_EQ(Call({"check", history}).exit, Exit::kPassed);

  std::ifstream lines(trace);
  std::set<std::string> events;
  double time = 0;
  for (std::string line; std::getline(lines, line);) {
    const Json json = Json::parse(line);
    ASSERT_THAT(KeysOf(json), ElementsAre("time", "process", "event", "fields"));
    ASSERT_LE(time, json["time"]);
    time = json["time"];
    if (events.insert(json["event"]).second && json["event"] == "message.request") {
      EXPECT_NE(json["fields"]["name"], "");
    }
  }
  EXPECT_THAT(events, IsSupersetOf({"process.started", "run.stage", "fault.struck", "message.request"}));
}

TEST_F(Cli, CheckNamesOperationsThatCannotBeOrdered) {
  const std::string stale = Write("stale", R"(
{"client": 3, "op": "write", "row": "r1", "value": "a", "start_ns": 10, "end_ns": 20, "outcome": "ok"}
{"client": 4, "op": "read", "row": "r1", "value": null, "start_ns": 21, "end_ns": 25, "outcome": "ok"})");
  const Answer answer = Call({"check", stale});
  EXPECT_EQ(answer.exit, Exit::kFailed);
  EXPECT_THAT(answer.out, HasSubstr("client 4"));
  EXPECT_THAT(Refusal({"check", Write("torn", "{\"client\"")}), HasSubstr("torn:1: "));
}

TEST_F(Cli, EachListedBugCanBePlanted) {
  const Json bugs = Json::parse(Call({"bugs", "--json"}).out);
  ASSERT_FALSE(bugs.empty());
  const std::string name = bugs[0]["name"];
  EXPECT_THAT(Call({"bugs"}).out, HasSubstr(name));
  EXPECT_THAT(Call({"run", small, "--bug", name}).out, HasSubstr("Bug       " + name));
  EXPECT_THAT(Refusal({"run", small, "--bug", name + "x"}), HasSubstr("did you mean \"" + name));
}

TEST_F(Cli, BadUsageExitsWithTwoAndSaysWhy) {
  EXPECT_THAT(Refusal({}), HasSubstr("Usage"));
  EXPECT_THAT(Refusal({"rnu"}), HasSubstr(R"(did you mean "run"?)"));
  EXPECT_THAT(Refusal({"run"}), HasSubstr("SCENARIO"));
  EXPECT_THAT(Refusal({"run", small, "--fast"}), HasSubstr("--fast"));
  EXPECT_THAT(Refusal({"run", small, "--seed", "-1"}), HasSubstr("whole number"));
  EXPECT_THAT(Refusal({"run", small, "--trace-messages"}), HasSubstr("--trace FILE"));
  EXPECT_THAT(Refusal({"run", small, "--trace", folder / "no" / "trace"}), HasSubstr("cannot write"));
  EXPECT_THAT(Refusal({"run", Write("bad.toml", "\nsed = 1")}), HasSubstr("bad.toml:2: "));
  EXPECT_THAT(Refusal({"run", small, "--set", "\x1b[2J"}), HasSubstr(R"(\x1b[2J)"));
}

TEST_F(Cli, RecordingNeverOverwritesTheScenario) {
  EXPECT_THAT(Refusal({"run", small, "--history", small}), HasSubstr("twice"));
  EXPECT_GT(std::filesystem::file_size(small), 0);
}

TEST_F(Cli, HelpIsAResult) {
  const Answer answer = Call({"run", "--help"});
  EXPECT_EQ(answer.exit, Exit::kPassed);
  EXPECT_THAT(answer.out, HasSubstr("--set KEY=VALUE"));
}

TEST(ProgressLine, DrawsOnlyOnATerminalAndErasesItself) {
  std::ostringstream terminal;
  std::ostringstream pipe;
  const Console interactive{pipe, terminal, true};
  const Console redirected{pipe, pipe, false};
  {
    ProgressLine shown(interactive);
    ProgressLine hidden(redirected);
    std::this_thread::sleep_for(std::chrono::milliseconds(210));
    shown.Show(0.5, "half");
    hidden.Show(0.5, "half");
  }
  EXPECT_EQ(terminal.str(), "\r\033[K[##########          ]  50% half\r\033[K");
  EXPECT_EQ(pipe.str(), "");
}

}  // namespace
}  // namespace tabletop::cli
