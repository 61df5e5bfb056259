// Typed events: all that a server tells the outside about itself. Logs, counters, traces, checks and stories derive
// from them. An event is a struct with a name and fields:
//
//   struct ChunkSealed {
//     static constexpr std::string_view kName = "files.chunk-sealed";
//     ChunkId chunk;
//     TT_FIELDS(chunk);
//   };
#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/codec.h"
#include "engine/runtime/describe.h"
#include "engine/runtime/hash.h"

namespace tabletop {

// A view of an event of any type, valid only during the call that receives it.
class Event {
 public:
  template <fields::Struct T>
  explicit Event(const T& event) : type_(&kType<T>), event_(&event) {}

  std::string_view name() const { return type_->name; }
  // A stable hash of the name.
  uint64_t type_id() const { return type_->id; }

  // The event, or null if it is not a T.
  template <typename T>
  const T* As() const {
    constexpr uint64_t kWanted = HashName(T::kName);
    return type_->id == kWanted ? static_cast<const T*>(event_) : nullptr;
  }

  void EncodeTo(std::string& bytes) const { type_->encode(bytes, event_); }
  std::string Describe() const { return type_->describe(event_); }

 private:
  struct Type {
    std::string_view name;
    uint64_t id;
    void (*encode)(std::string&, const void*);
    std::string (*describe)(const void*);
  };

  template <typename T>
  static constexpr Type kType = {
      T::kName, HashName(T::kName),
      [](std::string& bytes, const void* event) { tabletop::EncodeTo(bytes, *static_cast<const T*>(event)); },
      [](const void* event) { return tabletop::Describe(*static_cast<const T*>(event)); }};

  const Type* type_;
  const void* event_;
};

}  // namespace tabletop
