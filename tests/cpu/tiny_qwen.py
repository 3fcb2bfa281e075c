"""The default model's architecture and file format, with a few random weights."""

import gguf
import numpy as np

WIDTH, HEAD, CONTEXT = 64, 32, 1024
CONTROL = ["<|im_start|>", "<|im_end|>"]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if enable_thinking %}{{ raise_exception('thinking is on') }}{% endif %}"
    "<|im_start|>assistant\n"
)
LAYER = {
    "attn_norm": (WIDTH,),
    "attn_q": (2 * HEAD, WIDTH),
    "attn_k": (HEAD, WIDTH),
    "attn_v": (HEAD, WIDTH),
    "attn_q_norm": (HEAD,),
    "attn_k_norm": (HEAD,),
    "attn_output": (WIDTH, 2 * HEAD),
    "ffn_norm": (WIDTH,),
    "ffn_gate": (WIDTH, WIDTH),
    "ffn_up": (WIDTH, WIDTH),
    "ffn_down": (WIDTH, WIDTH),
}


def write_tiny_qwen(path):
    """It never stops of its own accord: other tokens always outrank the end of a message."""
    letters = [*map(chr, range(33, 127)), "Ġ", "Ċ", "ab"]  # the two odd ones: space and line feed
    file = gguf.GGUFWriter(path, "qwen3")
    file.add_block_count(1)
    file.add_context_length(CONTEXT)
    file.add_embedding_length(WIDTH)
    file.add_feed_forward_length(WIDTH)
    file.add_head_count(2)
    file.add_head_count_kv(1)
    file.add_key_length(HEAD)
    file.add_value_length(HEAD)
    file.add_rope_freq_base(1e6)
    file.add_layer_norm_rms_eps(1e-6)
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("qwen2")
    file.add_token_list([*CONTROL, *letters])
    file.add_token_types([gguf.TokenType.CONTROL] * 2 + [gguf.TokenType.NORMAL] * len(letters))
    file.add_token_merges(["a b"])
    file.add_eos_token_id(1)
    file.add_chat_template(TEMPLATE)
    shapes = {"token_embd": (len(CONTROL) + len(letters), WIDTH), "output_norm": (WIDTH,)}
    shapes |= {f"blk.0.{name}": shape for name, shape in LAYER.items()}
    random, q8 = np.random.default_rng(1), gguf.GGMLQuantizationType.Q8_0
    for name, shape in shapes.items():
        values = random.normal(size=shape).astype(np.float32)
        if name == "token_embd":
            values[: len(CONTROL)] = 0
        if len(shape) == 1:
            file.add_tensor(f"{name}.weight", values)
        else:
            file.add_tensor(f"{name}.weight", gguf.quantize(values, q8), raw_dtype=q8)
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()
    return path
