// The result as JSON. Scripts rely on these fields: add, but never rename or remove.
#include "sim/result/json_helpers.h"
#include "sim/result/model_result.h"
#include "sim/result/stages.h"

namespace attnsim {
namespace {

constexpr int kResultFormatVersion = 1;

Json finding_json(const trace::Finding& finding) {
  Json related = Json::array();
  for (const trace::RelatedSite& other : finding.related) {
    if (!other.site.source.empty()) related.push_back(other.site.source);
  }
  return {{"kind", name_of(finding.kind)},
          {"severity", finding.severity == trace::Severity::kError ? "error" : "note"},
          {"cycle", finding.cycle},
          {"core", finding.actor.core},
          {"processor", finding.actor.name},
          {"source", finding.site.source},
          {"related", related},
          {"message", finding.message},
          {"text", finding.site.text},
          {"cure", finding.cure},
          {"cores", finding.cores},
          {"count", finding.count}};
}

Json blocked_json(const trace::BlockedActor& blocked) {
  return {{"core", blocked.actor.core},    {"processor", blocked.actor.name},
          {"source", blocked.site.source}, {"waits_for", blocked.waits_for},
          {"root", blocked.root},          {"since", blocked.since}};
}

Json root_json(const trace::HangRoot& root) {
  return {{"cause", name_of(root.cause)},
          {"cores", root.cores},
          {"message", root.message},
          {"cure", root.cure},
          {"last_operations", root.last_operations}};
}

Json zone_json(const Zone& zone) {
  return {{"name", zone.name},
          {"core", zone.actor.core},
          {"processor", zone.actor.name},
          {"start", zone.start},
          {"end", zone.end}};
}

Json accuracy_json(const MeasuredTable& table) {
  return {{"table", table.name},
          {"mean_error_pct", table.mean_error_pct},
          {"chips", table.chips},
          {"rows", table.rows},
          {"all_fitted", table.all_fitted}};
}

}  // namespace

Json zones_json(const std::vector<Zone>& zones) { return array_of(zones, zone_json); }

void add_faults(Json& json, const std::vector<trace::Finding>& findings, const trace::HangReport& hang) {
  json["findings"] = array_of(findings, finding_json);
  json["blocked"] = hang.is_hang() ? array_of(hang.blocked, blocked_json) : Json::array();
  json["hang"] = hang.is_hang() ? array_of(hang.roots, root_json) : Json::array();
}

Json to_json(const Result& result) {
  Json json = {{"format", kResultFormatVersion},
               {"status", name_of(result.status)},
               {"kernel", result.kernel},
               {"chip", result.chip},
               {"cycles", result.cycles},
               {"time_us", result.time_us()},
               {"check", nullptr}};
  if (result.check) {
    json["check"] = {{"passed", result.check->passed},
                     {"rel_error", result.check->rel_error},
                     {"tolerance", result.check->tolerance},
                     {"rounding", result.check->rounding ? Json(*result.check->rounding) : Json()},
                     {"detail", result.check->detail}};
  }
  json["bound"] = result.bound.name;
  json["bound_reason"] = result.bound.reason;
  json["accuracy"] = result.accuracy.table ? accuracy_json(*result.accuracy.table) : Json();
  json["traffic"] = {{"dram_read_bytes", result.traffic.dram_read_bytes},
                     {"dram_write_bytes", result.traffic.dram_write_bytes},
                     {"noc_transactions", result.traffic.transactions},
                     {"dram_utilisation", result.dram_utilisation()}};
  add_stages(json, result);
  add_model(json, result);
  json["flops"] = result.flops > 0 ? Json(result.flops) : Json();
  result.profile->add_json(result, json);
  json["zones"] = zones_json(result.zones);
  add_faults(json, result.findings, result.hang);
  return json;
}

std::string json_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace attnsim
