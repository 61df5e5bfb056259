// Three kinds of named place in server code, each of which declares itself just by being compiled in:
//
//   Probe<"tablet.split-rolled-forward">(env);           a rare path, which a sweep should reach
//   if (Nudged<"tablet.flush-early">()) ...              a legal but unusual choice, which a sweep may force
//   if (Planted<"zombie-rolls-new-log">()) ...           a real bug, put back on request
//
// The last two are decided at link time. The simulator links faults/switchboard; a real server links a constant
// false, so no flag can turn one on in production.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/env.h"

namespace tabletop {

enum class SiteKind { kProbe, kNudge, kBug };

// The names of that kind in this program, sorted.
const std::vector<std::string_view>& DeclaredSites(SiteKind kind);

struct ProbeReached {
  static constexpr std::string_view kName = "probe";
  std::string probe;
  TT_FIELDS(probe);
};

namespace seam {

bool IsPlanted(std::string_view bug);
bool IsNudged(std::string_view nudge);

template <size_t Size>
struct Name {
  constexpr Name(const char (&text)[Size]) { std::copy_n(text, Size, letters); }
  constexpr std::string_view view() const { return {letters, Size - 1}; }
  char letters[Size];
};

std::string_view Declare(SiteKind kind, std::string_view name);

template <SiteKind Kind, Name Site>
inline const std::string_view kDeclared = Declare(Kind, Site.view());  // NOLINT(google-readability-casting)

}  // namespace seam

template <seam::Name Site>
void Probe(Env& env) {
  env.Emit(ProbeReached{std::string(seam::kDeclared<SiteKind::kProbe, Site>)});
}

template <seam::Name Site>
bool Nudged() {
  return seam::IsNudged(seam::kDeclared<SiteKind::kNudge, Site>);
}

template <seam::Name Site>
bool Planted() {
  return seam::IsPlanted(seam::kDeclared<SiteKind::kBug, Site>);
}

}  // namespace tabletop
