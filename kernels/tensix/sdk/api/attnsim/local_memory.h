// Pointers into L1 as objects
#pragma once

#include "attnsim/core.h"

namespace experimental {

template <typename Value, typename Address = uintptr_t>
class CoreLocalMem {
 public:
  struct Place {
    uint32_t offset_bytes = 0;
  };
  ATTNSIM_INLINE CoreLocalMem(Address address) : pointer_(reinterpret_cast<Value*>(address)) {}
  /// This constructor is a template so that a literal 0 is taken as an address, and not as a null pointer.
  template <typename Pointee>
  ATTNSIM_INLINE CoreLocalMem(Pointee* pointer) : pointer_(pointer) {}

  ATTNSIM_INLINE Value* get_unsafe_ptr() const { return pointer_; }
  ATTNSIM_INLINE Address get_address() const { return reinterpret_cast<Address>(pointer_); }
  ATTNSIM_INLINE uint32_t local(const Place& at, bool /*is_source*/) const { return get_address() + at.offset_bytes; }

  // Indexing, arithmetic and comparisons are those of the pointer that it converts to.
  ATTNSIM_INLINE operator Value*() const { return pointer_; }
  ATTNSIM_INLINE Value* operator->() const { return pointer_; }
  template <typename Count, typename = std::enable_if_t<std::is_integral_v<Count> || std::is_enum_v<Count>>>
  ATTNSIM_INLINE CoreLocalMem operator+(Count values) const {
    return pointer_ + values;
  }
  template <typename Count, typename = std::enable_if_t<std::is_integral_v<Count> || std::is_enum_v<Count>>>
  ATTNSIM_INLINE CoreLocalMem operator-(Count values) const {
    return pointer_ - values;
  }
  ATTNSIM_INLINE CoreLocalMem& operator+=(std::ptrdiff_t values) { return *this = *this + values; }
  ATTNSIM_INLINE CoreLocalMem& operator-=(std::ptrdiff_t values) { return *this = *this - values; }
  ATTNSIM_INLINE CoreLocalMem& operator++() { return *this += 1; }
  ATTNSIM_INLINE CoreLocalMem& operator--() { return *this -= 1; }
  ATTNSIM_INLINE CoreLocalMem operator++(int) { return pointer_++; }
  ATTNSIM_INLINE CoreLocalMem operator--(int) { return pointer_--; }

 private:
  Value* pointer_;
};

}  // namespace experimental
