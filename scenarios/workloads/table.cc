#include "scenarios/workloads/table.h"

#include <algorithm>
#include <utility>

namespace tabletop::workloads {

Table::Table(std::string name, const Workload& workload)
    : name_(std::move(name)), workload_(workload), ranks_(options().rows), latest_(options().rows / 2) {}

std::vector<std::string> Table::Splits() const {
  const int64_t tablets = std::min(options().tablets, options().rows);
  std::vector<std::string> splits;
  for (int64_t tablet = 1; tablet < tablets; ++tablet)
    splits.push_back(workload_.KeyOf(tablet * options().rows / tablets));
  return splits;
}

int64_t Table::PickRow(Random& random) const {
  // A prime above any number of rows, so multiplying by it scatters the popular ones and misses none.
  constexpr int64_t kStride = 2'654'435'761;
  const int64_t rows = options().rows;
  if (options().keys == std::string_view("uniform")) return random.Between(0, rows - 1);
  const int64_t rank = ranks_.Draw(random);
  return (options().keys == "latest" ? latest_ + rows - rank : rank * kStride) % rows;
}

}  // namespace tabletop::workloads
