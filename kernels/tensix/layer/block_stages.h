// Lowers one block's list of operations to stages, and reads its values back after the run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/tensix/layer/attention_stages.h"
#include "kernels/tensix/layer/product_stages.h"
#include "kernels/workloads/layer/blocks.h"

namespace attnsim {

class BlockStages {
 public:
  /// Adds the stages. All three arguments must outlive this.
  BlockStages(const Block& block, StageList& stages, ProductStages& products);

  Array output(const OutputAudit& audit) const;
  Check check(const OutputAudit& audit) const;

 private:
  void lower(const std::string& name, const ops::Norm& norm);
  void lower(const std::string& name, const ops::Product& product);
  void lower(const std::string& name, const ops::HeadProduct& product);
  void lower(const std::string& name, const ops::Rope& rope);
  void lower(const std::string& name, const ops::Join& join);
  void lower(const std::string& name, const ops::Append& append);
  void lower(const std::string& name, const ops::Attend& attend);
  void lower(const std::string& name, const ops::Gate& gate);
  void lower(const std::string& name, const ops::Add& sum);
  void lower(const std::string& name, const ops::Route& route);
  void lower(const std::string& name, const ops::GroupedProduct& product);
  void lower(const std::string& name, const ops::SumChoices& sum);

  void place_input(const ops::Input& input);
  const TiledActivation& place(ops::ActivationId id, const std::shared_ptr<const RowOrder>& order = nullptr);
  template <typename Part>
  std::vector<TiledActivation> place_parts(const std::vector<Part>& parts,
                                           const std::shared_ptr<const RowOrder>& order);
  /// An activation with its rows in that order, by default their own. If they lie otherwise, a stage moves them.
  TiledActivation in_order(ops::ActivationId id, const std::shared_ptr<const RowOrder>& order = nullptr);

  const Block& block_;
  StageList& stages_;
  ProductStages& products_;
  std::map<ops::ActivationId, TiledActivation> activations_;
  std::map<const ops::Routing*, ExpertRows> expert_rows_;
  /// Append waits for Attend, since flash_decode's plan places the cache and must know all that L1 keeps by then.
  std::optional<std::pair<std::string, ops::Append>> append_;
  std::optional<AttentionStages> attention_;
};

}  // namespace attnsim
