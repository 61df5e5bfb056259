#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace tabletop::script {

// Memory that can be put back as it was. A Lua state that lives wholly in it is then as new, for the price of a copy.
class Heap {
 public:
  // Nothing is freed but by Restore.
  void* Allocate(size_t size);

  void Save();
  // Frees all that was allocated since Save, and gives the rest its contents as of then.
  void Restore();
  size_t saved_size() const { return image_.size(); }

 private:
  struct Block {
    std::unique_ptr<char[]> bytes;
    size_t size = 0;
    size_t used = 0;
    size_t saved = 0;  // How much of it is in the image.
  };

  std::vector<Block> blocks_;
  std::string image_;
};

}  // namespace tabletop::script
