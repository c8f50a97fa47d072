// A user's GPU kernel is host code, so it can crash or spin where the model cannot see it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace attnsim {

enum class Crash : std::uint8_t { kNone, kNullPointer, kBadAddress, kDivision, kAbort, kNoProgress };

inline constexpr int kPatienceSeconds = 5;

/// Runs `action`, and abandons it if it crashes, or if `progress` is given and stands still for kPatienceSeconds of
/// processor time. Nothing that it was using may be destroyed afterwards. What it prints goes to standard error.
Crash run_guarded(const std::function<void()>& action, const volatile std::uint64_t* progress = nullptr);

/// The crash in words that can follow "the kernel".
std::string crash_text(Crash crash);

}  // namespace attnsim
