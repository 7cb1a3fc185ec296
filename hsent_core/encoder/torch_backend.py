"""The encoder as a torch module: for training, for CUDA, and for bfloat16."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from hsent_core.encoder.checkpoint import Checkpoint, save_weights
from hsent_core.encoder.windows import TokenIds, Vectors, padded

_BATCH_TOKENS = {"cpu": 2048, "cuda": 32768}
# On a CPU each new input shape compiles and keeps a kernel, so lengths are rounded up to this.
_LENGTH_STEP = 8


class TorchEncoder(nn.Module):
    def __init__(self, checkpoint: Checkpoint, precision: str, device: str) -> None:
        super().__init__()
        self.transformer = checkpoint.load_model().to(device)
        if device == "cpu":  # There, fused attention's backward pass is a third of a step's time.
            self.transformer.set_attn_implementation("eager")
            if precision == "bfloat16" and hasattr(self.transformer, "embeddings"):
                self.transformer.embeddings.register_forward_hook(_in_bfloat16)
        self._checkpoint = checkpoint
        self._dtype = getattr(torch, precision)

    def forward(self, windows: Sequence[TokenIds], pooling: str) -> Tensor:
        """One vector for each window, (n, d): its `first` token's, or the `mean` of all.

        With `none` it is every token's, (n, tokens, d), and zeros past each window's end.
        """
        states, mask = self._states(windows)
        if pooling == "none":
            return states * mask[..., None]
        if pooling == "first":
            return states[:, 0]
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    @torch.inference_mode()
    def embed(self, windows: Sequence[TokenIds], pooling: str) -> Vectors:
        """`forward` without gradients, for any number of windows."""
        if pooling == "none":
            return padded(self.token_vectors(windows))
        pooled = torch.empty(len(windows), self._checkpoint.dimension)
        for batch in _like_lengths(windows, _BATCH_TOKENS[self.transformer.device.type]):
            pooled[batch] = self([windows[index] for index in batch], pooling).cpu()
        return pooled.numpy()

    @torch.inference_mode()
    def token_vectors(self, windows: Sequence[TokenIds]) -> list[Vectors]:
        """The last layer of each window, computed in batches of like length."""
        found: dict[int, Vectors] = {}
        for batch in _like_lengths(windows, _BATCH_TOKENS[self.transformer.device.type]):
            states = self._states([windows[index] for index in batch])[0].cpu().numpy()
            found |= {index: state[: len(windows[index])] for index, state in zip(batch, states, strict=True)}
        return [found[index] for index in range(len(windows))]

    def save(self, folder: Path) -> None:
        save_weights(self.transformer, folder)
        for file in ("config.json", "tokenizer.json"):
            shutil.copyfile(self._checkpoint.folder / file, folder / file)

    def _states(self, windows: Sequence[TokenIds]) -> tuple[Tensor, Tensor]:
        device = self.transformer.device
        lengths = torch.tensor([len(ids) for ids in windows])
        width = -(-int(lengths.max()) // _LENGTH_STEP) * _LENGTH_STEP
        mask = torch.arange(width) < lengths[:, None]
        ids = torch.full(mask.shape, getattr(self.transformer.config, "pad_token_id", None) or 0)
        ids[mask] = torch.cat([torch.from_numpy(ids) for ids in windows])
        mask = mask.to(device)
        with torch.autocast(device.type, self._dtype, enabled=self._dtype != torch.float32):
            output = self.transformer(input_ids=ids.to(device), attention_mask=mask.long())
        return output.last_hidden_state.float(), mask


def _in_bfloat16(_: nn.Module, __: object, output: object) -> object:
    """Autocast would leave the states between layers in float32, and convert them at every step."""
    return output.bfloat16() if isinstance(output, Tensor) else output


def _like_lengths(windows: Sequence[TokenIds], tokens: int) -> Iterator[list[int]]:
    order = sorted(range(len(windows)), key=lambda index: -len(windows[index]))
    while order:
        size = max(1, tokens // len(windows[order[0]]))
        yield order[:size]
        del order[:size]
