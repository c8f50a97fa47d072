// One Tensix core: up to five processors and the coprocessor, which work on the core's L1 and circular buffers.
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
  std::vector<ChipMemory*> memories;  ///< By MemoryId. For the checkers; data goes through a NoC.
};

/// A core's circular buffers by index; null where none is configured.
using CircularBuffers = std::array<CircularBuffer*, ATTNSIM_MAX_CBS>;

class Core {
 public:
  Core(World& world, Surroundings& surroundings, CoreCoord coord);
  ~Core();

  /// Takes its kernels and arguments from the program. The processors carry on from any earlier one.
  void load(const Program& program, const CircularBuffers& buffers);
  /// Starts every kernel afresh, ordered after all that the clock `host` covers.
  void launch(const Clock& host);
  /// Whether every processor has returned and the engines are idle.
  bool exited() const;

  World& world() const { return world_; }
  Surroundings& surroundings() const { return surroundings_; }
  CoreCoord coord() const { return coord_; }
  std::uint32_t index() const { return l1_.id(); }
  ChipMemory& l1() const { return l1_; }
  /// Null for an index that is not configured here.
  CircularBuffer* buffer(std::uint32_t index) const { return index < buffers_.size() ? buffers_[index] : nullptr; }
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
  CircularBuffers buffers_{};
  std::vector<Launch> launches_;
};

}  // namespace attnsim::tensix
