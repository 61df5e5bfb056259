// Estimates with 95% confidence intervals.
#pragma once

#include <cstdint>

namespace tabletop::search {

struct Estimate {
  double mean = 0;
  double low = 0;
  double high = 0;

  bool Excludes(double value) const { return value < low || value > high; }
};

// Independent measurements of one quantity, in constant memory.
class Sample {
 public:
  void Add(double value);

  int64_t size() const { return size_; }
  // By Student's t. With fewer than two measurements the interval is infinite.
  Estimate Mean() const;

 private:
  int64_t size_ = 0;
  double mean_ = 0;
  double squared_deviations_ = 0;
};

// The chance of something that happened in `hits` of `trials`, by Wilson's score. Unlike Student's interval it does
// not collapse when the thing never happened, which is the usual case for a loss of data.
Estimate Chance(int64_t hits, int64_t trials);

// How much likelier something is on the second side of a pair than on the first, given in how many `pairs` it happened
// on one side alone. By Agresti and Min's interval.
Estimate ChanceDifference(int64_t first_alone, int64_t second_alone, int64_t pairs);

}  // namespace tabletop::search
