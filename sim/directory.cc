#include "sim/directory.h"

#include <set>

namespace tabletop::sim {
namespace {

// A file system's journal commits by itself in the end. Without this, removed files would stay in memory for ever.
constexpr size_t kMostUnsyncedChanges = 64;

}  // namespace

void Directory::Change::ApplyTo(Files& files) const {
  if (!from.empty()) files.erase(from);
  if (!to.empty()) files[to] = file;
}

std::shared_ptr<StoredFile> Directory::Find(std::string_view name) const {
  const auto found = files_.find(name);
  return found == files_.end() ? nullptr : found->second;
}

std::shared_ptr<StoredFile> Directory::Create(const std::string& name) {
  auto file = std::make_shared<StoredFile>();
  Make({.to = name, .file = file});
  return file;
}

void Directory::Rename(const std::string& from, const std::string& to) { Make({from, to, files_.at(from)}); }

void Directory::Remove(const std::string& name) { Make({.from = name}); }

void Directory::Make(Change change) {
  change.ApplyTo(files_);
  unsynced_.push_back(std::move(change));
  if (unsynced_.size() > kMostUnsyncedChanges) SyncChanges(synced_changes_ + 1);
}

void Directory::SyncChanges(uint64_t count) {
  auto change = unsynced_.begin();
  for (; synced_changes_ < count; ++synced_changes_, ++change) change->ApplyTo(durable_files_);
  unsynced_.erase(unsynced_.begin(), change);
}

void Directory::LosePower(Random& random) {
  std::set<std::string_view> undone;
  for (const Change& change : unsynced_) {
    if (undone.contains(change.from) || undone.contains(change.to) || random.Chance(0.5)) {
      undone.insert({change.from, change.to});
      undone.erase("");
    } else {
      change.ApplyTo(durable_files_);
    }
  }
  synced_changes_ = changes();
  unsynced_.clear();
  files_ = durable_files_;
  for (const auto& [name, file] : files_) file->LosePower(random);
}

void Directory::Wipe() {
  SyncChanges(changes());
  files_.clear();
  durable_files_.clear();
}

}  // namespace tabletop::sim
