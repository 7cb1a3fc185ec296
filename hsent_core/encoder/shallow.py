"""An encoder's first layers as an encoder of their own, for tasks that do not repay the cost of the rest."""

import hashlib
import json
import logging
import re
import shutil
from pathlib import Path

from hsent_core.cache import cached
from hsent_core.encoder.checkpoint import Checkpoint
from hsent_core.errors import DataError

log = logging.getLogger(__name__)


def first_layers(encoder: str, layers: int) -> Path:
    """A folder for `Encoder` that holds a BERT cut off after `layers`. It is made once, in the cache."""

    def build(folder: Path) -> None:
        from safetensors.numpy import load_file, save_file

        source = Checkpoint.find(encoder).folder
        config = json.loads((source / "config.json").read_bytes())
        if config.get("num_hidden_layers", 0) < layers:
            raise DataError(f'The encoder "{encoder}" has fewer than {layers} layers. Choose another.')
        log.info("Taking the first %d layers of %s (once)", layers, encoder)
        weights = {
            name: array
            for name, array in load_file(source / "model.safetensors").items()
            if not (layer := re.search(r"\blayer\.(\d+)", name)) or int(layer[1]) < layers
        }
        save_file(weights, folder / "model.safetensors", {"format": "pt"})
        (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": layers}))
        shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")

    name = Checkpoint.find(encoder).digest if Path(encoder).is_dir() else encoder
    return cached("shallow", f"{hashlib.sha256(name.encode()).hexdigest()[:16]}-{layers}", build)
