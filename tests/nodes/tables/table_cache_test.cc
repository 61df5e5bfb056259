#include "nodes/tablet/table_cache.h"

#include "tests/nodes/tables/cluster.h"

namespace tabletop::test {
namespace {

// Under the older rule, a flush would drop versions that the tablet's last owner had acknowledged.
TEST(TableCache, LoadSeesAnAlterationWhoseRefreshHasNotArrived) {
  Cluster cluster;
  ASSERT_OK(cluster.Create());
  client::Admin admin(cluster.client());
  const TableId id = Await(cluster.process(), admin.DescribeTable("t", cluster.Deadline())).value().id;
  tablet::TableCache cache(cluster.user().endpoint, cluster.client().cell());
  const auto rule_at_load = [&] {
    return Await(cluster.process(), cache.Get(id, "t")).value()->schema.families[0].rule;
  };
  const Rule looser = Rule::MaxVersions(5);
  EXPECT_NE(rule_at_load(), looser);

  ASSERT_OK(cluster.Alter({client::ChangeFamily{{.name = Cluster::kFamily, .rule = looser}}}));
  EXPECT_EQ(rule_at_load(), looser);
}

}  // namespace
}  // namespace tabletop::test
