"""The embedding program. It reads a JSON list of texts, and prints one JSON vector a line."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

MODEL_FILES = ("onnx/model.onnx", "model.onnx")
MOST_TOKENS = 256


def vectors(texts: Sequence[str], model: str) -> Iterator[list[float]]:
    """Yield each text's mean token vector, scaled to length 1 as sentence-transformers does."""
    tokenizer = Tokenizer.from_file(_file(model, "tokenizer.json")).compile()
    session = onnxruntime.InferenceSession(_file(model, *MODEL_FILES))
    wanted = [each.name for each in session.get_inputs()]
    for text in texts:
        ids = list(tokenizer.encode(text, padding=None, truncation=None).ids)
        tokens = np.array([ids if len(ids) <= MOST_TOKENS else ids[: MOST_TOKENS - 1] + ids[-1:]])
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        mean = session.run(None, {name: inputs[name] for name in wanted})[0][0].mean(axis=0)
        yield (mean / np.linalg.norm(mean)).tolist()


def _file(model: str, *names: str) -> str:
    """Return the path of one of the model's files, downloading it if the model is not a folder."""
    if Path(model).is_absolute():
        for name in names:
            if Path(model, name).is_file():
                return str(Path(model, name))
        raise FileNotFoundError(f"the folder has no {names[-1]}")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(model, names[0])
    return cached if isinstance(cached, str) else hf_hub_download(model, names[0])


if __name__ == "__main__":
    try:
        for vector in vectors(json.load(sys.stdin), sys.argv[1]):
            print(json.dumps(vector), flush=True)
    except Exception as error:
        sys.exit(" ".join(str(error).split())[:200] or type(error).__name__)
