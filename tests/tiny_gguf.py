"""Converts a tiny chat model, SmolLM2-135M-Instruct, to the GGUF file that llama.cpp and Ollama read."""

import json
from pathlib import Path

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_gguf(path):
    """Download the model, and write it to `path` with its matrices in 8 bits."""
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    folder = Path(snapshot_download(NAME, allow_patterns=["*config.json", "tokenizer.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    _add_shape(writer, config)
    _add_tokenizer(writer, folder)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_width = config["hidden_size"] // config["num_attention_heads"]
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    for name, tensor in load_file(folder / "model.safetensors").items():
        weights = tensor.float().numpy()
        if "q_proj" in name or "k_proj" in name:
            # Rotary positions pair neighbouring rows in llama.cpp, and the two halves of a head in transformers.
            halves = weights.reshape(-1, 2, head_width // 2, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        new_name = names.get_name(name, try_suffixes=[".weight"])
        if weights.ndim == 1:
            writer.add_tensor(new_name, weights)
        else:
            writer.add_tensor(new_name, gguf.quantize(weights, eight_bits), raw_dtype=eight_bits)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer, folder):
    import gguf

    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)  # with the chat template
