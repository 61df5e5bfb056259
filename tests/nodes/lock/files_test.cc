#include <gmock/gmock.h>

#include "nodes/lock/client/path.h"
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

TEST_F(Files, ListGivesTheFilesBelowThePathButNotItsNamesakes) {
  for (const char* path : {"/a/y/z", "/a/y-", "/a/x", "/a-b", "/ab/x"}) ASSERT_OK(Write(path, path));
  EXPECT_THAT(Summarize(List("/a")), ElementsAre("x=/a/x", "y-=/a/y-", "y/z=/a/y/z"));
  EXPECT_THAT(Summarize(List("/ab/")), ElementsAre("x=/ab/x"));
  EXPECT_THAT(Summarize(List("/a-b")), ElementsAre("=/a-b"));
  EXPECT_EQ(List("/").value().entries.size(), 5);
  EXPECT_THAT(Summarize(List("/none")), ElementsAre());
  EXPECT_EQ(Describe(user_.Await(user_.client.ReadDirectory("/a")).value()),
            Describe(std::vector<Child>{{"x"}, {"y", NodeKind::kDirectory}, {"y-"}}));
}

TEST_F(Files, DirectoriesAreNodesAndFilesHaveNoChildren) {
  const uint64_t file = Write("/a/b", "").value();
  EXPECT_CODE(kFailedPrecondition, Write("/a/b/c", ""));
  EXPECT_CODE(kFailedPrecondition, Write("/a", "", file));
  EXPECT_CODE(kFailedPrecondition, user_.Await(user_.client.ReadDirectory("/a/b")));
  const uint64_t directory = Read("/a").value().generation;
  EXPECT_CODE(kFailedPrecondition, Remove("/a", directory));
  ASSERT_OK(Remove("/a/b", file));
  EXPECT_OK(Remove("/a", directory));
  EXPECT_CODE(kFailedPrecondition, Remove("/", Read("/").value().generation));
}

TEST(Paths, MayStartWithTheCellsName) {
  for (const char* path : {"/a/b", "/a/b/", "/ls/local/a/b", "/ls/east/a/b"}) {
    EXPECT_EQ(ShortPath(path, "east").value(), "/a/b") << path;
  }
  EXPECT_EQ(ShortPath("/ls/east", "east").value(), "/");
  EXPECT_EQ(ShortPath("/lsd", "east").value(), "/lsd");
  for (const char* path : {"/ls", "/ls/", "/ls/west/a", "//"}) EXPECT_CODE(kInvalidArgument, ShortPath(path, "east"));
}

TEST_F(Files, BadPathsAndOversizedFilesAreRefused) {
  for (const char* path : {"", "a", "/a/../b", "/a//b"}) EXPECT_CODE(kInvalidArgument, Write(path, "")) << path;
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

class StateMachine : public testing::Test {
 protected:
  static absl::StatusOr<Result> Apply(Cell& cell, Change change, paxos::Ballot ballot = {1}) {
    Command command{.change = std::move(change)};
    for (const std::string& path : cell.Footprint(command.change)) command.uncached.insert(Checksum(path));
    return Decode<Outcome>(cell.Apply(Encode(command), ballot)).value().Unpack();
  }
  Perform WithoutSession(Operation operation) { return {std::move(operation), cell_.revision()}; }
  static std::string Describe(const Cell& cell) {
    return tabletop::Describe(cell.tree().List("/", "").value().entries);
  }

  sim::Simulator simulator_{1, {1, 1, 1}};
  Env& env_ = test::AddClient(simulator_).env();
  Cell cell_{env_};
  SessionId session_{Apply(cell_, AdmitSession{{7}, 4s})->number};
};

TEST_F(StateMachine, ExpiryCountsOnlyInTheTermThatDecidedIt) {
  EXPECT_CODE(kAborted, Apply(cell_, ExpireSession{session_, {1}}, {2}));
  EXPECT_TRUE(cell_.sessions().contains(session_));
  EXPECT_OK(Apply(cell_, ExpireSession{session_, {2}}, {2}));
  EXPECT_CODE(kCancelled, Apply(cell_, Perform{Claim{{1}, "/late"}, 1, session_}));
}

TEST_F(StateMachine, ChangeToANodeThatMayBeCachedIsHandedBack) {
  EXPECT_EQ(cell_.Apply(Encode(Command{.change = WithoutSession(WriteFile{"/a"}), .uncached = {Checksum("/a")}}), {1}),
            "");
  EXPECT_EQ(cell_.tree().Find("/a"), nullptr);
}

TEST_F(StateMachine, RepeatGetsTheFirstAnswerUntilItIsTooOldToJudge) {
  const Perform creation = WithoutSession(WriteFile{"/gone"});
  const uint64_t generation = Apply(cell_, creation)->number;
  ASSERT_OK(Apply(cell_, WithoutSession(RemoveFile{"/gone", generation})));
  EXPECT_EQ(Apply(cell_, creation)->number, generation);
  for (int more = 0; more < 4096; ++more) ASSERT_OK(Apply(cell_, WithoutSession(RemoveFile{"/none"})));
  EXPECT_CODE(kUnavailable, Apply(cell_, creation));
  EXPECT_EQ(cell_.tree().Find("/gone"), nullptr);
}

Operation DrawOperation(Random& random, const Tree& tree) {
  const std::string path = random.Pick(std::array{"/", "/a", "/a/x", "/a/x/y", "/b", "/c"});
  const uint64_t generation = tree.Find(path) == nullptr ? 0 : tree.Find(path)->node.generation;
  const HandleId handle{1 + random.Below(3)};
  const auto kind = static_cast<NodeKind>(random.Below(3));
  const auto mode = static_cast<LockMode>(random.Below(2));
  const bool coin = random.Chance(0.5);
  const OpenOptions options{OpenOptions::Create::kIfAbsent, kind, "", {}, coin, {coin, coin, coin}, coin ? 1s : 0s};
  return random.Pick(std::vector<Operation>{
      WriteFile{path, "written", generation}, RemoveFile{path, generation}, OpenHandle{handle, path, options},
      CloseHandle{handle}, SetContents{handle, "set"}, SetAccessList{handle, AccessList::Public()}, DeleteNode{handle},
      RequestLock{handle, mode, coin}, RequestLock{handle, mode, true}, DropLock{handle}, Claim{handle, path, "mine"}});
}

TEST_F(StateMachine, RandomChangesKeepToTheirFootprintsAndSurviveASnapshot) {
  Random random(1);
  Cell copy(env_);
  std::map<uint64_t, std::string> listings;
  const auto views = [&] {
    std::map<std::string, std::string> all;
    for (const auto& [path, inode] : cell_.tree().inodes()) all[path] = Encode(*cell_.tree().Read(path, "", true));
    return all;
  };
  for (uint64_t step = 1; step < 2500; ++step) {
    if (step % 100 == 1) ASSERT_OK(copy.Restore(cell_.Snapshot()));
    Change change = AdmitSession{{step + 7}, 4s};
    if (cell_.sessions().size() >= 4) {
      const SessionId session = random.Pick(cell_.sessions()).first;
      const auto& [path, inode] = random.Pick(cell_.tree().inodes());
      change = Perform{DrawOperation(random, cell_.tree()), step, session};
      if (random.Chance(0.03)) change = ExpireSession{session, {1}};
      if (inode.lock.delayed_since() != 0) change = EndLockDelay{path, inode.lock.delayed_since()};
    }
    const std::set<std::string> footprint = cell_.Footprint(change);
    std::map<std::string, std::string> before = views();
    ASSERT_EQ(Apply(cell_, change).status(), Apply(copy, change).status());

    std::map<std::string, std::string> after = views();
    for (const std::string& path : footprint) before[path] = after[path];
    ASSERT_EQ(before, after);
    ASSERT_EQ(listings.emplace(cell_.tree().VersionOf("/"), Describe(cell_)).first->second, Describe(copy));
  }
  EXPECT_EQ(cell_.Snapshot(), copy.Snapshot());
}

TEST_F(StateMachine, SnapshotThatIsMalformedOrFromAnotherReleaseIsRefused) {
  EXPECT_CODE(kDataLoss, cell_.Restore("\xff"));
  EXPECT_CODE(kFailedPrecondition, cell_.Restore(Encode(std::pair(kFormatVersion + 1, 0))));
  EXPECT_TRUE(cell_.sessions().contains(session_));
}

}  // namespace
}  // namespace tabletop::lock
