#include <gmock/gmock.h>

#include "tests/nodes/lock/testbed.h"

namespace tabletop::lock {
namespace {

using Create = OpenOptions::Create;
using Kind = Notice::Kind;
using Pending = std::optional<absl::StatusOr<Sequencer>>;

class Handles : public testing::Test {
 protected:
  ~Handles() override { EXPECT_THAT(bed_.referee.violations, testing::IsEmpty()); }

  bool Within(Duration limit, const Pending& grant) {
    return test::Eventually(bed_.simulator, [&] { return grant.has_value(); }, limit);
  }
  void KillLeader() { bed_.simulator.machine(bed_.referee.leader).PowerOff(); }
  // All that come within a moment.
  std::vector<std::pair<Kind, std::string>> NoticesOf(User& user, Duration moment = 50ms) {
    const Time until = user.client.env().Now() + moment;
    std::vector<std::pair<Kind, std::string>> notices;
    while (const auto notice = user.Await(user.session->NextNotice(until))) {
      notices.emplace_back(notice->kind, notice->path);
    }
    return notices;
  }

  std::array<Pending, 3> grants_;
  Testbed bed_;
  User& ann_ = bed_.AddUser("ann");
  User& bob_ = bed_.AddUser("bob");
  User& cat_ = bed_.AddUser("cat");
};

TEST_F(Handles, OpenCreatesOnlyWhatItIsAskedTo) {
  Session& session = ann_.Open();
  EXPECT_CODE(kNotFound, ann_.Await(session.OpenNode("/d")));
  EXPECT_CODE(kNotFound, ann_.Await(session.OpenNode("/d/f", {Create::kNew})));
  EXPECT_TRUE(ann_.OpenNode("/ls/local/d", {Create::kNew, NodeKind::kDirectory}).created());
  EXPECT_CODE(kAlreadyExists, ann_.Await(session.OpenNode("/d", {Create::kNew})));
  EXPECT_CODE(kFailedPrecondition, ann_.Await(session.OpenNode("/d", {Create::kIfAbsent})));
  EXPECT_TRUE(ann_.OpenNode("/d/f", {Create::kIfAbsent, NodeKind::kFile, "first"}).created());
  Handle& again = ann_.OpenNode("/d/f", {Create::kIfAbsent, NodeKind::kFile, "second"});
  EXPECT_FALSE(again.created());
  EXPECT_EQ(ann_.Await(again.Read()).value().contents, "first");
  EXPECT_CODE(kInvalidArgument, ann_.Await(session.OpenNode("/e", {.create = Create::kNew, .lock_delay = 2min})));
  EXPECT_OK(ann_.Await(again.Close()));
  EXPECT_CODE(kFailedPrecondition, ann_.Await(again.Read()));
}

TEST_F(Handles, StayWithTheInstanceThatTheyOpened) {
  Handle& old = ann_.OpenNode("/f");
  const uint64_t generation = ann_.Await(old.Write("one")).value();
  EXPECT_CODE(kAborted, ann_.Await(old.Write("x", {.generation = generation - 1})));
  ASSERT_OK(bob_.Await(bob_.OpenNode("/f").Delete({.generation = generation})));
  bob_.OpenNode("/f");
  EXPECT_CODE(kNotFound, ann_.Await(old.Read()));
  EXPECT_CODE(kNotFound, ann_.Await(old.Write("x")));
  EXPECT_CODE(kNotFound, ann_.Await(old.Acquire()));
}

TEST_F(Handles, ChangeIsMadeOnceThoughItsRepliesAreLostAndItsCopiesComeLate) {
  Handle& file = ann_.OpenNode("/f", {.create = Create::kNew, .interests = {.contents = true}});
  Random random(1);
  bed_.simulator.network().filters().Add([&](sim::Transit& transit) {
    transit.dropped = &transit.to == &ann_.process && random.Chance(0.3);
    if (&transit.from == &ann_.process) transit.repeat_after = random.Between(1ms, 2s);
  });
  for (int count = 1; count <= 20; ++count) ASSERT_OK(ann_.Await(file.Write(std::to_string(count))));
  EXPECT_EQ(std::ranges::count(NoticesOf(ann_, 5s), std::pair<Kind, std::string>(Kind::kContentsChanged, "/f")), 20);
  EXPECT_EQ(ann_.Await(file.Read()).value().contents, "20");
}

TEST_F(Handles, AccessListsAreInheritedAndTakeEffectAtOnce) {
  const AccessList access{.readers = {"ann", "bob"}, .writers = {"ann"}, .owners = {"ann"}};
  ann_.OpenNode("/d", {Create::kNew, NodeKind::kDirectory, "", access});
  Handle& anns = ann_.OpenNode("/d/f");
  Handle& bobs = bob_.OpenNode("/d/f");
  EXPECT_EQ(bob_.Await(bobs.Read()).value().access, access);
  EXPECT_CODE(kPermissionDenied, bob_.Await(bobs.Write("x")));
  EXPECT_CODE(kPermissionDenied, bob_.Await(bobs.TryAcquire(LockMode::kShared)));
  EXPECT_CODE(kPermissionDenied, bob_.Await(bobs.SetAccess(AccessList::Public())));
  EXPECT_CODE(kPermissionDenied, bob_.Await(bobs.Delete()));
  EXPECT_CODE(kPermissionDenied, bob_.Await(bob_.client.Write("/d/e/g", "", 0)));
  EXPECT_CODE(kPermissionDenied, cat_.Await(cat_.client.Read("/d/f")));
  EXPECT_CODE(kPermissionDenied, cat_.Await(cat_.Open().OpenNode("/d/f")));
  EXPECT_THAT(cat_.Await(cat_.client.List("/")).value().entries, testing::IsEmpty());

  User& verbose = bed_.AddUser(std::string(kMaxPrincipalSize + 1, 'x'));
  EXPECT_CODE(kInvalidArgument, verbose.Await(verbose.Open().OpenNode("/")));
  EXPECT_CODE(kInvalidArgument, ann_.Await(anns.SetAccess({})));
  ASSERT_OK(ann_.Await(anns.SetAccess({.owners = {"ann"}})));
  EXPECT_CODE(kPermissionDenied, bob_.Await(bobs.Read()));
}

TEST_F(Handles, EphemeralFileVanishesWithItsLastHandle) {
  const OpenOptions ephemeral{Create::kIfAbsent, NodeKind::kEphemeral};
  for (User* user : {&ann_, &bob_, &cat_}) user->OpenNode("/e", ephemeral);
  ann_.Await(ann_.session->Close());
  bed_.CutOff(bob_);
  bed_.simulator.RunFor(10s);
  EXPECT_OK(ann_.Await(ann_.client.Read("/e")));
  cat_.handles.clear();
  cat_.process.Wake();
  bed_.simulator.RunFor(50ms);
  EXPECT_CODE(kNotFound, ann_.Await(ann_.client.Read("/e")));
}

TEST_F(Handles, SharersHoldTogetherButQueueBehindAWriter) {
  Handle& anns = ann_.OpenNode("/l");
  Handle& bobs = bob_.OpenNode("/l");
  Handle& cats = cat_.OpenNode("/l");
  ASSERT_OK(ann_.Await(anns.Acquire(LockMode::kShared)));
  ASSERT_OK(cat_.Await(cats.TryAcquire(LockMode::kShared)));
  EXPECT_EQ(bob_.Await(bobs.Read()).value().sharers, 2);
  EXPECT_CODE(kFailedPrecondition, ann_.Await(anns.Acquire()));
  EXPECT_CODE(kFailedPrecondition, ann_.Await(anns.Delete()));
  EXPECT_CODE(kAborted, bob_.Await(bobs.TryAcquire()));
  ASSERT_OK(cat_.Await(cats.Release()));

  bob_.Start(grants_[0], bobs.Acquire());
  EXPECT_FALSE(Within(1s, grants_[0]));
  cat_.Start(grants_[1], cats.Acquire(LockMode::kShared));
  EXPECT_FALSE(Within(1s, grants_[1]));
  ASSERT_OK(ann_.Await(anns.Release()));
  ASSERT_TRUE(Within(10ms, grants_[0]));
  EXPECT_TRUE(bobs.held() && !anns.held() && !grants_[1]);
  ASSERT_OK(bob_.Await(bobs.Close()));
  EXPECT_TRUE(Within(10ms, grants_[1]) && cats.held());
}

TEST_F(Handles, WaitThatIsCancelledOrOvertakenLeavesTheQueue) {
  Handle& anns = ann_.OpenNode("/l");
  Handle& bobs = bob_.OpenNode("/l");
  Handle& cats = cat_.OpenNode("/l");
  ASSERT_OK(ann_.Await(anns.Acquire()));
  EXPECT_CODE(kDeadlineExceeded, bob_.Await(WithTimeout(bob_.client.env(), 1s, bobs.Acquire())));
  cat_.Start(grants_[0], cats.Acquire());
  ASSERT_OK(cat_.Await(cats.Release()));
  EXPECT_CODE(kAborted, *grants_[0]);
  ASSERT_OK(ann_.Await(anns.Release()));
  EXPECT_OK(ann_.Await(anns.TryAcquire()));
}

TEST_F(Handles, SequencerFencesAFormerHolder) {
  Handle& anns = ann_.OpenNode("/l");
  Handle& data = cat_.OpenNode("/data");
  const Sequencer first = ann_.Await(anns.Acquire()).value();
  EXPECT_EQ(ann_.Await(anns.Acquire()).value(), first);
  EXPECT_TRUE(cat_.Await(cat_.client.Check(first)).value());
  EXPECT_OK(cat_.Await(data.Write("ann's", {.sequencer = first})));

  ASSERT_OK(ann_.Await(anns.Release()));
  EXPECT_GT(ann_.Await(anns.Acquire()).value().generation, first.generation);
  EXPECT_FALSE(cat_.Await(cat_.client.Check(first)).value());
  EXPECT_CODE(kAborted, cat_.Await(data.Write("late", {.sequencer = first})));
}

TEST_F(Handles, LockDelayFollowsAnExpiryButNotAReleaseAndOutlastsItsLeader) {
  const OpenOptions delayed{.create = Create::kIfAbsent, .kind = NodeKind::kEphemeral, .lock_delay = 20s};
  Handle& anns = ann_.OpenNode("/l", delayed);
  ASSERT_OK(ann_.Await(anns.Acquire()));
  ASSERT_OK(ann_.Await(anns.Release()));
  ASSERT_OK(ann_.Await(anns.TryAcquire()));
  bed_.CutOff(ann_);
  ASSERT_TRUE(test::Eventually(bed_.simulator, [&] { return !bed_.referee.ended_at.empty(); }));

  Handle& bobs = bob_.OpenNode("/l", delayed);
  EXPECT_CODE(kAborted, bob_.Await(bobs.TryAcquire()));
  bob_.Start(grants_[0], bobs.Acquire());
  KillLeader();
  EXPECT_FALSE(Within(20s, grants_[0]));
  EXPECT_TRUE(Within(3s, grants_[0]) && bobs.held());
}

TEST_F(Handles, LocksAndTheirQueuesSurviveALeaderChange) {
  Handle& anns = ann_.OpenNode("/l");
  Handle& bobs = bob_.OpenNode("/l");
  const Sequencer grant = ann_.Await(anns.Acquire()).value();
  bob_.Start(grants_[0], bobs.Acquire());
  bed_.simulator.RunFor(1s);
  cat_.Start(grants_[1], cat_.OpenNode("/l").Acquire());
  KillLeader();
  EXPECT_FALSE(Within(10s, grants_[0]));
  EXPECT_TRUE(anns.held() && ann_.Await(ann_.client.Check(grant)).value());
  ASSERT_OK(ann_.Await(anns.Release()));
  EXPECT_TRUE(Within(10ms, grants_[0]) && bobs.held() && !grants_[1]);
}

TEST_F(Handles, NoticesTellOfContentsChildrenLocksAndFailOver) {
  using testing::ElementsAre;
  using testing::Pair;
  ann_.OpenNode("/d", {.create = Create::kNew, .kind = NodeKind::kDirectory, .interests = {.children = true}});
  Handle& bobs = bob_.OpenNode("/d/f", {.create = Create::kNew, .interests = {.contents = true, .lock = true}});
  Handle& cats = cat_.OpenNode("/d/f");
  ASSERT_OK(cat_.Await(cats.Write("new")));
  ASSERT_OK(bob_.Await(bobs.Acquire()));
  EXPECT_CODE(kAborted, cat_.Await(cats.TryAcquire()));
  ASSERT_OK(bob_.Await(bobs.Release()));
  ASSERT_OK(cat_.Await(cats.Delete()));
  EXPECT_THAT(NoticesOf(ann_), ElementsAre(Pair(Kind::kChildAdded, "/d/f"), Pair(Kind::kChildChanged, "/d/f"),
                                           Pair(Kind::kChildRemoved, "/d/f")));
  EXPECT_THAT(NoticesOf(bob_), ElementsAre(Pair(Kind::kContentsChanged, "/d/f"), Pair(Kind::kLockAcquired, "/d/f"),
                                           Pair(Kind::kLockWanted, "/d/f"), Pair(Kind::kLockReleased, "/d/f"),
                                           Pair(Kind::kDeleted, "/d/f")));
  KillLeader();
  EXPECT_THAT(NoticesOf(ann_, 1200ms), ElementsAre(Pair(Kind::kFailOver, "")));
}

TEST_F(Handles, WhoeverIsGrantedALockHearsThatOthersStillWait) {
  Handle& anns = ann_.OpenNode("/f", {.create = Create::kNew});
  Handle& bobs = bob_.OpenNode("/f", {.interests = {.lock = true}});
  Handle& cats = cat_.OpenNode("/f");
  ASSERT_OK(ann_.Await(anns.Acquire()));
  bob_.Start(grants_[0], bobs.Acquire());
  bed_.simulator.RunFor(50ms);
  cat_.Start(grants_[1], cats.Acquire());
  bed_.simulator.RunFor(50ms);
  ASSERT_OK(ann_.Await(anns.Release()));
  EXPECT_TRUE(Within(50ms, grants_[0]));
  EXPECT_THAT(NoticesOf(bob_), testing::Contains(testing::Pair(Kind::kLockWanted, "/f")));
}

class Caches : public Handles {
 protected:
  std::string Cached(const std::string& path) {
    const absl::StatusOr<Node> node = ann_.Await(ann_.session->Read(path));
    return node.ok() ? node->contents : "none";
  }
  // Gives how long it took.
  Duration Write(const std::string& contents) {
    const Time start = bed_.simulator.Now();
    EXPECT_OK(bob_.Await(file_.Write(contents)));
    return bed_.simulator.Now() - start;
  }

  Session& reader_ = ann_.Open();
  Handle& file_ = bob_.OpenNode("/d/f", {.create = Create::kNew, .contents = "old", .parents = true});
};

TEST_F(Caches, AnswerAtOnceForWhatIsThereAndWhatIsNotAndAreNeverStale) {
  for (int round = 0; round < 2; ++round) {
    const Time start = bed_.simulator.Now();
    EXPECT_EQ(Cached("/d/f"), "old");
    EXPECT_EQ(Cached("/d/e/g"), "none");
    EXPECT_EQ(ann_.Await(reader_.ReadDirectory("/d")).value().size(), 1);
    EXPECT_EQ(bed_.simulator.Now() == start, round == 1);
  }
  EXPECT_LT(Write("new"), 10ms);
  EXPECT_EQ(Cached("/d/f"), "new");
  ASSERT_OK(bob_.Await(bob_.session->Acquire("/d/e/g", "bob's")));
  EXPECT_EQ(Cached("/d/e/g"), "bob's");
  EXPECT_EQ(ann_.Await(reader_.ReadDirectory("/d")).value().size(), 2);
  bob_.Await(bob_.session->Close());
  EXPECT_EQ(Cached("/d/e/g"), "none");
}

TEST_F(Caches, WriteWaitsOutTheLeaseOfOneThatCannotHearAndOthersGoOn) {
  Cached("/d/f");
  bed_.simulator.network().filters().Add(
      [&](sim::Transit& transit) { transit.dropped = &transit.to == &ann_.process; });
  std::optional<absl::StatusOr<uint64_t>> written;
  bob_.Start(written, file_.Write("new"));
  bed_.simulator.RunFor(100ms);
  EXPECT_EQ(cat_.Await(cat_.Open().Read("/d/f")).value().contents, "old");
  EXPECT_OK(cat_.Await(cat_.client.Write("/other", "", 0)));
  EXPECT_FALSE(written);

  ASSERT_TRUE(test::Eventually(bed_.simulator, [&] { return written.has_value(); }, 4s));
  EXPECT_CODE(kDeadlineExceeded, ann_.Await(WithTimeout(ann_.client.env(), 1s, reader_.Read("/d/f"))));
  EXPECT_EQ(cat_.Await(cat_.session->Read("/d/f")).value().contents, "new");
}

TEST_F(Caches, NewLeaderWaitsForThoseThatMayCacheTheAreaAndNoOthers) {
  Cached("/d/f");
  KillLeader();
  EXPECT_LT(Write("new"), 1200ms);
  EXPECT_EQ(Cached("/d/f"), "new");

  bed_.CutOff(ann_);
  KillLeader();
  EXPECT_OK(cat_.Await(cat_.client.Write("/other", "", 0)));
  EXPECT_TRUE(reader_.leased());
  Write("newer");
  EXPECT_FALSE(reader_.leased());
}

TEST_F(Caches, MoreInvalidationsThanTheLeaderKeepsFlushTheCache) {
  constexpr int kFiles = 1100;
  for (int index = 0; index < kFiles; ++index) {
    const std::string path = "/many/" + std::to_string(index);
    ASSERT_OK(bob_.Await(bob_.session->Acquire(path, "there")));
    ASSERT_EQ(Cached(path), "there");
  }
  bob_.Await(bob_.session->Close());
  EXPECT_EQ(Cached("/many/0"), "none");
  EXPECT_THAT(NoticesOf(ann_), testing::ElementsAre(testing::Pair(Kind::kOverflow, "")));
}

}  // namespace
}  // namespace tabletop::lock
