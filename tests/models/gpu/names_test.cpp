#include "models/gpu/names.h"

#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "models/gpu/program.h"

namespace attnsim::gpu {
namespace {

Program program_of_launches(std::uint32_t count) {
  Program program;
  program.launches.resize(count);
  for (std::uint32_t launch = 0; launch < count; ++launch) program.launches[launch].groups = {std::to_string(launch)};
  return program;
}

TEST(GpuNames, AnIdLeadsBackToItsLaunchAndSm) {
  for (const auto& [launches, sm] : {std::pair{63U, 1023U}, {64U, 0U}, {252U, 255U}}) {
    const Program program = program_of_launches(launches);
    const Names names(program);
    for (std::uint32_t launch = 0; launch < launches; ++launch) {
      const auto& [kind, core, role] = names.actor(Names::group_id({launch, sm, 0}, 0));
      EXPECT_EQ(core, Names::core_name(sm));
      EXPECT_EQ(role, std::to_string(launch));
    }
    EXPECT_EQ(names.actor(Names::tensor_core_id(sm)).kind, trace::ActorKind::kEngine);
  }
}

}  // namespace
}  // namespace attnsim::gpu
