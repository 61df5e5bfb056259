// GoogleTest assertions for Status and StatusOr. The CO_ forms are for a coroutine that gives Task<>.
#pragma once

#include <gtest/gtest.h>

#include "engine/runtime/status.h"

namespace tabletop::test {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

inline ::testing::AssertionResult IsOk(const absl::Status& status) {
  return status.ok() ? ::testing::AssertionSuccess() : ::testing::AssertionFailure() << status.ToString();
}

}  // namespace tabletop::test

#define EXPECT_OK(...) EXPECT_TRUE(::tabletop::test::IsOk(::tabletop::test::StatusOf(__VA_ARGS__)))
#define EXPECT_CODE(expected, ...) EXPECT_EQ(::tabletop::test::StatusOf(__VA_ARGS__).code(), absl::StatusCode::expected)
#define ASSERT_OK(...) TT_ASSERT(return, ::tabletop::test::IsOk(::tabletop::test::StatusOf(__VA_ARGS__)), #__VA_ARGS__)
#define CO_ASSERT_OK(...) \
  TT_ASSERT(co_return, ::tabletop::test::IsOk(::tabletop::test::StatusOf(__VA_ARGS__)), #__VA_ARGS__)
#define CO_ASSERT_TRUE(...) \
  TT_ASSERT(co_return, ::testing::AssertionResult(static_cast<bool>(__VA_ARGS__)), #__VA_ARGS__)
#define CO_ASSERT_EQ(left, right) \
  TT_ASSERT(co_return, ::testing::internal::EqHelper::Compare(#left, #right, left, right), "")
#define ASSERT_OK_AND_ASSIGN(target, ...) TT_ASSERT_ASSIGN(return, TT_JOIN(result_, __COUNTER__), target, __VA_ARGS__)
#define CO_ASSERT_OK_AND_ASSIGN(target, ...) \
  TT_ASSERT_ASSIGN(co_return, TT_JOIN(result_, __COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and declarations.
#define TT_ASSERT(leave, outcome, text)                                         \
  do {                                                                          \
    if (const ::testing::AssertionResult tt_outcome = (outcome); !tt_outcome) { \
      ADD_FAILURE() << text << "\n" << tt_outcome.message();                    \
      leave;                                                                    \
    }                                                                           \
  } while (false)
#define TT_ASSERT_ASSIGN(leave, result, target, ...)                       \
  auto result = (__VA_ARGS__);                                             \
  TT_ASSERT(leave, ::tabletop::test::IsOk(result.status()), #__VA_ARGS__); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
