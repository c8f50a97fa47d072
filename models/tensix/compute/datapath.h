// The values in the coprocessor: what each operation does to the Src banks, to Dst and to L1.
//
// Operations come in the order in which they start, and are carried out in batches. Whatever else touches their bytes
// in L1 ends the batch first, so every value is as if each had been carried out at its own cycle. That way one core's
// tiles stay in the host's cache for many operations, where the cores in turn would push each other's out.
#pragma once

#include <variant>
#include <vector>

#include "models/tensix/compute/registers.h"
#include "models/tensix/memory/chip_memory.h"

namespace attnsim::tensix {

class Datapath final : public Backlog {
 public:
  Datapath(World& world, Memory& l1) : world_(world), l1_(l1) {}

  void reset(std::uint32_t dst_sections, bool fp32_dst);

  // Each `add` queues one operation. `origin` is the TRISC that issued it.
  void add(const Unpack& step, Origin origin);
  void add(const MatrixOp& step, Origin origin);
  void add(const VectorStep& step, Origin origin);
  void add(const Pack& step, Origin origin);
  void add(DstStep step, Origin origin);
  void catch_up() override;

 private:
  /// One operand of an Unpack.
  struct Load {
    StoredTile tile;
    bool to_src_b;
    bool transposes;
    Broadcast broadcast;
    bool swaps_faces = false;
  };
  struct ClaimedLoad {
    Load load;
    Origin origin;
  };
  /// A load of a tile that L1 holds as a reference to a Content. The reference is kept here, so the page needs no claim
  /// and may be filled again.
  struct KeptLoad {
    Slice source;
    Load load;
  };
  /// An operation with its origin and time, which a finding names if it turns out to spoil an output.
  template <typename Step>
  struct Dated {
    Step step;
    Origin origin;
    Moment moment;
  };
  using Entry = std::variant<ClaimedLoad, KeptLoad, Dated<MatrixOp>, Dated<VectorStep>, Dated<Pack>, DstStep>;
  /// The most entries in a batch. A larger batch is no faster.
  static constexpr std::size_t kBatchEntries = 768;

  void make_room();
  void add(const Load& load, Origin origin);
  void claim(const StoredTile& stored);

  void carry_out(const ClaimedLoad& claimed);
  void carry_out(const KeptLoad& kept);
  void carry_out(const Dated<MatrixOp>& dated);
  void carry_out(const Dated<VectorStep>& dated);
  void carry_out(const Dated<Pack>& dated);
  void carry_out(DstStep step);
  void fill_bank(const Load& load, Tile& tile);
  /// Rounds a result to Dst's format, notes a NaN or a new infinity, and returns whether its values are finite.
  template <typename Step, typename Test>
  bool finish_result(Tile& result, std::uint32_t rows, std::string_view operation, const Dated<Step>& dated,
                     Test had_finite_operands);
  void note_undefined(const StoredTile& stored, Origin origin, bool accumulates);

  World& world_;
  Memory& l1_;
  std::vector<Entry> backlog_;
  bool fp32_dst_ = false;
  Handover<SrcBank> src_a_;
  Handover<SrcBank> src_b_;
  Handover<DstSection> dst_;
  std::vector<trace::SiteId> undefined_sites_;  ///< The sites already noted for reading undefined bytes.
};

}  // namespace attnsim::tensix
