#include "tests/bench/storage/workloads.h"

#include <vector>

#include "tests/bench/storage/measure.h"

namespace tabletop::bench {
namespace {

Record NumberedRecord(uint64_t number, std::string_view value) {
  Record record{.value = value};
  fmt::format("{:016}", number).copy(record.key_bytes.data(), record.key_bytes.size());
  return record;
}

}  // namespace

std::string HalfRandomText(ByteCount size) {
  Random random(1);
  std::string text;
  for (std::string run(50, ' '); text.size() < size; text.append(run).append(run)) {
    for (char& letter : run) letter = static_cast<char>(random.Between(' ', '~'));
  }
  text.resize(size);
  return text;
}

Task<> RunWorkloads(Engine& engine, uint64_t count, ByteCount value_size) {
  const std::string text = HalfRandomText(kMiB + value_size);
  const uint64_t values = text.size() / value_size;
  // The keys are the even numbers, so that the missing ones lie among them.
  std::vector<Record> sorted(count);
  for (uint64_t index = 0; index < count; ++index) {
    sorted[index] = NumberedRecord(2 * index, std::string_view(text).substr(index % values * value_size, value_size));
  }
  engine.Reset();
  co_await Measure("fillseq", count, engine.Put(sorted));

  Random random(2);
  std::vector<Record> scattered = sorted;
  random.Shuffle(scattered);
  engine.Reset();
  co_await Measure("fillrandom", count, engine.Put(scattered));

  for (Record& record : scattered) record = random.Pick(sorted);
  co_await Measure("readrandom", count, engine.Get(scattered));
  co_await Measure("readseq", count, engine.Scan(sorted));

  for (Record& record : scattered) record = NumberedRecord(2 * random.Below(count) + 1, "");
  co_await Measure("readmissing", count, engine.Get(scattered));
}

}  // namespace tabletop::bench
