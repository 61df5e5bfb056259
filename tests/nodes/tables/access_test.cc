#include "tests/nodes/tables/support.h"

namespace tabletop::test {
namespace {

using client::AccessList;

// Anyone may use "f". Only ann may read "secret", and only ann and bob may write it.
client::TableSpec Guarded() {
  return {.families = {{.name = kF}, {.name = "secret"}},
          .access = {{"secret", {AccessList::Only({"ann"}), AccessList::Only({"ann", "bob"})}}}};
}

TEST(Access, ReadNeedsEveryFamilyThatItMayTouch) {
  Cluster cluster;
  ASSERT_OK(cluster.CreateAs(Guarded()));
  User& ann = cluster.AddUser("ann");
  User& bob = cluster.AddUser("bob");
  ASSERT_OK(bob.Write(kT, Writing("a", "v", "secret")));

  EXPECT_EQ(ann.Read(kT, "a").value().cells.size(), 1);
  EXPECT_OK(bob.Read(kT, "a", {.families = {kF}}));
  const absl::Status refusal = bob.Read(kT, "a").status();
  EXPECT_CODE(kPermissionDenied, refusal);
  EXPECT_THAT(refusal.ToString(), testing::AllOf(testing::HasSubstr("bob"), testing::HasSubstr("secret")));
  EXPECT_CODE(kPermissionDenied, bob.Scan({.table = kT, .options = {.families = {kF, "secret"}}}));
  EXPECT_CODE(kPermissionDenied, Await(bob.process, bob.client.SampleKeys(kT, bob.Deadline())));
}

TEST(Access, ChangeThatLacksAnyOfItIsRefusedWhole) {
  Cluster cluster;
  ASSERT_OK(cluster.CreateAs(Guarded()));
  User& ann = cluster.AddUser("ann");
  User& bob = cluster.AddUser("bob");
  User& eve = cluster.AddUser("eve");
  ASSERT_OK(eve.Write(kT, Writing("a", "v")));
  const Row before = ann.Read(kT, "a").value();
  const SetCell open{kF, "q", 1, "changed"};

  EXPECT_CODE(kPermissionDenied, eve.Write(kT, {.row = "a", .mutations = {open, SetCell{"secret"}}}));
  EXPECT_CODE(kPermissionDenied, eve.Write(kT, {.row = "a", .mutations = {DeleteRow{}}}));
  EXPECT_CODE(kPermissionDenied, eve.Write(kT, {"a", Condition{kF, "none"}, {open}, {DeleteFamily{"secret"}}}));
  EXPECT_CODE(kPermissionDenied, bob.Write(kT, {"a", Condition{"secret"}, {open}}));
  EXPECT_CODE(kPermissionDenied, bob.Write(kT, {.row = "a", .mutations = {open}, .predicate = Filter{}}));
  EXPECT_CODE(kPermissionDenied, bob.Write(kT, {.row = "a", .mutations = {open, Increment{"secret"}}}));
  EXPECT_CODE(kPermissionDenied, bob.Write(kT, {.row = "a", .mutations = {open, Append{"secret"}}}));
  EXPECT_CODE(kPermissionDenied, Await(eve.process, eve.client.DeletePrefix(kT, "a", eve.Deadline())));
  EXPECT_EQ(ann.Read(kT, "a").value(), before);
}

TEST(Access, RefusedChangeStaysRefusedWhenALateCopyMeetsALaterList) {
  Cluster cluster;
  ASSERT_OK(cluster.CreateAs(Guarded()));
  User& eve = cluster.AddUser("eve");
  ASSERT_OK(eve.Read(kT, "a", {.families = {kF}}));
  Tap<client::MutateRequest> writes(cluster);
  writes.on_request = [](sim::Transit& transit) { transit.repeat_after = 2s; };
  EXPECT_CODE(kPermissionDenied, eve.Write(kT, Writing("a", "v", "secret")));

  ASSERT_OK(cluster.Alter({client::SetAccess{"secret", {}}}));
  cluster.simulator().RunFor(3s);
  EXPECT_EQ(cluster.Get("a"), "absent");
  EXPECT_OK(eve.Write(kT, Writing("a", "v", "secret")));
}

TEST(Access, AlterationsHoldOnEveryServerOnceTheyReturn) {
  Cluster cluster;
  const std::vector<std::string> keys = KeysOf(0, 8);
  ASSERT_OK(cluster.Create(kT, keys));
  PutAll(cluster, keys);
  User& user = cluster.user();
  EXPECT_CODE(kNotFound, user.Write(kT, Writing(keys[0], "v", "g")));

  ASSERT_OK(cluster.Alter({client::AddFamily{{.name = "g"}}}));
  for (const std::string& key : keys) EXPECT_OK(user.Write(kT, Writing(key, "v", "g")));
  ASSERT_OK(cluster.Alter({client::DropFamily{kF}, client::AddFamily{{.name = kF}}}));
  for (const std::string& key : keys) EXPECT_EQ(user.Read(kT, key).value().Find(kF, ""), nullptr);
  ASSERT_OK(cluster.Alter({client::SetAccess{"g", {.readers = AccessList::Only({"ann"})}}}));
  for (const std::string& key : keys) EXPECT_CODE(kPermissionDenied, user.Read(kT, key));
}

}  // namespace
}  // namespace tabletop::test
