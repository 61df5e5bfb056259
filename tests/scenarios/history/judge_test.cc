// The judges of records and of locks. The others are tried in tests/scenarios/checks.
#include "scenarios/history/judge.h"

#include <gmock/gmock.h>

#include <sstream>

#include "scenarios/history/events.h"
#include "scenarios/history/history_file.h"
#include "scenarios/history/verdict.h"

namespace tabletop::history {
namespace {

using ::testing::HasSubstr;

Operation Appended(std::string label, int64_t start, int64_t end, Outcome outcome = Outcome::kOk) {
  return {.kind = Kind::kRecordAppend,
          .row = "f",
          .value = std::move(label),
          .start = start * 1ms,
          .end = end * 1ms,
          .outcome = outcome};
}

Operation Listed(int64_t from, std::string labels, int64_t start, int64_t end) {
  return {.kind = Kind::kRecordRead,
          .row = "f",
          .value = std::move(labels),
          .from = from,
          .start = start * 1ms,
          .end = end * 1ms,
          .outcome = Outcome::kOk};
}

// What the judge says of operations that are in the order of their ends. Their history file must fare the same.
std::string JudgeRecords(const std::vector<Operation>& operations) {
  const std::unique_ptr<Judge> judge = NewRecords();
  std::stringstream file;
  Writer writer(file);
  for (const Operation& operation : operations) {
    judge->Finish(operation);
    writer.Finish(operation);
  }
  judge->Conclude();
  EXPECT_EQ(CheckHistory(Read(file, "history").value()).linearizable(), judge->failure().empty());
  return judge->failure();
}

TEST(Records, ConcurrentAppendsMayComeInAnyOrderAndUnknownOnesLateOrNever) {
  EXPECT_EQ(JudgeRecords({Appended("late", 0, 1, Outcome::kUnknown), Appended("never", 0, 1, Outcome::kUnknown),
                          Appended("a", 0, 2), Listed(0, "b;a;", 3, 4), Appended("b", 1, 5), Appended("c", 6, 7),
                          Listed(2, "", 6, 8), Listed(2, "c;late;", 9, 10), Listed(0, "b;a;c;", 9, 11)}),
            "");
}

TEST(Records, AcknowledgedRecordMustBeRead) {
  EXPECT_THAT(JudgeRecords({Appended("a", 0, 1), Appended("b", 2, 3), Listed(0, "a;", 4, 5)}),
              HasSubstr(R"(record "b" had been acknowledged, and yet client 0 came to the end without it)"));
  EXPECT_THAT(JudgeRecords({Appended("a", 0, 1), Listed(0, "a;", 2, 3), Listed(0, "", 4, 5)}), HasSubstr("without it"));
}

TEST(Records, NoRecordMayBeReadTwice) {
  EXPECT_THAT(JudgeRecords({Appended("a", 0, 1, Outcome::kUnknown), Listed(0, "a;", 2, 3), Listed(1, "a;", 4, 5)}),
              HasSubstr(R"(record "a" was read twice)"));
}

TEST(Records, ReadersMustAgree) {
  EXPECT_THAT(JudgeRecords({Listed(0, "a;", 1, 2), Listed(0, "b;", 1, 3), Appended("a", 0, 4), Appended("b", 0, 4)}),
              HasSubstr(R"(at place 0, where "a" had been read)"));
}

TEST(Records, OrderMustRespectTime) {
  EXPECT_THAT(JudgeRecords({Appended("a", 0, 1), Appended("b", 2, 3), Listed(0, "b;a;", 4, 5)}),
              HasSubstr("is not before it"));
  EXPECT_THAT(JudgeRecords({Listed(0, "a;", 0, 1), Appended("a", 2, 3)}), HasSubstr("read before it was appended"));
}

TEST(Records, OnlyWhatMayHaveBeenAppendedMayBeRead) {
  EXPECT_THAT(JudgeRecords({Listed(0, "a;", 0, 1)}), HasSubstr("nobody appended it"));
  EXPECT_THAT(JudgeRecords({Appended("a", 0, 1, Outcome::kFailed), Listed(0, "a;", 2, 3)}),
              HasSubstr("though its append failed"));
}

class Exclusion : public ::testing::Test {
 protected:
  // Each client has one tenure, whose generation is its number.
  void Holds(Duration now, uint64_t client, bool exclusive, Duration delay = 0s) {
    const std::string name = std::to_string(client);
    judge_->OnEvent(now, "client-" + name, Event(LockHeld{"/l", name, exclusive, client, delay}));
  }
  void LetsGo(Duration now, uint64_t client) {
    judge_->OnEvent(now, "", Event(LockLetGo{"/l", std::to_string(client)}));
  }

  std::unique_ptr<Judge> judge_ = NewLockExclusion();
};

TEST_F(Exclusion, HolderThatStillHoldsAfterAnotherDidFails) {
  Holds(1s, 1, true);
  Holds(2s, 2, true);
  EXPECT_EQ(judge_->failure(), "");
  Holds(3s, 1, true);
  EXPECT_THAT(judge_->failure(), HasSubstr("two clients believe that they hold the lock \"/l\":\n"
                                           "  client-1 (exclusive, from 1.000s to 3.000s)\n  client-2"));
}

TEST_F(Exclusion, OnlySharersMayOverlap) {
  for (const uint64_t client : {1, 2, 1, 2}) Holds(1s * client, client, false);
  Holds(5s, 3, true);
  EXPECT_EQ(judge_->failure(), "");
  Holds(6s, 1, false);
  EXPECT_THAT(judge_->failure(), HasSubstr("client-1 (shared"));
}

TEST_F(Exclusion, SequencersMustRise) {
  Holds(1s, 2, true);
  Holds(2s, 1, false);
  EXPECT_THAT(judge_->failure(), HasSubstr("got sequencer 1"));
}

TEST_F(Exclusion, LockDelayHoldsUnlessTheHolderLetGo) {
  Holds(1s, 1, true, 10s);
  LetsGo(1s, 1);
  Holds(2s, 2, true, 10s);
  Holds(12s, 3, true, 10s);
  EXPECT_EQ(judge_->failure(), "");
  Holds(20s, 4, false);
  EXPECT_THAT(judge_->failure(), HasSubstr("within the lock-delay of 10s of client-3"));
}

}  // namespace
}  // namespace tabletop::history
