#include "nodes/gateway/census.h"

#include <fmt/core.h>

#include <protozero/pbf_reader.hpp>

#include "engine/model/limits.h"

namespace tabletop::gateway {
namespace {

using google::protobuf::Descriptor;

// Two full lists of mutations, each of the kind that has the most fields.
constexpr size_t kMostFields = 2 * kMaxMutations * 12;
constexpr int kDeepest = 100;  // As for protobuf's parser, which refuses what lies deeper.

void Tally(protozero::pbf_reader in, const Descriptor& type, int depth, size_t& fields) {
  while (in.next() && ++fields <= kMostFields) {
    const google::protobuf::FieldDescriptor* field = type.FindFieldByNumber(static_cast<int>(in.tag()));
    const Descriptor* inner = field == nullptr ? nullptr : field->message_type();
    if (inner != nullptr && in.wire_type() == protozero::pbf_wire_type::length_delimited && depth < kDeepest) {
      Tally(in.get_message(), *inner, depth + 1, fields);
    } else {
      in.skip();
    }
  }
}

}  // namespace

absl::StatusOr<size_t> CountFields(std::string_view bytes, const Descriptor& type) {
  size_t fields = 0;
  try {
    Tally({bytes.data(), bytes.size()}, type, 0, fields);
  } catch (const protozero::exception&) {
    return Malformed(type);
  }
  if (fields <= kMostFields) return fields;
  return absl::InvalidArgumentError(fmt::format(
      "the request has over {} fields; it may hold {} mutations at most, so send several", kMostFields, kMaxMutations));
}

absl::Status Malformed(const Descriptor& type) {
  return absl::InvalidArgumentError(fmt::format("the request is no {}, or nests too deeply", type.full_name()));
}

}  // namespace tabletop::gateway
