// One Tensix core: L1, circular buffers, up to five processors and the coprocessor.
#pragma once

#include "models/tensix/core/circular_buffer.h"
#include "models/tensix/program/abi.h"

namespace attnsim::tensix {

class Coprocessor;
class Noc;
class Processor;

/// What a core can reach beyond itself.
struct Surroundings {
  std::array<Noc*, 2> nocs{};
  std::vector<std::unique_ptr<ChipMemory>> memories;  ///< By MemoryId. For the checkers; data goes through a NoC.
};

class Core {
 public:
  Core(World& world, Surroundings& surroundings, CoreCoord coord);
  ~Core();

  /// Takes its circular buffers, kernels and arguments from the program. The processors carry on from any earlier one.
  void load(const Program& program);
  /// Starts every kernel afresh, knowing what `host` knows.
  void launch(const Clock& host);
  /// Whether every processor has returned and the engines are idle.
  bool exited() const;

  World& world() const { return world_; }
  Surroundings& surroundings() const { return surroundings_; }
  CoreCoord coord() const { return coord_; }
  std::uint32_t index() const { return l1_.id(); }
  ChipMemory& l1() const { return l1_; }
  /// Null for an index that is not configured here.
  CircularBuffer* buffer(std::uint32_t index) const {
    return index < buffers_.size() ? buffers_[index].get() : nullptr;
  }
  const std::vector<std::unique_ptr<Processor>>& processors() const { return processors_; }
  /// Null without a compute kernel.
  Coprocessor* coprocessor() const { return coprocessor_.get(); }

  Sleepers exit_sleepers;

 private:
  struct Launch {
    Processor* processor;
    const Image* image;
    std::uint32_t arguments;
    std::uint32_t common_arguments;
  };

  Processor& processor_for(Unit unit);
  std::uint32_t place_arguments(const std::vector<std::uint32_t>& words, std::string name);
  void fill_firmware(Processor& processor, std::uint32_t arguments, std::uint32_t common_arguments) const;

  World& world_;
  Surroundings& surroundings_;
  CoreCoord coord_;
  ChipMemory& l1_;
  std::unique_ptr<Coprocessor> coprocessor_;
  std::vector<std::unique_ptr<Processor>> processors_;
  std::uint32_t next_arguments_ = 0;
  std::array<std::unique_ptr<CircularBuffer>, ATTNSIM_MAX_CBS> buffers_;
  std::vector<Launch> launches_;
};

}  // namespace attnsim::tensix
