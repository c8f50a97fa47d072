#include "sim/result/report/report_file.h"

#include <nlohmann/json.hpp>

#include "base/files/output_file.h"
#include "sim/cli/output_kind.h"
#include "viz/report/page.h"

namespace attnsim {

ReportFile::ReportFile(std::string path) : path_(std::move(path)) { check_may_replace(path_, OutputKind::kReport); }

void ReportFile::write(std::string_view kind, const nlohmann::ordered_json& data) const {
  OutputFile file(path_);
  viz::write_page(file.stream(), kind, data.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace));
  file.commit();
}

}  // namespace attnsim
