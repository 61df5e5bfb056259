#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/stored_file.h"

namespace tabletop::sim {

// The truth about one process's directory. Nothing here takes time or fails.
class Directory {
 public:
  using Files = std::map<std::string, std::shared_ptr<StoredFile>, std::less<>>;

  // What the process would list.
  const Files& files() const { return files_; }
  // What would be left if power failed now and every unsynced change of a name were undone.
  const Files& durable_files() const { return durable_files_; }
  // Null if there is none.
  std::shared_ptr<StoredFile> Find(std::string_view name) const;

  std::shared_ptr<StoredFile> Create(const std::string& name);
  // The file must exist.
  void Rename(const std::string& from, const std::string& to);
  void Remove(const std::string& name);

  // How many changes there have ever been, and making the first so many of them durable.
  uint64_t changes() const { return synced_changes_ + unsynced_.size(); }
  void SyncChanges(uint64_t count);

  // Each unsynced change is kept or undone, and undoing one undoes all later changes to the same names.
  void LosePower(Random& random);
  void Wipe();

 private:
  // `file` loses the name `from` and gains the name `to`. Either may be empty.
  struct Change {
    std::string from;
    std::string to;
    std::shared_ptr<StoredFile> file;

    void ApplyTo(Files& files) const;
  };

  void Make(Change change);

  Files files_;
  Files durable_files_;
  std::vector<Change> unsynced_;
  uint64_t synced_changes_ = 0;
};

}  // namespace tabletop::sim
