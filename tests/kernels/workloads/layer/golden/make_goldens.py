"""Makes golden layers with Hugging Face's transformers: python3 make_goldens.py FOLDER [CASE ...] [--sizes SEED].

The cases are in cases.yaml. README.md describes the files that each becomes.
"""
import argparse
import contextlib
import copy
import fnmatch
import importlib
import json
import random
import zlib
from pathlib import Path
from typing import Any
from unittest import mock

# Imported by name, so that the type checker needs none of them.
numpy, torch, transformers, yaml = map(importlib.import_module, ["numpy", "torch", "transformers", "yaml"])

Fields = dict[str, Any]
Tensor = Any


def with_awkward_sizes(case: Fields, draw: random.Random) -> Fields:
    """The case with other sizes, most of which fill no tile."""
    config = dict(case["config"])
    kv_heads, group = draw.choice([(1, 1), (3, 1), (2, 3), (1, 7), (2, 4), (1, 20), (5, 2)])
    config.update(hidden_size=draw.choice([72, 96, 200, 264]), intermediate_size=draw.choice([40, 88, 160, 300]))
    if config["model_type"] in ("llama", "deepseek_v2", "gemma2", "gemma3_text"):  # These need a multiple of the heads.
        config["hidden_size"] = kv_heads * group * draw.choice([8, 24])
    if case.get("keeps_head_dim") and config["head_dim"] == "absent":
        config["hidden_size"] = kv_heads * group * case["config"]["hidden_size"] // config["num_attention_heads"]
    config.update(num_attention_heads=kv_heads * group, num_key_value_heads=kv_heads)
    if "kv_lora_rank" in config:
        config.update(num_key_value_heads=kv_heads * group, kv_lora_rank=draw.choice([24, 48, 96, 128, 512]),
                      qk_rope_head_dim=draw.choice([8, 16, 32, 64]), qk_nope_head_dim=draw.choice([16, 24, 128]),
                      v_head_dim=draw.choice([16, 40, 128]))
    elif config.get("head_dim") and not case.get("keeps_head_dim"):
        config["head_dim"] = draw.choice([16, 24, 48, 64, 80, 96, 128, 256])
    if "moe_intermediate_size" in config:
        config["moe_intermediate_size"] = draw.choice([24, 48, 72])
    counts = config.keys() & {"num_experts", "num_local_experts", "n_routed_experts"}
    if counts and config.get("n_group", 1) == 1:
        experts, per_token = draw.choice([(3, 1), (3, 2), (4, 4), (12, 6), (40, 1), (40, 8), (70, 3)])
        config.update(dict.fromkeys(counts, experts))
        config.update(dict.fromkeys(config.keys() & {"num_experts_per_tok", "top_k_experts"}, per_token))
    batch = draw.choice([1, 2, 5, 33])
    tokens = draw.choice([1, 2, 17] if batch > 5 else [1, 2, 17, 32, 33, 65, 150])
    return case | {"config": config, "batch": batch, "tokens": tokens, "q_len": min(tokens, draw.choice([1, 1, 2, 5])),
                   "dtype": draw.choice(["bfloat16", "float16", "float32"])}


def config_fields(case: Fields) -> Fields:
    fields: Fields = {name: value for name, value in case["config"].items() if value != "absent"}
    return {**case["wrapper"], "text_config": fields} if "wrapper" in case else fields


def randomise(layer: Any, hidden_size: int) -> None:
    """Gives products results of RMS 1, and scores a little more, so that attention picks among its keys."""
    for name, tensor in layer.state_dict().items():
        noise = torch.randn_like(tensor)
        if "bias" in name:
            tensor.copy_(noise * (0.12 if "e_score" in name else 0.3))
        elif "sinks" in name:
            tensor.copy_(noise + 3)
        elif tensor.dim() == 1:  # Gains start at 1, or at 0 where the model adds 1.
            tensor.add_(noise / 4)
        elif tensor.dim() == 2:
            tensor.copy_(noise * (1.3 if "q_" in name or "k_proj" in name else 1) / tensor.shape[1] ** 0.5)
        else:  # Families stack their experts' matrices either way round.
            tensor.copy_(noise / (hidden_size if "gate_up" in name else tensor[0].numel() / hidden_size) ** 0.5)


class LayerProbe:
    """Runs the whole text model, which makes the masks and RoPE's tables, with one layer's input replaced."""

    def __init__(self, text_model: Any, index: int, q_len: int) -> None:
        self.text_model, self.layer, self.q_len = text_model, text_model.layers[index], q_len
        self.hidden_size = text_model.config.hidden_size

    def run(self, tokens: Tensor) -> Fields:
        """For the step's tokens: `output`, `after_attention`, and the `experts` that they pick, if any."""
        seen: Fields = {}
        plain_topk = torch.topk

        def keep(name: str, value: Tensor) -> None:
            seen[name] = value.reshape(*tokens.shape[:2], -1)[:, -self.q_len:].clone()

        def topk(*arguments: Any, **options: Any) -> Any:
            best = plain_topk(*arguments, **options)
            if "after_attention" in seen and "output" not in seen:
                keep("experts", best.indices.sort().values)
            return best

        def replace_input(_: Any, given: tuple[Any, ...]) -> tuple[Any, ...]:
            # The layer's own embedding, if it has one, follows a token's hidden values, and is the second argument.
            parts = tokens.clone().split([self.hidden_size, tokens.shape[2] - self.hidden_size], -1)
            return (*parts, *given[2:]) if parts[1].numel() else (parts[0], *given[1:])

        mlp_norm = getattr(self.layer, "pre_feedforward_layernorm", self.layer.post_attention_layernorm)
        with contextlib.ExitStack() as hooks, mock.patch.object(torch, "topk", topk):
            hooks.enter_context(self.layer.register_forward_pre_hook(replace_input))
            hooks.enter_context(mlp_norm.register_forward_pre_hook(lambda _, given: keep("after_attention", given[0])))
            hooks.enter_context(self.layer.register_forward_hook(lambda _, given, result: keep("output", result)))
            self.text_model(input_ids=torch.ones(tokens.shape[:2], dtype=torch.long), use_cache=False)
        return seen

    def balance(self, tokens: Tensor) -> None:
        """Scales what attention adds to an RMS of 1, so that the input does not hide it."""
        added = self.run(tokens)["after_attention"] - tokens[:, -self.q_len:, :self.hidden_size]
        self.layer.self_attn.o_proj.weight.div_(added.square().mean().sqrt())

    def avoid_ties(self, tokens: Tensor) -> None:
        """Draws again each token whose experts change with 1% of noise on the input."""
        while (experts := self.run(tokens).get("experts")) is not None:
            noisy = torch.stack([self.run(tokens + torch.randn_like(tokens) / 100)["experts"] for _ in range(3)])
            is_near_tie = (noisy != experts).any(0).any(-1)
            if not is_near_tie.any():
                return
            is_first = is_near_tie & (is_near_tie.cumsum(1) == 1)  # A new token changes those after it.
            step = tokens[:, -self.q_len:]
            step[is_first] = torch.randn_like(step[is_first]).bfloat16().float()


def make_golden(case: Fields, folder: Path) -> None:
    fields = copy.deepcopy(config_fields(case))
    config = transformers.AutoConfig.for_model(fields.pop("model_type"), **fields)
    maker = transformers.AutoModelForImageTextToText if "wrapper" in case else transformers.AutoModelForCausalLM
    model = maker.from_config(config, attn_implementation="eager", experts_implementation="eager").eval()
    text_model = next(part for part in model.modules() if hasattr(part, "embed_tokens") and hasattr(part, "layers"))
    facts = {"layer_index": case.get("layer_index", 0), "q_len": case.get("q_len", 1)}
    probe = LayerProbe(text_model, facts["layer_index"], facts["q_len"])
    hidden_size = case["config"]["hidden_size"]
    width = hidden_size + getattr(probe.layer, "hidden_size_per_layer_input", 0)
    tokens = torch.randn(case.get("batch", 2), case.get("tokens", 40), width).bfloat16().float()
    randomise(probe.layer, hidden_size)
    probe.balance(tokens)
    dtype = getattr(torch, case.get("dtype", "bfloat16"))
    for tensor in probe.layer.state_dict().values():
        tensor.copy_(tensor.to(dtype))
    probe.avoid_ties(tokens)

    folder.mkdir(parents=True, exist_ok=True)
    results = probe.run(tokens)
    numpy.save(folder / "input.npy", tokens.numpy())
    for name in ("output", "after_attention"):
        numpy.save(folder / f"{name}.npy", results[name].flatten(0, 1).numpy())
    parameters = {*text_model.parameters(), model.get_output_embeddings().weight}
    facts["parameters"] = sum(parameter.numel() for parameter in parameters)
    (folder / "facts.json").write_text(json.dumps(facts) + "\n")
    (folder / "short_config.json").write_text(json.dumps(config_fields(case)) + "\n")
    model.to(dtype).save_pretrained(folder, **case.get("saving", {}))
    (folder / "generation_config.json").unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*", default=["*"], help="names or shell patterns; all by default")
    parser.add_argument("--sizes", type=int, metavar="SEED", help="draw awkward sizes in place of each case's own")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for name, case in yaml.safe_load(Path(__file__).with_name("cases.yaml").read_text())["cases"].items():
        if not any(fnmatch.fnmatch(name, pattern) for pattern in options.cases):
            continue
        seed = zlib.crc32(f"{name} {options.sizes}".encode())
        torch.manual_seed(seed)
        sized = case if options.sizes is None else with_awkward_sizes(case, random.Random(seed))
        make_golden(sized, options.folder / name)


if __name__ == "__main__":
    main()
