tabletop_library(runtime absl::status absl::statusor absl::strings absl::time absl::btree absl::flat_hash_map fmt::fmt)
