#include "nodes/gateway/filters.h"

#include "engine/model/limits.h"
#include "nodes/gateway/statuses.h"

namespace tabletop::gateway {
namespace {

using v2::RowFilter;

ByteRange QualifiersOf(const v2::ColumnRange& range) {
  ByteRange bytes{.start_open = range.has_start_qualifier_open(), .end_closed = range.has_end_qualifier_closed()};
  bytes.start = bytes.start_open ? range.start_qualifier_open() : range.start_qualifier_closed();
  if (range.has_end_qualifier_closed()) bytes.end = range.end_qualifier_closed();
  if (range.has_end_qualifier_open()) bytes.end = range.end_qualifier_open();
  return bytes;
}

ByteRange ValuesOf(const v2::ValueRange& range) {
  ByteRange bytes{.start_open = range.has_start_value_open(), .end_closed = range.has_end_value_closed()};
  bytes.start = bytes.start_open ? range.start_value_open() : range.start_value_closed();
  if (range.has_end_value_closed()) bytes.end = range.end_value_closed();
  if (range.has_end_value_open()) bytes.end = range.end_value_open();
  return bytes;
}

// Keeps the first refusal.
class FilterTranslator {
 public:
  explicit FilterTranslator(Random& random) : random_(random) {}

  const absl::Status& verdict() const { return verdict_; }

  Filter operator()(const RowFilter& from) {
    switch (from.filter_case()) {
      case RowFilter::FILTER_NOT_SET:
        // A kind that is newer than these definitions must not pass for none.
        if (!RowFilter::GetReflection()->GetUnknownFields(from).empty()) break;
        return {filters::PassAll{}};
      case RowFilter::kChain:
        return {filters::Chain{Members(from.chain().filters())}};
      case RowFilter::kInterleave:
        return {filters::Interleave{Members(from.interleave().filters())}};
      case RowFilter::kCondition:
        return Conditional(from.condition());
      case RowFilter::kSink:
        return IfTrue(from.sink(), "sink", {filters::Sink{}});
      case RowFilter::kPassAllFilter:
        return IfTrue(from.pass_all_filter(), "pass_all_filter", {filters::PassAll{}});
      case RowFilter::kBlockAllFilter:
        return IfTrue(from.block_all_filter(), "block_all_filter", {filters::BlockAll{}});
      case RowFilter::kStripValueTransformer:
        return IfTrue(from.strip_value_transformer(), "strip_value_transformer", {filters::StripValue{}});
      case RowFilter::kRowKeyRegexFilter:
        return {filters::RowKeyRegex{from.row_key_regex_filter()}};
      case RowFilter::kRowSampleFilter:
        return {filters::RowSample{from.row_sample_filter(), random_.Next()}};
      case RowFilter::kFamilyNameRegexFilter:
        return {filters::FamilyRegex{from.family_name_regex_filter()}};
      case RowFilter::kColumnQualifierRegexFilter:
        return {filters::QualifierRegex{from.column_qualifier_regex_filter()}};
      case RowFilter::kValueRegexFilter:
        return {filters::ValueRegex{from.value_regex_filter()}};
      case RowFilter::kColumnRangeFilter:
        return {
            filters::ColumnRange{from.column_range_filter().family_name(), QualifiersOf(from.column_range_filter())}};
      case RowFilter::kValueRangeFilter:
        return {filters::ValueRange{ValuesOf(from.value_range_filter())}};
      case RowFilter::kTimestampRangeFilter:
        return {filters::TimestampRange{{from.timestamp_range_filter().start_timestamp_micros(),
                                         from.timestamp_range_filter().end_timestamp_micros()}}};
      case RowFilter::kCellsPerRowOffsetFilter:
        return {filters::SkipCells{from.cells_per_row_offset_filter()}};
      case RowFilter::kCellsPerRowLimitFilter:
        return {filters::CellsPerRow{from.cells_per_row_limit_filter()}};
      case RowFilter::kCellsPerColumnLimitFilter:
        return {filters::CellsPerColumn{from.cells_per_column_limit_filter()}};
      case RowFilter::kApplyLabelTransformer:
        return {filters::ApplyLabel{from.apply_label_transformer()}};
      case RowFilter::kValueBitmaskFilter:
        break;
    }
    verdict_.Update(absl::UnimplementedError("Tabletop has no filter of this kind; try a value_regex_filter"));
    return {};
  }

 private:
  std::vector<Filter> Members(const google::protobuf::RepeatedPtrField<RowFilter>& from) {
    std::vector<Filter> members;
    members.reserve(from.size());
    for (const RowFilter& member : from) members.push_back((*this)(member));
    return members;
  }

  // A missing predicate passes all, and a missing arm nothing.
  Filter Conditional(const RowFilter::Condition& from) {
    const Filter nothing{filters::BlockAll{}};
    return {filters::Conditional{{(*this)(from.predicate_filter()),
                                  from.has_true_filter() ? (*this)(from.true_filter()) : nothing,
                                  from.has_false_filter() ? (*this)(from.false_filter()) : nothing}}};
  }

  Filter IfTrue(bool set, std::string_view field, Filter filter) {
    if (!set) verdict_.Update(Invalid("{} is false; set it to true, or leave the filter out", field));
    return filter;
  }

  Random& random_;
  absl::Status verdict_;
};

}  // namespace

absl::StatusOr<Filter> ToFilter(const RowFilter& filter, Random& random) {
  if (const ByteCount size = filter.ByteSizeLong(); size > kMaxFilterSize) {
    return Invalid("the filter has {} bytes; the limit is {}", size, kMaxFilterSize);
  }
  FilterTranslator translate(random);
  Filter translated = translate(filter);
  RETURN_IF_ERROR(translate.verdict());
  return translated;
}

}  // namespace tabletop::gateway
