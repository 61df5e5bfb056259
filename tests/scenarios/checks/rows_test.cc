// The checks of tablets, and of what clients see.
#include "nodes/client/admin_events.h"
#include "nodes/client/events.h"
#include "scenarios/history/events.h"
#include "tests/scenarios/checks/bench.h"

namespace tabletop::checks {
namespace {

using enum history::Kind;
using enum history::Outcome;
using enum history::Purpose;

class Rows : public Bench {
 protected:
  // The server on machine n has session n.
  void Serve(uint32_t server, uint64_t tablet, KeyRange range) {
    Emit(server, client::TabletServing{{server}, {3}, {tablet}, std::move(range)});
  }
  void Write(std::string row, history::Value value, history::Outcome outcome = kOk) {
    Perform({.kind = kWrite, .row = std::move(row), .value = std::move(value), .outcome = outcome});
  }
  void ReadBack(std::string row, history::Value value, history::Outcome outcome = kOk) {
    Perform(
        {.row = std::move(row), .value = std::move(value), .outcome = outcome, .purpose = kReadBack, .error = "gone"});
  }
  void ProbeInVain() {
    for (int probe = 0; probe < 10; ++probe) Perform({.row = "t/a", .outcome = kFailed, .purpose = kProbe}, 30s);
  }
};

TEST_F(Rows, TwoLeasedServersOfARowFail) {
  Watch("one-server-per-row");
  GrantLease(1, 1);
  GrantLease(2, 2);
  Serve(1, 10, {"", ""});
  Emit(1, client::TabletSplit{{1}, {3}, {10}, {11}, "m"});
  Emit(1, client::TabletStopped{{1}, {3}, {11}});
  Serve(2, 11, {"", "m"});
  EXPECT_EQ(failure(), "");
  Serve(2, 12, {"m", "p"});
  EXPECT_THAT(failure(), HasSubstr("serves rows [\"m\", \"p\") of table 3, and so does machine-1"));
}

TEST_F(Rows, ServerThatWasReplacedMustNotRegainItsLease) {
  Watch("one-server-per-row");
  GrantLease(1, 1);
  Serve(1, 10, {"a", "m"});
  simulator_.RunFor(5s);
  GrantLease(2, 2);
  Serve(2, 10, {"a", "m"});
  EXPECT_EQ(failure(), "");
  GrantLease(1, 1);
  EXPECT_THAT(failure(), HasSubstr("and so does machine-2"));
}

TEST_F(Rows, TabletsMustTileEachTable) {
  Watch("metadata-tiling");
  AddTable(3, "t");
  const auto verdict = [&](const std::vector<KeyRange>& ranges) {
    std::vector<client::Descriptor> tablets = {client::Descriptor::Fresh(client::kRootTable, "r", {1}, {}),
                                               client::Descriptor::Fresh(client::kMetadataTable, "m", {1}, {})};
    for (const KeyRange& range : ranges) tablets.push_back(client::Descriptor::Fresh({3}, "t", {2}, range));
    return Verdict(tablets);
  };
  EXPECT_EQ(verdict({{"", "g"}, {"g", ""}}), "");
  EXPECT_THAT(verdict({{"", "g"}, {"h", ""}}), HasSubstr("should start at \"g\""));
  EXPECT_THAT(verdict({{"", "g"}, {"", ""}}), HasSubstr("should start at \"g\""));
  EXPECT_THAT(verdict({{"", "g"}}), HasSubstr("from \"g\" on"));
  EXPECT_THAT(verdict({}), HasSubstr("table \"t\" from \"\" on"));

  Emit(0, client::TabletRetired{{3}, {2}});
  EXPECT_THAT(verdict({{"", ""}}), HasSubstr("a tablet that was retired"));
  directory_ = {};
  EXPECT_THAT(verdict({{"", ""}}), HasSubstr("outlive their table"));
  EXPECT_EQ(verdict({}), "");
}

TEST_F(Rows, TableLastsUntilItIsDroppedAndNoLonger) {
  Watch("directory");
  Emit(0, client::TableCreated{{3}, "t"});
  EXPECT_THAT(Verdict(), HasSubstr("table \"t\" is gone, though nobody dropped it"));
  Emit(0, client::DropStarted{{3}});
  EXPECT_EQ(Verdict(), "");
  AddTable(3, "t");
  EXPECT_EQ(Verdict(), "");
  Emit(0, client::TableDropped{{3}});
  EXPECT_THAT(Verdict(), HasSubstr("was dropped, and is back"));
}

TEST_F(Rows, HalfMadeTableFails) {
  Watch("directory");
  AddTable(3, "t", client::TableState::kCreating);
  EXPECT_THAT(Verdict(), HasSubstr("left half done"));
}

TEST_F(Rows, ClientsComplaintFails) {
  Watch("answers");
  Emit(1, history::WrongAnswer{"a dropped table answered"});
  EXPECT_THAT(failure(), HasSubstr("found that a dropped table answered"));
}

TEST_F(Rows, CallThatNeverEndsIsNoRecovery) {
  Watch("recovery");
  Emit(0, history::ClientStuck{"client-3"});
  EXPECT_THAT(Verdict(), HasSubstr("client-3 was still waiting"));
}

TEST_F(Rows, FlawedAnswerFails) {
  Watch("answers");
  Perform({.client = 4, .kind = kScan, .row = "t/a", .outcome = kOk, .flaw = "out of order"});
  EXPECT_THAT(failure(), HasSubstr("client 4's scan of row \"t/a\" went wrong: out of order"));
}

TEST_F(Rows, StaleReadFailsDuringTheRun) {
  Watch("linearizability");
  Write("t/a", "1");
  Write("t/a", "2");
  Perform({.row = "t/a", .value = "1", .outcome = kOk});
  Write("t/a", "3");
  EXPECT_THAT(failure(), HasSubstr("cannot be ordered"));
}

TEST_F(Rows, LastOperationOfARowIsCheckedToo) {
  Watch("linearizability");
  ReadBack("t/a", "1");
  EXPECT_THAT(Verdict(), HasSubstr("cannot be ordered"));
}

TEST_F(Rows, OnlyAnUnknownOutcomeMayReplaceAnAcknowledgedWrite) {
  Watch("durability");
  for (const char* row : {"t/a", "t/b", "t/c", "t/d"}) {
    Write(row, "old");
    Write(row, "unknown", kUnknown);
    Write(row, "new");
  }
  ReadBack("t/a", "new");
  ReadBack("t/b", "unknown");
  ReadBack("t/c", "old");
  ReadBack("t/d", {});
  EXPECT_THAT(Verdict(), AllOf(HasSubstr("gone from 2 of the rows"), HasSubstr("\"t/c\" holds \"old\", but \"new\""),
                               HasSubstr("\"t/d\" holds null")));
}

TEST_F(Rows, WriteThatCannotBeReadBackFails) {
  Watch("durability");
  Write("t/a", "1");
  ReadBack("t/a", {}, kFailed);
  EXPECT_THAT(Verdict(), HasSubstr("row \"t/a\": gone"));
}

TEST_F(Rows, RecoveryNamesEachRunOfRowsThatWereNotServed) {
  Watch("recovery");
  for (const char row : std::string_view("abcdefgh")) {
    ReadBack(std::string("t/") + row, {}, std::string_view("bcdg").find(row) == std::string_view::npos ? kOk : kFailed);
  }
  EXPECT_THAT(Verdict(), ::testing::EndsWith(":\n  3 rows, \"t/b\" to \"t/d\": gone\n  row \"t/g\": gone"));
}

TEST_F(Rows, TabletThatTakesNoWritesHasNotRecovered) {
  Watch("recovery");
  EXPECT_THAT(Verdict({client::Descriptor::Fresh({3}, "t", {2}, {})}), HasSubstr("take no writes"));
}

TEST_F(Rows, OutageWhileAMinorityIsDownFails) {
  Watch("liveness");
  AddFile("/f", 1);
  Strike(0, "power-loss", {0, 1});
  ProbeInVain();
  EXPECT_THAT(failure(), HasSubstr("row \"t/a\" has been out of reach"));
}

TEST_F(Rows, OutageIsExcusedWhileAnOpenChunkCannotBeSealed) {
  Watch("liveness");
  AddFile("/f", 1);
  Strike(0, "power-loss", {0, 2});
  ProbeInVain();
  EXPECT_EQ(failure(), "");
}

TEST_F(Rows, OutageIsExcusedWhileAHalfCutOffServerKeepsItsLease) {
  Watch("liveness");
  GrantLease(1, 1, 1h);
  Strike(0, "packet-loss", {1});
  ProbeInVain();
  EXPECT_EQ(failure(), "");
}

}  // namespace
}  // namespace tabletop::checks
