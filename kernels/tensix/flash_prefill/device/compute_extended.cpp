// As compute.cpp, with soft-capping and sinks.
#define FLASH_EXTENDED
#include "attnsim/common/flash_softmax.h"

void kernel_main() {
  const flash::Shape shape = flash::load_shape();
  flash::Softmax<flash::Style::kBlocked> softmax(shape);
  flash::for_each_job([&](const flash::Job& job, bool first) {
    softmax.attend(job, first);
    softmax.finish();
  });
  softmax.release_inputs();
}
