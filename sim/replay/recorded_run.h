// A run as its trace tells it, for when today's model cannot make the same run again.
#pragma once

#include "sim/result/result.h"
#include "traces/file/trace_reader.h"

namespace attnsim {

class RecordedRun {
 public:
  explicit RecordedRun(const trace::TraceReader& trace);

  bool failed() const { return status_ != name_of(Status::kOk) && status_ != name_of(Status::kStopped); }
  Json to_json() const;
  std::string text() const;

 private:
  const trace::TraceReader& trace_;
  std::string status_;
  Cycle cycles_;
  std::vector<trace::Finding> findings_;
  trace::HangReport hang_;
};

}  // namespace attnsim
