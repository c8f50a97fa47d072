#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <type_traits>

namespace attnsim {

/// A std::function for small lambdas that capture only pointers and numbers. It never allocates, and is copied as
/// bytes.
template <typename Result>
class Callback {
 public:
  Callback() = default;
  template <typename Lambda>
  requires std::is_trivially_copyable_v<Lambda> Callback(Lambda lambda) { *this = lambda; }

  template <typename Lambda>
  requires std::is_trivially_copyable_v<Lambda> Callback& operator=(Lambda lambda) {
    static_assert(sizeof lambda <= sizeof captures_ && alignof(Lambda) <= alignof(void*));
    new (captures_.data()) Lambda(lambda);
    call_ = [](const std::byte* captures) -> Result { return (*reinterpret_cast<const Lambda*>(captures))(); };
    return *this;
  }

  explicit operator bool() const { return call_ != nullptr; }
  Result operator()() const { return call_(captures_.data()); }

 private:
  Result (*call_)(const std::byte*) = nullptr;
  alignas(void*) std::array<std::byte, 32> captures_;
};

}  // namespace attnsim
