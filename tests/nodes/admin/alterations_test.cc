#include "nodes/master/alterations.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "nodes/master/receipts.h"
#include "tests/support/assertions.h"

namespace tabletop::master {
namespace {

using client::AccessList;
using client::AddFamily;
using client::DropFamily;
using client::TableInfo;
using testing::HasSubstr;

TableInfo Sample() {
  return PlanTable({7}, {.families = {{.name = "f"}, {.name = "sum", .aggregate = Aggregate::kSum, .group = "hot"}},
                         .groups = {{.name = "hot"}},
                         .access = {{"sum", {.readers = AccessList::Only({"ann"})}}}})
      .value();
}

std::string Refusal(const std::vector<client::Alteration>& steps) {
  return AlterTable(Sample(), steps).status().ToString();
}

TEST(Alterations, FamilyMadeAgainHasANewIdAndIsOpen) {
  ASSERT_OK_AND_ASSIGN(TableInfo table, AlterTable(Sample(), {DropFamily{"sum"}}));
  ASSERT_OK_AND_ASSIGN(table, AlterTable(table, {AddFamily{{.id = {2}, .name = "sum"}}}));
  EXPECT_EQ(table.schema.Find("sum")->id, FamilyId{3});
  EXPECT_TRUE(table.access.empty());
  EXPECT_EQ(table.version, 3);
}

TEST(Alterations, ChangedFamilyKeepsItsIdAndAccess) {
  ASSERT_OK_AND_ASSIGN(const TableInfo table,
                       AlterTable(Sample(), {client::ChangeFamily{{.name = "sum", .aggregate = Aggregate::kSum}},
                                             client::DropGroup{"hot"}, client::ChangeGroup{{.in_memory = true}}}));
  const Family& family = *table.schema.Find("sum");
  EXPECT_TRUE(table.schema.Group(family.group).in_memory);
  EXPECT_TRUE(Allows(table, "ann", family.id, client::Access::kRead));
  EXPECT_FALSE(Allows(table, "bob", family.id, client::Access::kRead));
  EXPECT_TRUE(Allows(table, "bob", family.id, client::Access::kWrite));
}

TEST(Alterations, EachRefusalGivesItsCause) {
  EXPECT_THAT(Refusal({}), HasSubstr("1 to 1000"));
  EXPECT_THAT(Refusal({AddFamily{{.name = "f"}}}), HasSubstr("ALREADY_EXISTS"));
  EXPECT_THAT(Refusal({AddFamily{{.name = "a:b"}}, DropFamily{"a:b"}}), HasSubstr("a name is"));
  EXPECT_THAT(Refusal({AddFamily{{.name = "g", .group = "x"}}, client::AddGroup{{.name = "x"}}}),
              HasSubstr("create it first"));
  EXPECT_THAT(Refusal({client::ChangeFamily{{.name = "g"}}}), HasSubstr("NOT_FOUND"));
  EXPECT_THAT(Refusal({client::ChangeFamily{{.name = "sum"}}}), HasSubstr("is fixed"));
  EXPECT_THAT(Refusal({client::AddGroup{{.name = "hot"}}}), HasSubstr("ALREADY_EXISTS"));
  EXPECT_THAT(Refusal({client::ChangeGroup{{.name = "x"}}}), HasSubstr("NOT_FOUND"));
  EXPECT_THAT(Refusal({client::DropGroup{"hot"}}), HasSubstr(R"(holds column family "sum")"));
  EXPECT_THAT(Refusal({client::DropGroup{""}}), HasSubstr("not dropped"));
  EXPECT_THAT(Refusal({client::SetAccess{"f", {.readers = {.principals = {"ann"}}}}}), HasSubstr("open to all"));
  EXPECT_THAT(Refusal({client::SetAdministrators{AccessList::Only({})}}), HasSubstr("name at least one"));
  EXPECT_THAT(Refusal({client::SetAdministrators{AccessList::Only({std::string(kMiB, 'x')})}}),
              HasSubstr("the limit is"));
}

TEST(Receipts, FitBesideTheLargestTable) {
  client::Entry<TableInfo> entry;
  const absl::Status refusal = absl::FailedPreconditionError(std::string(10'000, 'x'));
  for (Ticket ticket{UINT32_MAX}; ticket.value < UINT32_MAX + 2 * kTicketLife; ticket = ticket.Next()) {
    DropExpired(entry.receipts, ticket);
    Record(entry.receipts, ticket, refusal);
  }
  EXPECT_EQ(entry.receipts.size(), kTicketLife);
  EXPECT_LT(Encode(entry).size(), 24 * kKiB);
}

}  // namespace
}  // namespace tabletop::master
