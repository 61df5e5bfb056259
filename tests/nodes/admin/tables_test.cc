#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "nodes/client/admin_events.h"
#include "nodes/client/directory.h"
#include "nodes/master/receipts.h"
#include "tests/nodes/admin/office.h"

namespace tabletop::test {
namespace {

using client::AccessList;
using client::AddFamily;
using client::Admin;
using client::DropFamily;
using client::TableInfo;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;
using Cells = Office::Cells;

std::string Why(const absl::Status& status) { return status.ToString(); }

TEST(Admin, CreatesListsAndDescribes) {
  Office office;
  ASSERT_OK(office.Make("b"));
  ASSERT_OK(office.Make("a", {.families = {{.name = "f"}, {.name = "g", .group = "hot"}},
                              .groups = {{.name = "hot", .in_memory = true}},
                              .splits = {"m", "c", "m"}}));
  EXPECT_CODE(kAlreadyExists, office.Make("a"));
  EXPECT_THAT(office.Do(&Admin::ListTables).value(), ElementsAre("a", "b"));

  ASSERT_OK_AND_ASSIGN(const TableInfo table, office.Do(&Admin::DescribeTable, "a"));
  EXPECT_TRUE(table.schema.Group(table.schema.Find("g")->group).in_memory);
  EXPECT_THAT(office.TabletsOf(table.id), Optional(ElementsAre("c", "m", "")));
  EXPECT_CODE(kNotFound, office.Do(&Admin::DescribeTable, "c"));
}

TEST(Admin, AlterationsApplyInOrderAndAllOrNone) {
  Office office;
  ASSERT_OK(office.Make("t"));
  ASSERT_OK(office.Write("t", "r", "v"));
  const std::string before = Encode(office.Do(&Admin::DescribeTable, "t").value());
  EXPECT_CODE(kNotFound, office.Alter("t", {DropFamily{"f"}, AddFamily{{.name = "g"}}, DropFamily{"f"}}));
  EXPECT_EQ(Encode(office.Do(&Admin::DescribeTable, "t").value()), before);
  EXPECT_CODE(kNotFound, office.Write("t", "r", "w", "g"));

  ASSERT_OK(office.Alter("t", {client::AddGroup{{.name = "cold"}}, AddFamily{{.name = "g", .group = "cold"}},
                               client::ChangeFamily{{.name = "f", .group = "cold"}}}));
  EXPECT_OK(office.Write("t", "r", "w", "g"));
  EXPECT_EQ(office.Read("t", {"r"}).value(), (Cells{{"r/f", "v"}, {"r/g", "w"}}));
}

TEST(Admin, FamilyMadeAgainRevivesNothing) {
  Office office;
  ASSERT_OK(office.Make("t"));
  ASSERT_OK(office.Write("t", "flushed", "v"));
  ASSERT_OK(office.Do(&Admin::Compact, "t"));
  ASSERT_OK(office.Write("t", "logged", "v"));
  ASSERT_OK(office.Alter("t", {DropFamily{"f"}, AddFamily{{.name = "f"}}}));
  ASSERT_OK(office.Write("t", "new", "v"));
  EXPECT_EQ(office.Read("t", {"flushed", "logged", "new"}).value(), (Cells{{"new/f", "v"}}));

  for (sim::Process* server : office.ProcessesOf(roles::Role::kTabletServer)) server->Kill();
  EXPECT_EQ(office.Read("t", {"flushed", "logged", "new"}).value(), (Cells{{"new/f", "v"}}));
}

TEST(Admin, TableMadeAgainRevivesNothing) {
  Office office;
  ASSERT_OK(office.Make("t"));
  ASSERT_OK(office.Write("t", "old", "v"));
  ASSERT_OK(office.Do(&Admin::DropTable, "t"));
  EXPECT_CODE(kNotFound, office.Read("t", {"old"}));
  EXPECT_CODE(kNotFound, office.Do(&Admin::DropTable, "t"));
  EXPECT_THAT(office.Do(&Admin::ListTables).value(), IsEmpty());

  ASSERT_OK(office.Make("t"));
  ASSERT_OK(office.Write("t", "new", "v"));
  EXPECT_EQ(office.Read("t", {"old", "new"}).value(), (Cells{{"new/f", "v"}}));
}

TEST(Admin, AccessListsBindAsSoonAsTheyAreSet) {
  Office office;
  office.ActAs("ann");
  ASSERT_OK(office.Make("t"));
  ASSERT_OK(office.Write("t", "r", "v"));
  ASSERT_OK(office.Alter("t", {client::SetAccess{"f", {.writers = AccessList::Only({"bob"})}}}));
  EXPECT_THAT(Why(office.Write("t", "r", "w")), HasSubstr(R"(PERMISSION_DENIED: "ann" is not among the writers)"));
  EXPECT_EQ(office.Read("t", {"r"}).value(), (Cells{{"r/f", "v"}}));

  ASSERT_OK(office.Alter("t", {client::SetAccess{"f", {.readers = AccessList::Only({"bob"})}}}));
  EXPECT_OK(office.Write("t", "r", "w"));
  EXPECT_THAT(office.Read("t", {"r"}).value_or(Cells{}), IsEmpty());
  office.ActAs("bob");
  EXPECT_EQ(office.Read("t", {"r"}).value(), (Cells{{"r/f", "w"}}));
}

TEST(Admin, OnlyAdministratorsAdminister) {
  Office office;
  office.ActAs("ann");
  ASSERT_OK(office.Make("t", {.families = {{.name = "f"}}, .administrators = AccessList::Only({"ann"})}));
  ASSERT_OK(office.Do(&Admin::TakeSnapshot, "t", "s"));

  office.ActAs("bob");
  for (const absl::Status& refusal :
       {office.Alter("t", {client::SetAdministrators{}}), office.Do(&Admin::DropTable, "t"),
        office.Do(&Admin::Compact, "t"), office.Do(&Admin::TakeSnapshot, "t", "s2"),
        office.Do(&Admin::Restore, "s", "t2"), office.Do(&Admin::DeleteSnapshot, "s")}) {
    EXPECT_THAT(Why(refusal), HasSubstr(R"(PERMISSION_DENIED: "bob" is not among the administrators)"));
  }
  EXPECT_THAT(office.Do(&Admin::ListTables).value(), ElementsAre("t"));
  EXPECT_THAT(office.Do(&Admin::ListSnapshots).value(), ElementsAre(testing::Key("s")));
  EXPECT_OK(office.Write("t", "r", "v"));
}

TEST(Admin, BadRequestsAreRefusedWithTheirCause) {
  Office office;
  EXPECT_THAT(Why(office.Make("a/b")), HasSubstr("cannot name a table"));
  EXPECT_THAT(Why(office.Make("t", {.families = {{.name = "f"}, {.name = "f"}}})), HasSubstr("INVALID_ARGUMENT"));
  EXPECT_THAT(Why(office.Make("t", {.splits = {""}})), HasSubstr("INVALID_ARGUMENT"));
  std::vector<std::string> splits;
  for (const char letter : {'a', 'b', 'c', 'd'}) splits.emplace_back(60 * kKiB, letter);
  EXPECT_THAT(Why(office.Make("t", {.splits = splits})), HasSubstr("the limit is 224KiB"));
  EXPECT_THAT(office.Do(&Admin::ListTables).value(), IsEmpty());

  ASSERT_OK(office.Make("t"));
  EXPECT_THAT(Why(office.Alter("u", {DropFamily{"f"}})), HasSubstr(R"(no table "u")"));
  EXPECT_THAT(Why(office.Do(&Admin::DropTable, "!METADATA")), HasSubstr("cannot name a table"));
  EXPECT_THAT(Why(office.Do(&Admin::TakeSnapshot, "t", "")), HasSubstr("cannot name a snapshot"));
  EXPECT_THAT(Why(office.Do(&Admin::TakeSnapshot, "u", "s")), HasSubstr(R"(no table "u")"));
  EXPECT_THAT(Why(office.Do(&Admin::Restore, "s", "u")), HasSubstr(R"(no snapshot "s")"));
  ASSERT_OK(office.Do(&Admin::TakeSnapshot, "t", "s"));
  EXPECT_CODE(kAlreadyExists, office.Do(&Admin::TakeSnapshot, "t", "s"));
  EXPECT_CODE(kAlreadyExists, office.Do(&Admin::Restore, "s", "t"));
}

TEST(Admin, RefusesToImportASnapshotThatNobodyAdministers) {
  Office office;
  ASSERT_OK(office.Make("t"));
  client::SnapshotInfo contents{
      .table_name = "t", .table = office.Do(&Admin::DescribeTable, "t").value(), .manifest = "/imports/s"};
  contents.table.administrators = AccessList::Only({});
  EXPECT_THAT(Why(office.Do(&Admin::Import, "s", contents)), HasSubstr("name at least one"));
  EXPECT_CODE(kNotFound, office.Do(&Admin::DeleteSnapshot, "s"));
}

TEST(Admin, AlterationWaitsOutAServerThatCannotConfirmIt) {
  Office office;
  const EventLog<client::TabletServing> served(office.simulator());
  ASSERT_OK(office.Make("t"));
  ASSERT_OK(office.Write("t", "r", "v"));
  sim::Process& owner = *office.simulator().FindProcess(served.entries().back().process->address());
  const EventLog<client::ServerLost> lost(office.simulator());
  owner.Pause();
  ASSERT_OK(office.Alter("t", {client::SetAccess{"f", {.writers = AccessList::Only({})}}}));
  EXPECT_EQ(lost.entries().size(), 1);

  owner.Resume();
  EXPECT_CODE(kPermissionDenied, office.Write("t", "r", "w"));
}

// Requests as the network may repeat them.
class LateRequests : public testing::Test {
 protected:
  client::AdminRequest Prepare(client::AdminOrder order) {
    const auto issued =
        Await(office_.process(), office_.user().CallMaster(client::TicketRequest{}, office_.Deadline()));
    return {issued.value().ticket, "", std::move(order)};
  }
  absl::StatusOr<client::AdminRequest::Reply> Send(const client::AdminRequest& request) {
    return Await(office_.process(), office_.user().CallMaster(request, office_.Deadline()));
  }

  Office office_;
};

TEST_F(LateRequests, ChangeNothing) {
  const auto create = Prepare(client::order::Create{"t", {.families = {{.name = "f"}}}});
  const auto empty = Prepare(client::order::Alter{"t", {DropFamily{"f"}, AddFamily{{.name = "f"}}}});
  const auto drop = Prepare(client::order::Drop{"t"});
  for (const auto& request : {create, empty, drop, create}) ASSERT_OK(Send(request));
  EXPECT_THAT(office_.Do(&Admin::ListTables).value(), IsEmpty());

  ASSERT_OK(office_.Make("t"));
  ASSERT_OK(office_.Write("t", "r", "v"));
  for (const auto& request : {drop, empty, create}) EXPECT_OK(Send(request));
  EXPECT_EQ(office_.Read("t", {"r"}).value(), (Cells{{"r/f", "v"}}));
}

TEST_F(LateRequests, StayRefused) {
  const auto drop = Prepare(client::order::Drop{"t"});
  EXPECT_CODE(kNotFound, Send(drop));
  ASSERT_OK(office_.Make("t"));
  EXPECT_CODE(kNotFound, Send(drop));
  EXPECT_CODE(kInvalidArgument, Send({{999}, "", client::order::Drop{"t"}}));
  EXPECT_THAT(office_.Do(&Admin::ListTables).value(), ElementsAre("t"));
}

TEST_F(LateRequests, ReviveNothingAfterTheirReceiptsAreGone) {
  const auto create = Prepare(client::order::Create{"t"});
  ASSERT_OK(Send(create));
  ASSERT_OK(office_.Do(&Admin::DropTable, "t"));
  for (uint64_t i = 0; i < master::kTicketLife; ++i) Prepare({});
  office_.simulator().RunFor(61s);
  EXPECT_THAT(Await(office_.process(), client::ReadDirectory(office_.user().cell())).value().tables, IsEmpty());

  EXPECT_TRUE(Send(create).value().forgotten);
  EXPECT_THAT(office_.Do(&Admin::ListTables).value(), IsEmpty());
}

TEST(Tables, ThatAreProtectedKeepThemselvesAndTheirFamilies) {
  Office office;
  ASSERT_OK(office.Make("t", {.families = {{.name = "f"}}, .deletion_protected = true, .notes = {{"why", "dear"}}}));
  EXPECT_TRUE(absl::IsFailedPrecondition(office.Do(&client::Admin::DropTable, "t")));
  EXPECT_TRUE(absl::IsFailedPrecondition(office.Alter("t", {client::DropFamily{"f"}})));
  ASSERT_OK(
      office.Alter("t", {client::SetProtection{false}, client::SetNote{"why", ""}, client::SetNote{"now", "no"}}));
  EXPECT_THAT(office.Do(&client::Admin::DescribeTable, "t").value().notes, ElementsAre(testing::Pair("now", "no")));
  EXPECT_OK(office.Do(&client::Admin::DropTable, "t"));
}

TEST(Tokens, StopAnotherClientsRepeatThroughFlushesAndCrashesUntilTheyExpire) {
  Office office{roles::Settings()};
  ASSERT_OK(office.Make("t", {.families = {{.name = "f", .aggregate = Aggregate::kSum}}}));
  const auto add = [&](std::string row, std::string token) {
    const RowChange change{.row = row, .mutations = {AddToCell{"f", "", 0, 1}}, .token = std::move(token)};
    EXPECT_OK(office.AddUser().Write("t", change));
    return DecodeCounter(office.Read("t", {row}).value().at(row + "/f")).value();
  };
  EXPECT_EQ(add("a", "flushed"), 1);
  ASSERT_OK(office.Compact());
  EXPECT_EQ(add("a", "logged"), 2);
  for (sim::Process* server : office.ProcessesOf(roles::Role::kTabletServer)) server->Kill();
  EXPECT_EQ(add("a", "flushed"), 2);
  EXPECT_EQ(add("a", "logged"), 2);
  EXPECT_EQ(add("b", "logged"), 1);
  office.simulator().RunFor(kTokenLife + 1s);
  EXPECT_EQ(add("a", "logged"), 3);
}

}  // namespace
}  // namespace tabletop::test
