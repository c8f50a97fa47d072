// The stages that work on activations value by value, or row by row. Each writes a result that is already placed.
#pragma once

#include <string>
#include <vector>

#include "kernels/tensix/layer/stage_list.h"

namespace attnsim {

void add_norm(StageList& stages, const std::string& name, const ops::Norm& norm, const TiledActivation& input,
              const TiledActivation& result);
void add_rope(StageList& stages, const std::string& name, const ops::Rope& rope,
              const std::vector<TiledActivation>& inputs, const std::vector<TiledActivation>& results);

/// Three activations whose rows are in the same order.
struct ElementwiseOperands {
  TiledActivation first;
  TiledActivation second;
  TiledActivation result;
};

void add_sum(StageList& stages, const std::string& name, const ops::Add& sum, const ElementwiseOperands& operands);
void add_gate(StageList& stages, const std::string& name, const ops::Gate& gate, const ElementwiseOperands& operands);

/// `result` has a head for each of a token's choices, and the choice's weight fills that head's tile.
void add_route(StageList& stages, const std::string& name, const ops::Route& route, const TiledActivation& logits,
               const TiledActivation& result);
/// The order in which `add_weighted_sum` takes its input: every token's first choice, then every token's second...
std::shared_ptr<const RowOrder> order_by_choice(std::uint32_t tokens, std::uint32_t per_token);
void add_weighted_sum(StageList& stages, const std::string& name, const TiledActivation& input,
                      const TiledActivation& weights, const TiledActivation& result);

}  // namespace attnsim
