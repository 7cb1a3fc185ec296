"""A review's date as numbers that every family reads alike."""

import numpy as np
import torch
from torch import Tensor

from hetero_sentiment.reviews.scale import Floats


def date_quantiles(days: Floats, used: bool = True) -> Tensor:
    """33 quantiles of the training dates, for a network to keep as a buffer; none if no date is `used`."""
    known = days[~np.isnan(days) & used]
    return torch.tensor(np.quantile(known, np.linspace(0, 1, 33)) if len(known) else np.zeros(0))


def date_features(days: Tensor, quantiles: Tensor) -> Tensor:
    """(reviews, 2): whether the date is known, and its rank among the training dates. No trend runs on."""
    day, steps = days.numpy(), quantiles.cpu().numpy()
    known, rank = ~np.isnan(day) & bool(len(steps)), np.zeros(len(day))
    if known.any():
        rank[known] = np.interp(day[known], steps, np.linspace(-1.5, 1.5, len(steps)))
    return torch.from_numpy(np.column_stack([known, rank]).astype(np.float32)).to(quantiles.device)
