// Files with good checksums and bad contents, of the kinds that the targets have turned up.
#include <gtest/gtest.h>

#include "engine/storage/block.h"
#include "engine/storage/row_edit.h"
#include "tests/support/assertions.h"

namespace tabletop::storage {
namespace {

Key CellKey(std::string_view row, Timestamp timestamp = 1, FamilyId family = {1}) {
  return {row, family, "q", timestamp, Kind::kCell, {}};
}

absl::Status ParseAs(const std::vector<Key>& keys, const Block::Outline& outline) {
  BlockBuilder builder;
  for (const Key& key : keys) builder.Add({key});
  return Block::Parse(std::string(builder.bytes()), &outline).status();
}

TEST(Findings, BlockThatIsOutOfOrderOrNotAsItsIndexSaysIsDataLoss) {
  const Block::Outline outline{CellKey("a"), "b", CellKey("d")};
  EXPECT_OK(ParseAs({CellKey("b", 2), CellKey("b", 1), CellKey("d")}, outline));
  const std::vector<Key> blocks[] = {
      {},
      {CellKey("b", 1), CellKey("b", 2), CellKey("d")},
      {CellKey("b"), CellKey("e"), CellKey("d")},
      {CellKey("c"), CellKey("d")},
      {CellKey("b"), CellKey("c")},
      {CellKey("b", -1), CellKey("d")},
      {CellKey("b", 1, FamilyId()), CellKey("d")},
  };
  for (const std::vector<Key>& keys : blocks) EXPECT_CODE(kDataLoss, ParseAs(keys, outline));
}

TEST(Findings, EditWithACellInNoFamilyIsDataLoss) {
  EXPECT_OK(Validate(RowEdit{.row = "r", .puts = {{.family = {1}}}}));
  EXPECT_CODE(kDataLoss, Validate(RowEdit{.row = "r", .puts = {Put{}}}));
}

}  // namespace
}  // namespace tabletop::storage
