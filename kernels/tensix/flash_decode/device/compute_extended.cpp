// As compute.cpp, with soft-capping and sinks.
#define FLASH_EXTENDED
#include "attnsim/common/flash_softmax.h"

void kernel_main() {
  const flash::Shape shape = flash::load_shape();
  flash::Softmax<flash::Style::kTileByTile> softmax(shape);
  flash::for_each_job([&](const flash::Job& job, bool first) {
    softmax.attend(job, first);
    for (uint32_t child = 0; child < job.children; ++child) softmax.merge(flash::kIncoming);
    if (job.to == flash::kNoCore) {
      softmax.finish();
    } else {
      softmax.save(flash::kOutgoing);
    }
  });
  softmax.release_inputs();
}
