#include "sim/outcome.h"

#include "models/common/error.h"
#include "models/common/heartbeat.h"
#include "traces/noc_import.h"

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

}  // namespace attnsim
