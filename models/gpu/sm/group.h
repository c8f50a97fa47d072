// A warp group as the model runs it. The device API is served by the files group_*.cpp, one for each kind of call.
#pragma once

#include <deque>

#include "models/gpu/sm/cta.h"

namespace attnsim::gpu {

class Group final : public WarpGroup, public Wakeable {
 public:
  /// What it is blocked on.
  struct Wait {
    Activity activity = Activity::kBusy;
    trace::WaitKind kind = trace::WaitKind::kResource;
    trace::ObjectId object = trace::kNone;
    std::int64_t wanted = 0;
    std::int64_t present = 0;
    Barrier barrier;
  };

  Group(Cta& cta, std::uint32_t index);

  void run();
  /// Ends a wait on a barrier, a counter or a launch.
  void wake(const Knowledge* released);

  Origin origin() const { return {actor_, site_}; }
  const Knowledge& known() const { return known_; }
  bool finished() const { return finished_; }
  /// Null while it executes.
  const Wait* current_wait() const { return wait_.activity == Activity::kBusy ? nullptr : &wait_; }
  /// The barrier that it sleeps on, if any.
  PhaseBarrier* barrier() const { return sleeps_on_; }

  std::uint32_t cta() const override { return cta_.index; }
  std::uint32_t index() const override { return index_; }
  bool has_values() const override { return !world_.options.timing_only; }

  Task cp_async(Shared to, Rows from, Rest rest, Here here) override;
  void commit_copies() override;
  Task wait_copies(std::uint32_t pending, Here here) override;
  Task arrive_after_copies(Barrier mbarrier, Here here) override;
  Task tma(Shared to, Rows from, Barrier mbarrier, Here here) override {
    return tma_multicast(to, from, mbarrier, 1, here);
  }
  Task tma_multicast(Shared to, Rows from, Barrier mbarrier, std::uint32_t ctas, Here here) override;

  Task arrive(Barrier barrier, std::uint32_t threads, Here here) override;
  Task arrive_expecting(Barrier mbarrier, std::uint32_t bytes, Here here) override;
  Task wait(Barrier mbarrier, std::uint32_t parity, Here here) override;
  Task sync(Barrier named, Here here) override;
  Task sync_threads(Here here) override;
  Task allow_next_launch(Here here) override;
  Task wait_for_previous_launch(Here here) override;

  Task wgmma(Fragment& sum, Shared left, Shared right, Operand layout, Sum mode, Here here) override;
  Task wgmma(Fragment& sum, Fragment& left, Shared right, Operand layout, Sum mode, Here here) override;
  Task wait_wgmma(std::uint32_t pending, Here here) override;
  Task mma_sync(Fragment& sum, Fragment& left, Shared right, Operand layout, Sum mode, Here here) override;

  Task load(Fragment& to, Rows from, Element element, Here here) override;
  Task load(Fragment& to, Shared from, Element element, Here here) override;
  Task store(Rows to, const Fragment& from, Element element, Here here) override;
  Task store(Shared to, const Fragment& from, Element element, Here here) override;
  Task look_up(Global table, std::int64_t row, std::span<std::int32_t> entries, Here here) override;
  Task store_word(Shared to, std::int32_t value, Here here) override;
  Task load_word(Shared from, std::int32_t& value, Here here) override;
  Task atomic_add(Global counter, std::int32_t amount, std::int32_t& before, Here here) override;
  Task wait_for_counter(Global counter, std::int32_t at_least, Here here) override;

  Fragment fragment(std::uint32_t rows, std::uint32_t columns, std::uint32_t live_rows) override;
  void fill(Fragment& tile, float value, Here here) override;
  void mask(Fragment& tile, const KeptColumns& kept, Here here) override;
  void row_max(Fragment& maxima, const Fragment& tile, Here here) override;
  void add_row_sums(Fragment& sums, const Fragment& tile, Here here) override;
  void exp2(Fragment& tile, float scale, const Fragment& offsets, Here here) override;
  void scale_rows(Fragment& tile, const Fragment& factors, Here here) override;
  void round_to_bf16(Fragment& to, const Fragment& from, Here here) override;
  void map(Fragment& tile, const Instructions& each, const ElementFunction& function, const Fragment* input,
           Here here) override;

  void issue(const Instructions& instructions) override;
  void stall(double cycles) override { burst_.stall(cycles); }
  void stall_on_exchanges(std::uint32_t shuffles, std::uint32_t shared_loads) override {
    stall(shuffles * (spec_.shuffle_latency + spec_.dependent_cycles) +
          shared_loads * (spec_.shared_latency + spec_.dependent_cycles));
  }
  double wavefronts(std::span<const std::uint32_t> addresses, std::uint32_t bytes_each) const override {
    return bank_wavefronts(addresses, bytes_each);
  }
  Task read(Shared from, std::span<const std::uint8_t>& bytes, Here here) override;
  Task write(Shared to, std::span<std::uint8_t>& bytes, Here here) override;
  Task read(Rows from, std::span<std::uint8_t> bytes, Here here) override;
  Task write(Rows to, std::span<const std::uint8_t> bytes, Here here) override;

 private:
  struct [[nodiscard]] Pause {
    Group* group;  ///< Null if there is nothing to wait for.

    bool await_ready() const { return group == nullptr; }
    void await_suspend(std::coroutine_handle<> point) const {
      if (group != nullptr) group->resume_point_ = point;
    }
    void await_resume() const {}
  };
  /// Asynchronous work, in the order of issue.
  struct Issued {
    std::uint32_t count = 0;
    double done = 0;
  };

  // group.cpp: time
  Task program();
  void at(Here here) { site_ = world_.names.site_of(here); }
  /// Executes the instructions so far.
  Pause settle(Here here);
  void start_burst();
  Pause sleep(const Wait& wait);
  Pause until(double time, Activity activity, std::string_view what);
  /// Waits until at most `pending` of `issued` are unfinished.
  Task drain(std::deque<Issued>& issued, std::uint32_t pending, std::uint32_t strand, Activity activity,
             std::string_view what, Here here);
  void finish();

  // group_checks.cpp
  /// For a fault after which the hardware, or the model, cannot go on.
  [[noreturn]] void halt(FindingKind kind, const std::string& message);
  void require(bool holds, const char* rule);
  void touch(Shared where, Touch how, Moment over);
  Moment this_moment() const { return {Strand::of_program(index_), known_.of(Strand::of_program(index_))}; }
  /// Checks the rows' bounds and alignment. Returns them, with a count of 0 if any lies outside the buffer.
  Rows checked(Rows rows, std::uint32_t alignment);
  /// An access to global memory in program order, and one by a copy that has landed at `over`.
  void touch(const Rows& rows, GlobalUse use);
  void touch_by_copy(const Rows& rows, Moment over);
  void report(const std::optional<BrokenLimit>& limit);
  void use(const Fragment& tile, bool overwrites = false);
  /// Keeps `result`'s record of where a NaN came from. `explain` is called for a new one.
  void track_nan(Fragment& result, std::initializer_list<const Fragment*> inputs,
                 const std::function<NanOrigin(std::uint32_t row)>& explain = {});
  std::optional<NanOrigin> nan_in(Shared where, Element element);

  // group_copies.cpp
  double transfer(Path path, const Rows& rows, std::uint32_t sharers = 1);
  void land_at(double time, Shared to, const Rows& from, Rest rest);

  // group_barriers.cpp
  PhaseBarrier& barrier_of(Barrier barrier, std::optional<bool> named);
  PhaseBarrier& arrival_at(Barrier barrier, std::optional<bool> named, std::uint32_t threads = kGroupThreads);
  void issue_to_barrier(const Instructions& instructions);
  void publish() { known_.learn(Moment{this_moment().strand, this_moment().count + 1}); }
  Pause sleep_on(PhaseBarrier& barrier, Barrier handle, Activity activity);
  Pause meet(PhaseBarrier& barrier, Barrier handle);

  // group_products.cpp
  /// Returns the depth.
  std::uint32_t check_product(const Fragment& sum, Shared right, Operand layout);
  void multiply(Fragment& sum, const Fragment& left, Shared right, Operand layout, Sum mode);
  Pause queue_wgmma(Fragment& sum, std::uint32_t depth, bool left_is_shared);

  // group_memory.cpp
  void store_bytes(Global to, std::span<const std::uint8_t> bytes);
  Pause send_stores(const Rows& rows);
  double matrix_wavefronts(Shared where) const;

  Cta& cta_;
  World& world_;
  const SmSpec& spec_;
  std::uint32_t index_;
  trace::ActorId actor_;
  trace::SiteId site_ = trace::kNone;
  Task program_;
  std::coroutine_handle<> resume_point_;
  bool finished_ = false;
  Cycle since_ = 0;
  Wait wait_;
  PhaseBarrier* sleeps_on_ = nullptr;
  Burst burst_;
  std::uint64_t calls_in_burst_ = 0;
  Cycle operands_ready_ = 0;  ///< When the loads that the burst uses will have come.
  bool burst_is_held_ = false;
  Knowledge known_;
  Issued copies_;
  std::deque<Issued> copy_groups_;
  std::uint32_t products_ = 0;
  std::deque<Issued> pending_products_;
  double stores_done_ = 0;
};

/// Thrown through the kernel to end the run, once its finding is raised.
struct Halted {};

}  // namespace attnsim::gpu
