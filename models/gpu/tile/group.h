// A warp group as the model runs it. It charges each call of the device API its instructions, and hands the rest to the
// SM's units. The files group_*.cpp serve one kind of call each.
#pragma once

#include "models/gpu/sm/banks.h"
#include "models/gpu/tile/cta.h"

namespace attnsim::gpu {

class Group final : public WarpGroup, public Wakeable, public Waiter {
 public:
  /// What a group is blocked on.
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
  void wake(const Knowledge* released) override;

  /// This group, and the line of its last call.
  Origin origin() const { return origin_; }
  const Knowledge& known() const { return known_; }
  bool finished() const { return finished_; }
  /// Null unless the group is blocked.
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
  void round_to(Fragment& to, const Fragment& from, Element element, Here here) override;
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

  // group.cpp
  Task program();
  void at(Here here) { origin_.site = world_.names.site_of(here); }
  /// Lets the time pass that the instructions issued so far take.
  Pause settle(Here here);
  void start_burst();
  Pause sleep(const Wait& wait);
  /// `what` names the cause of the wait in traces.
  Pause until(double time, Activity activity, std::string_view what);
  /// Waits until at most `pending` groups of `work` are unfinished.
  Task drain(CommitGroups& work, std::uint32_t pending, Activity activity, std::string_view what, Here here);
  void finish();
  /// For a fault after which the hardware, or the model, cannot go on.
  [[noreturn]] void halt(FindingKind kind, const std::string& message);
  void require(bool holds, const char* rule);
  /// The milestone of the accesses in program order since the group last signalled.
  Milestone this_step() const { return {Strand::of_program(index_), known_.of(Strand::of_program(index_))}; }
  /// Follows each signal, so that whoever receives it is not ordered after the group's later accesses.
  void begin_step() { known_.learn(Milestone{this_step().strand, this_step().count + 1}); }

  // group_arithmetic.cpp
  /// Waits for the fragment's loads, and checks that no unfinished wgmma owns it.
  void use(const Fragment& tile, bool overwrites = false);
  void track_nan(Fragment& result, std::initializer_list<const Fragment*> inputs,
                 const NanTracker::Explain& explain = {}) {
    cta_.nans.track(result, inputs, origin_, explain);
  }

  // group_copies.cpp
  /// Checks the target, and describes the copy to the copy unit.
  Copy begin_copy(Shared to, const Rows& from, Rest rest, Touch how, Milestone landed);

  // group_barriers.cpp
  /// With `named`, the barrier must be of that kind.
  PhaseBarrier& barrier_of(Barrier barrier, std::optional<bool> named);
  /// The same, and notes this group as one that arrives there, for explaining a hang.
  PhaseBarrier& arrival_at(Barrier barrier, std::optional<bool> named);
  void issue_to_barrier(const Instructions& instructions);
  Pause sleep_on(PhaseBarrier& barrier, Barrier handle, Activity activity);
  Pause meet(PhaseBarrier& barrier, Barrier handle);

  // group_products.cpp
  Element element_of(Shared where) const { return cta_.grid.launch.arrays[where.array].element; }
  /// Checks the shapes, counts the flops, and returns the product's depth.
  std::uint32_t begin_product(const Fragment& sum, Shared right, Operand layout);
  void multiply(Fragment& sum, const Fragment& left, Shared right, Operand layout, Sum mode);
  Pause queue_wgmma(Fragment& sum, std::uint32_t depth, Element element, bool left_is_shared);

  // group_memory.cpp
  /// These two check an access for its bounds and for races. The second returns the rows as checked_rows does.
  void touch(Shared where, Touch how, Milestone over);
  Rows touch(Rows rows, Bytes alignment, GlobalUse use);
  Rows checked(Rows rows, Bytes alignment);
  double transfer(Path path, const Rows& rows);
  void store_bytes(Global to, std::span<const std::uint8_t> bytes);
  Pause send_stores(const Rows& rows);
  /// The passes through shared memory that one ldmatrix or stmatrix takes in that array.
  double matrix_wavefronts(Shared where) const;

  Cta& cta_;
  World& world_;
  const SmSpec& spec_;
  std::uint32_t index_;
  Origin origin_;
  Task program_;
  std::coroutine_handle<> resume_point_;
  bool finished_ = false;
  Cycle since_ = 0;  ///< When the present activity began.
  Wait wait_;
  PhaseBarrier* sleeps_on_ = nullptr;
  Burst burst_;
  std::uint64_t calls_in_burst_ = 0;
  Cycle operands_ready_ = 0;    ///< When the loads that the burst uses will have come.
  bool burst_is_held_ = false;  ///< The burst starts at `operands_ready_`.
  Knowledge known_;
  CommitGroups copies_;
  CommitGroups products_;
  double stores_done_ = 0;
};

/// Thrown through the kernel to end the run, once its finding is raised.
struct Halted {};

}  // namespace attnsim::gpu
