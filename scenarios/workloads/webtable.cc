#include <fmt/format.h>

#include <algorithm>

#include "engine/runtime/describe.h"
#include "scenarios/workloads/cell.h"
#include "scenarios/workloads/kinds.h"
#include "scenarios/workloads/label.h"

namespace tabletop::workloads {
namespace {

// The Bigtable paper's example. A row is a page, under its reversed URL, with its last three `contents:`, the
// `anchor:`s that point to it, and the label of its latest `crawl:`, on which the next one is conditional.
//
// A row's value is that label, which also decides the anchors, and then those of its contents, newest first.
class Webtable : public Workload {
 public:
  Webtable() {
    options.value_size = 1000;
    options.deletes = 0.1;
  }

 private:
  static constexpr size_t kVersions = 3;
  static constexpr int64_t kPagesPerSite = 10;

  std::vector<Family> Families() const override {
    return {{.name = "crawl", .rule = Rule::MaxVersions(1)},
            {.name = "contents", .rule = Rule::MaxVersions(kVersions)},
            {.name = "anchor"}};
  }

  std::string KeyOf(int64_t row) const override {
    return fmt::format("com.site{:06}.www/page{}.html", row / kPagesPerSite, row % kPagesPerSite);
  }

  Task<> Step(Actor& actor) const override {
    const int64_t row = actor.PickRow();
    if (actor.random().Chance(0.1)) {
      const int64_t site = row - row % kPagesPerSite;
      co_await actor.Scan(site, std::min(options.rows, site + kPagesPerSite));
      co_return;
    }
    const std::optional<Actor::Seen> page = co_await actor.Read(row);
    if (!page || actor.random().Chance(0.2)) co_return;
    co_await Crawl(actor, row, *page);
  }

  Task<> Preload(Actor& actor, int64_t row) const override { return Crawl(actor, row, {}); }

  // Adds a version, or deletes one or the page. A version that was pushed out must not come back to fill the gap.
  Task<> Crawl(Actor& actor, int64_t row, const Actor::Seen& page) const {
    Condition unchanged{"crawl", ""};
    std::vector<const Cell*> contents;
    for (const Cell& cell : page.row.cells) {
      if (cell.family == "crawl") unchanged.equals = cell.value;
      if (cell.family == "contents") contents.push_back(&cell);
    }
    const bool deleting = !contents.empty() && WantsDelete(actor);
    if (deleting && contents.size() == 1) {
      return actor.CompareAndSet(row, page.value, std::nullopt, std::move(unchanged), {DeleteRow{}});
    }

    const std::string label = actor.NewLabel();
    std::string value = label;
    std::vector<Mutation> mutations = {SetCell{"crawl", "", kServerTime, label}, DeleteFamily{"anchor"}};
    for (std::string& site : AnchorsOf(label))
      mutations.emplace_back(SetCell{"anchor", std::move(site), kServerTime, label});
    if (deleting) {
      const Cell* doomed = actor.random().Pick(contents);
      mutations.emplace_back(DeleteCells{"contents", "", {doomed->timestamp, doomed->timestamp + 1}});
      std::erase(contents, doomed);
    } else {
      mutations.emplace_back(SetCell{"contents", "", kServerTime, Fill(label, options.value_size)});
      contents.resize(std::min(contents.size(), kVersions - 1));
      value += " " + label;
    }
    for (const Cell* kept : contents) value += " " + *LabelOf(kept->value, options.value_size);
    return actor.CompareAndSet(row, page.value, std::move(value), std::move(unchanged), std::move(mutations));
  }

  absl::StatusOr<history::Value> ValueOf(const Row& row) const override {
    if (row.cells.empty()) return history::Value();
    const Cell* crawl = row.Find("crawl", "");
    if (crawl == nullptr) return absl::DataLossError("the page has cells, but no crawl");
    std::string value = crawl->value;
    std::vector<std::string> anchors;
    for (const Cell& cell : row.cells) {
      if (cell.family == "contents") {
        ASSIGN_OR_RETURN(const std::string label, LabelOf(cell.value, options.value_size));
        value += " " + label;
      } else if (&cell != crawl) {
        anchors.push_back(cell.value == crawl->value ? cell.qualifier : "");
      }
    }
    if (anchors == AnchorsOf(crawl->value)) return history::Value(std::move(value));
    return absl::DataLossError(
        fmt::format("the page's {} anchors are not those of its crawl, {}", anchors.size(), Quote(crawl->value)));
  }

  // Sorted.
  static std::vector<std::string> AnchorsOf(std::string_view crawl) {
    Random random(1, crawl);
    std::vector<std::string> sites;
    for (const char* site : {"blog.example", "news.example", "shop.example", "wiki.example"}) {
      if (random.Chance(0.5)) sites.emplace_back(site);
    }
    return sites;
  }
};

}  // namespace

std::unique_ptr<Workload> NewWebtable() { return New<Webtable>(); }

}  // namespace tabletop::workloads
