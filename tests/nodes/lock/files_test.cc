#include <gmock/gmock.h>

#include "nodes/lock/server/cell.h"
#include "tests/nodes/lock/testbed.h"

namespace tabletop::lock {
namespace {

using testing::ElementsAre;

std::vector<std::string> Summarize(const absl::StatusOr<Listing>& listing) {
  std::vector<std::string> lines;
  for (const Listing::Entry& entry : listing.value().entries) lines.push_back(entry.name + "=" + entry.contents);
  return lines;
}

class Files : public testing::Test {
 protected:
  absl::StatusOr<uint64_t> Write(std::string path, std::string contents, uint64_t if_generation = 0) {
    return user_.Await(user_.client.Write(std::move(path), std::move(contents), if_generation));
  }
  absl::Status Remove(std::string path, uint64_t if_generation) {
    return user_.Await(user_.client.Remove(std::move(path), if_generation));
  }
  absl::StatusOr<Node> Read(std::string path) { return user_.Await(user_.client.Read(std::move(path))); }
  absl::StatusOr<Listing> List(std::string path) { return user_.Await(user_.client.List(std::move(path))); }

  void StartWatching(const std::string& path) {
    const uint64_t version = List(path).value().version;
    User& watcher = bed_.AddUser();
    watcher.scope.Spawn(Into(heard_, watcher.client.Watch(path, version)));
    watcher.process.Wake();
  }
  bool HearsWithin(Duration limit) {
    return test::Eventually(bed_.simulator, [&] { return heard_.has_value(); }, limit);
  }

  std::optional<absl::StatusOr<Listing>> heard_;
  Testbed bed_;
  User& user_ = bed_.AddUser();
};

TEST_F(Files, ChangesAreConditionalOnAGenerationThatNeverRecurs) {
  EXPECT_CODE(kNotFound, Read("/a"));
  EXPECT_CODE(kAborted, Write("/a", "x", 1));
  const uint64_t first = Write("/a", "one").value();
  EXPECT_CODE(kAborted, Write("/a", "x"));
  const uint64_t second = Write("/a", "two", first).value();
  EXPECT_CODE(kAborted, Write("/a", "x", first));
  EXPECT_CODE(kAborted, Remove("/a", first));
  EXPECT_EQ(Read("/a").value().contents, "two");
  EXPECT_EQ(Read("/a").value().generation, second);

  EXPECT_OK(Remove("/a", second));
  EXPECT_OK(Remove("/a", second));
  EXPECT_CODE(kNotFound, Read("/a"));
  EXPECT_GT(Write("/a", "three").value(), second);
}

TEST_F(Files, ListGivesThePathAndWhatIsBelowItButNotItsNamesakes) {
  for (const char* path : {"/a/y/z", "/a", "/a/x", "/a-b", "/ab/x"}) ASSERT_OK(Write(path, path));
  EXPECT_THAT(Summarize(List("/a")), ElementsAre("=/a", "x=/a/x", "y/z=/a/y/z"));
  EXPECT_THAT(Summarize(List("/ab/")), ElementsAre("x=/ab/x"));
  EXPECT_EQ(List("/").value().entries.size(), 5);
  EXPECT_THAT(Summarize(List("/none")), ElementsAre());
}

TEST_F(Files, BadPathsAndOversizedFilesAreRefused) {
  for (const char* path : {"", "a", "/", "/a/", "/a//b"}) EXPECT_CODE(kInvalidArgument, Write(path, "")) << path;
  EXPECT_CODE(kInvalidArgument, Read("/" + std::string(kMaxPathSize, 'a')));
  EXPECT_CODE(kInvalidArgument, List("a"));
  EXPECT_CODE(kInvalidArgument, Write("/a", std::string(kMaxContentsSize + 1, 'x')));
  EXPECT_OK(Write("/a", std::string(kMaxContentsSize, 'x')));
}

TEST_F(Files, LateCopiesOfRequestsChangeNothing) {
  sim::Filters<sim::Transit>& filters = bed_.simulator.network().filters();
  filters.Add([&](sim::Transit& transit) { transit.repeat_after = &transit.from == &user_.process ? 2s : 0s; });
  ASSERT_OK(Remove("/gone", Write("/gone", "x").value()));
  ASSERT_OK(Remove("/back", Write("/back", "one").value()));
  ASSERT_OK(Write("/back", "three", Write("/back", "two").value()));
  const uint64_t version = List("/").value().version;

  bed_.simulator.RunFor(5s);
  EXPECT_THAT(Summarize(List("/")), ElementsAre("back=three"));
  EXPECT_EQ(List("/").value().version, version);
}

TEST_F(Files, WriteWhoseReplyIsLostStillSucceeds) {
  const uint64_t generation = Write("/a", "one").value();
  const Time until = bed_.simulator.Now() + 100ms;
  bed_.simulator.network().filters().Add(
      [&](sim::Transit& transit) { transit.dropped = &transit.to == &user_.process && bed_.simulator.Now() < until; });
  const uint64_t next = Write("/a", "two", generation).value();
  EXPECT_EQ(Read("/a").value().generation, next);
}

TEST_F(Files, CallsRideOutTheLossOfTheLeaderButFailWithoutAMajority) {
  const uint64_t generation = Write("/a", "one").value();
  bed_.simulator.machine(bed_.referee.leader).PowerOff();
  EXPECT_OK(Write("/a", "two", generation));

  for (sim::MachineIndex index = 0; index < 3; ++index) bed_.simulator.machine(index).PowerOff();
  bed_.simulator.RunFor(2s);
  const Time start = bed_.simulator.Now();
  EXPECT_TRUE(IsTransient(Read("/a").status()));
  EXPECT_LT(bed_.simulator.Now() - start, 6s);
}

TEST_F(Files, IsolatedLeaderDoesNotServeAStaleRead) {
  const uint64_t generation = Write("/a", "old").value();
  test::Isolate(bed_.simulator, {bed_.referee.leader, user_.process.machine().index()});
  User& other = bed_.AddUser();
  ASSERT_OK(other.Await(other.client.Write("/a", "new", generation)));
  EXPECT_TRUE(IsTransient(Read("/a").status()));
}

TEST_F(Files, WatchIgnoresOtherPathsAndHearsOfAChangeAtOnce) {
  StartWatching("/a");
  ASSERT_OK(Write("/b", ""));
  EXPECT_FALSE(HearsWithin(61s));
  ASSERT_OK(Write("/a/x", "new"));
  ASSERT_TRUE(HearsWithin(5ms));
  EXPECT_THAT(Summarize(*heard_), ElementsAre("x=new"));
}

TEST_F(Files, WatchFollowsANewLeader) {
  StartWatching("/a");
  bed_.simulator.RunFor(500ms);
  bed_.simulator.machine(bed_.referee.leader).PowerOff();
  ASSERT_OK(Write("/a", "new"));
  ASSERT_TRUE(HearsWithin(1s));
  EXPECT_THAT(Summarize(*heard_), ElementsAre("=new"));
}

TEST(Tree, TwoListingsHaveOneVersionOnlyIfTheyAreEqual) {
  Random random(1);
  Tree tree;
  std::map<uint64_t, std::string> listings;
  for (uint64_t revision = 1; revision < 5000; ++revision) {
    const std::string path = random.Pick(std::vector<std::string>{"/a", "/a/x", "/a/y", "/a/z", "/b"});
    const uint64_t generation = tree.Find(path) == nullptr ? 0 : tree.Find(path)->generation;
    ASSERT_OK(random.Chance(0.5) ? tree.Remove({path, generation}, revision)
                                 : tree.Write({path, "", generation, revision - 1, {revision}}, revision).status());
    const Listing listing = tree.List("/a");
    ASSERT_NE(listing.version, 0);
    ASSERT_EQ(listings.emplace(listing.version, Describe(listing)).first->second, Describe(listing));
  }
}

TEST(Tree, CreationOlderThanTheRemovalsThatAreRememberedIsRefused) {
  Tree tree;
  for (uint64_t revision = 1; revision < 1000; revision += 2) {
    const std::string path = "/" + std::to_string(revision);
    ASSERT_OK(tree.Write({.path = path, .absent_since = revision - 1, .token = {revision}}, revision));
    ASSERT_OK(tree.Remove({path, revision}, revision + 1));
  }
  EXPECT_CODE(kAborted, tree.Write({.path = "/1", .absent_since = 0, .token = {1}}, 1001));
  EXPECT_OK(tree.Write({.path = "/1", .absent_since = 990, .token = {2}}, 1002));
}

class StateMachine : public testing::Test {
 protected:
  static Outcome Apply(Cell& cell, Change change, paxos::Ballot ballot = {1}) {
    return Decode<Outcome>(cell.Apply(Encode(Command{std::move(change)}), ballot)).value();
  }

  sim::Simulator simulator_{1, {1, 1, 1}};
  Env& env_ = test::AddClient(simulator_).env();
  Cell cell_{env_};
  SessionId session_{Apply(cell_, AdmitSession{{7}, 4s}).value};
};

TEST_F(StateMachine, ExpiryCountsOnlyInTheTermThatDecidedIt) {
  Apply(cell_, ExpireSession{session_, {1}}, {2});
  EXPECT_TRUE(cell_.sessions().contains(session_));
  Apply(cell_, ExpireSession{session_, {2}}, {2});
  EXPECT_FALSE(cell_.sessions().contains(session_));
  EXPECT_EQ(Apply(cell_, TryAcquire{session_, "/late"}).code, absl::StatusCode::kAborted);
}

TEST_F(StateMachine, RestoredCopyCarriesOnAsTheOriginalWould) {
  Apply(cell_, TryAcquire{session_, "/lock", "mine"});
  const WriteFile creation{.path = "/gone", .token = {8}};
  Apply(cell_, RemoveFile{"/gone", Apply(cell_, creation).value});
  Cell copy(env_);
  ASSERT_OK(copy.Restore(cell_.Snapshot()));

  EXPECT_EQ(Apply(copy, creation).code, absl::StatusCode::kAborted);
  EXPECT_EQ(Apply(copy, AdmitSession{{7}, 4s}).value, session_.value);
  EXPECT_GT(Apply(copy, AdmitSession{{9}, 4s}).value, cell_.revision());
  EXPECT_THAT(Summarize(copy.tree().List("")), ElementsAre("lock=mine"));
  Apply(copy, CloseSession{session_});
  EXPECT_THAT(Summarize(copy.tree().List("")), ElementsAre());
}

TEST_F(StateMachine, SnapshotThatIsMalformedOrFromAnotherReleaseIsRefused) {
  EXPECT_CODE(kDataLoss, cell_.Restore("\xff"));
  EXPECT_CODE(kFailedPrecondition, cell_.Restore(Encode(std::pair(kFormatVersion + 1, 0))));
  EXPECT_TRUE(cell_.sessions().contains(session_));
}

}  // namespace
}  // namespace tabletop::lock
