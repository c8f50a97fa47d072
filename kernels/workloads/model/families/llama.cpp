// Llama and Mistral, and the types that differ from them only by fields that all families share.
#include "kernels/workloads/model/family.h"

namespace attnsim {

std::vector<ModelFamily> llama_families() {
  constexpr std::string_view kDefaults = R"({"rms_norm_eps": 1e-6})";
  return {{"llama", nullptr, kDefaults,
           R"({"hidden_size": 4096, "intermediate_size": 11008, "num_hidden_layers": 32, "num_attention_heads": 32,
               "vocab_size": 32000})"},
          {"mistral", nullptr, kDefaults,
           R"({"hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32, "num_attention_heads": 32,
               "num_key_value_heads": 8, "sliding_window": 4096, "vocab_size": 32000})"},
          {"ministral ministral3 granite yi", nullptr, kDefaults}};
}

}  // namespace attnsim
