#include "sim/jobs/outcome.h"

#include "base/error.h"
#include "base/process/interrupts.h"
#include "traces/import/noc_import.h"

namespace attnsim {

JobOutcome guarded(const std::function<std::string()>& action) {
  try {
    return {kExitOk, action()};
  } catch (const Interrupted&) {
    throw;
  } catch (const InputError& error) {
    return {kExitBadInput, error.what()};
  } catch (const NotModelled& error) {
    return {kExitNotModelled, error.what()};
  } catch (const trace::UnknownNocEvent& error) {
    return {kExitNotModelled, error.what()};
  } catch (const std::bad_alloc&) {
    return {kExitInternal, "out of memory; try --timing-only, or a smaller shape"};
  } catch (const std::exception& error) {
    return {kExitInternal, error.what()};
  }
}

JobOutcome attempted(const std::function<void()>& action) {
  return guarded([&] {
    action();
    return std::string();
  });
}

}  // namespace attnsim
