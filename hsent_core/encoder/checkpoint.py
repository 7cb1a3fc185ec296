"""An encoder's files: any Hugging Face name or folder, as one plain folder of safetensors and JSON."""

import hashlib
import json
import logging
import shutil
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from hsent_core import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from hsent_core.cache import cached
from hsent_core.encoder.hardware import limit_torch_threads
from hsent_core.errors import DataError, first_line

FILES = ("config.json", "model.safetensors", "tokenizer.json")
_MAX_TOKENS = 512
_REVISIONS = {  # Shipped weights were fitted to exactly these.
    DEFAULT_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    """A folder that holds `FILES`."""

    folder: Path

    @classmethod
    def find(cls, name: str) -> "Checkpoint":
        """The folder itself if it has the plain form; else a converted copy, made once in the cache."""
        source = Path(name)
        if all((source / file).is_file() for file in FILES):
            return cls(source)
        stamps = [(str(file.resolve()), file.stat().st_mtime_ns) for file in sorted(source.glob("*"))]
        key = hashlib.sha256(repr((name, stamps)).encode()).hexdigest()[:16]
        return cls(cached("encoders", key, partial(_convert, name)))

    @cached_property
    def digest(self) -> str:
        """Names the contents, so that copies of an encoder share what is cached for it."""
        digest = hashlib.sha256()
        for file in FILES:
            with (self.folder / file).open("rb") as stream:
                hashlib.file_digest(stream, lambda: digest)
        return digest.hexdigest()[:16]

    @cached_property
    def _config(self) -> dict[str, Any]:
        return json.loads((self.folder / "config.json").read_bytes())

    @property
    def dimension(self) -> int:
        return next(
            filter(None, map(self._config.get, ("hidden_size", "dim", "d_model", "n_embd", "emb_dim")))
        )

    @property
    def max_tokens(self) -> int:
        # Rounded down, since RoBERTa and its kin count two positions that they never use.
        limits = [self._config.get(name) or 0 for name in ("max_position_embeddings", "n_positions")]
        return min([_MAX_TOKENS, *(limit for limit in limits if limit > 0)]) // 8 * 8

    def load_model(self) -> Any:
        """The torch model, in evaluation mode."""
        self._check_unchanged()
        return _load_model(str(self.folder), use_safetensors=True, local_files_only=True)

    def copy_to(self, folder: Path) -> None:
        self._check_unchanged()
        folder.mkdir(parents=True)
        for file in FILES:
            shutil.copyfile(self.folder / file, folder / file)

    def _check_unchanged(self) -> None:
        """The weights are read on first use, by when another model may have taken the folder."""
        whole = all((self.folder / file).is_file() for file in FILES)
        if not whole or Checkpoint(self.folder).digest != self.digest:
            raise DataError(f"{self.folder} has changed since it was opened. Load the model again.")


def _convert(name: str, folder: Path) -> None:
    log.info("Fetching the encoder %s (once)", name)
    model = _load_model(name)
    if model.config.is_encoder_decoder or model.main_input_name != "input_ids":
        raise DataError(f'"{name}" is a {model.config.model_type} model. Choose a text encoder like BERT.')
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(
        name, revision=_REVISIONS.get(name, "main"), trust_remote_code=False
    )
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # What transformers makes of missing files.
        raise DataError(f'The encoder "{name}" has no tokenizer. Save one into the same folder.')
    save_weights(model, folder)
    model.config.to_json_file(folder / "config.json")
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))


def save_weights(model: Any, folder: Path) -> None:
    """Not `save_pretrained`, which under torchrun writes nothing in any process but the first."""
    from safetensors.torch import save_model

    save_model(model, str(folder / "model.safetensors"), {"format": "pt"})


def _load_model(name: str, **options: bool) -> Any:
    import torch
    import transformers

    limit_torch_threads()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(
            name, revision=_REVISIONS.get(name, "main"), trust_remote_code=False
        )
        # Always named, since a config may otherwise ask for attention code from the hub.
        attention = "sdpa" if transformers.MODEL_MAPPING[type(config)]._supports_sdpa else "eager"
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)  # An unused pooler may be drawn at random, and would change the digest.
            return transformers.AutoModel.from_pretrained(
                name,
                dtype=torch.float32,
                attn_implementation=attention,
                revision=_REVISIONS.get(name, "main"),
                trust_remote_code=False,
                **options,
            ).eval()
    except Exception as error:  # The hub, JSON, safetensors and torch each have their own kinds.
        raise DataError(
            f'Cannot load the encoder "{name}": {first_line(error)}. Pass a Hugging Face name or a folder.'
        ) from error
