// The coroutine type of GPU kernels, of their helper functions and of the operations that take time.
#pragma once

#include <coroutine>
#include <exception>
#include <utility>

namespace attnsim::gpu {

/// A Task does nothing until it is awaited.
class [[nodiscard]] Task {
 public:
  struct promise_type {
    // NOLINTBEGIN(readability-convert-member-functions-to-static): the compiler calls these on an object.
    struct ResumeCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) const noexcept {
        return self.promise().caller;
      }
    };

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { failure = std::current_exception(); }
    // NOLINTEND(readability-convert-member-functions-to-static)

    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr failure;
  };

  Task() = default;
  Task(Task&& other) noexcept : self_(std::exchange(other.self_, nullptr)) {}
  Task& operator=(Task&& other) noexcept {
    std::swap(self_, other.self_);
    return *this;
  }
  ~Task() {
    if (self_) self_.destroy();
  }

  bool await_ready() const { return self_.done(); }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) const {
    self_.promise().caller = caller;
    return self_;
  }
  void await_resume() const {
    if (self_.promise().failure) std::rethrow_exception(self_.promise().failure);
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> self) : self_(self) {}

  std::coroutine_handle<promise_type> self_;
};

}  // namespace attnsim::gpu
