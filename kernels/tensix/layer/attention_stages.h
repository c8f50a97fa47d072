// Append and Attend on Tensix: flash_decode, and the stages that bring it its operands and take its result away.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/tensix/flash_decode/flash_decode.h"
#include "kernels/tensix/layer/row_moves.h"

namespace attnsim {

class AttentionStages {
 public:
  /// Places the cache. Until `add_attention`, nothing else may be placed in L1.
  AttentionStages(StageList& stages, const Workload& work);

  void add_append(const std::string& name, const TiledActivation& keys, const std::optional<TiledActivation>& values);
  /// An activation has tokens as rows, and flash_decode heads. So a stage before it and one after it move rows.
  TiledActivation add_attention(const std::string& name, const TiledActivation& queries, const ops::Activation& result);

  /// What the cache holds at the new tokens' positions. `half` is "keys" or "values".
  Array read_appended(const OutputAudit& audit, std::string_view half) const;
  Precision precision() const { return flash_.precision(); }

 private:
  /// A new token.
  struct Token {
    std::uint32_t sequence;
    std::uint32_t query;
    std::uint32_t position;
  };

  /// For each head of each token: from its place in `activation` to its place in flash_decode's buffer.
  std::vector<RowMove> head_moves(const TiledActivation& activation) const;
  /// The first of the cache's tiles that hold a token's row of a head.
  std::uint32_t cache_tile(const Token& token, std::uint32_t head, std::uint32_t head_tiles) const;

  StageList& stages_;
  const Workload& work_;
  FlashDecode flash_;
  std::vector<Token> tokens_;
};

}  // namespace attnsim
