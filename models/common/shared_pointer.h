#pragma once

#include <cstddef>
#include <utility>

namespace attnsim {

/// A std::shared_ptr to a constant, for one thread. That one counts atomically as soon as the process has another.
template <typename Value>
class SharedPointer {
 public:
  SharedPointer() = default;
  explicit SharedPointer(Value value) : counted_(new Counted{1, std::move(value)}) {}
  SharedPointer(const SharedPointer& other) : counted_(other.counted_) {
    if (counted_ != nullptr) ++counted_->holders;
  }
  SharedPointer& operator=(const SharedPointer& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    if (counted_ != other.counted_) [[unlikely]]
      replace(other);
    return *this;
  }
  ~SharedPointer() {
    if (counted_ != nullptr && --counted_->holders == 0) destroy();
  }  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses count of the holders.

  explicit operator bool() const { return counted_ != nullptr; }
  const Value& operator*() const { return counted_->value; }
  const Value* operator->() const { return &counted_->value; }
  bool operator==(const SharedPointer&) const = default;

 private:
  struct Counted {
    std::size_t holders;
    Value value;
  };

  [[gnu::noinline]] void replace(SharedPointer other) { std::swap(counted_, other.counted_); }
  [[gnu::noinline]] void destroy() { delete counted_; }

  Counted* counted_ = nullptr;
};

}  // namespace attnsim
