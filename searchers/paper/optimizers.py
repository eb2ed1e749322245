"""The optimisers of section 3.2.3. One serves all fuzzy words of a batch, and no row's step depends on another's."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

_LEAST_CURVATURE = 1e-10


def _dot(first: Tensor, second: Tensor) -> Tensor:
    return (first * second).sum(1, keepdim=True)


class RowwiseLbfgs(torch.optim.Optimizer):
    """L-BFGS with no line search, which treats each row of one matrix as a problem of its own.

    PyTorch's own takes all its parameters for one vector, so a row's result would depend on its batch.
    """

    def __init__(self, vectors: nn.Parameter) -> None:
        super().__init__([vectors], {})
        self._vectors = vectors
        self._history: list[tuple[Tensor, Tensor, Tensor]] = []  # a step, the gradient's change, 1 / their product
        self._scale = vectors.new_ones(len(vectors), 1)  # of the first guess at the inverse Hessian
        self._last: tuple[Tensor, Tensor] | None = None  # the gradient, and the step that followed it

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        assert self._vectors.grad is not None
        gradient = self._vectors.grad.clone()
        if self._last is None:
            step = -gradient / gradient.abs().sum(1, keepdim=True).clamp(min=1)
        else:
            last_gradient, last_step = self._last
            self._remember(last_step, gradient - last_gradient)
            step = self._direction(gradient)
        self._vectors.add_(step)
        self._last = gradient, step

    def _remember(self, step: Tensor, change: Tensor) -> None:
        """Add a pair to the history. In a row with no positive curvature, the pair has no effect."""
        curvature = _dot(step, change)
        is_useful = curvature > _LEAST_CURVATURE
        self._history.append((step, change, torch.where(is_useful, 1 / curvature, 0.0)))
        self._scale = torch.where(is_useful, curvature / _dot(change, change), self._scale)

    def _direction(self, gradient: Tensor) -> Tensor:
        """Return the quasi-Newton step, by the two-loop recursion."""
        direction = -gradient
        factors = []
        for step, change, inverse in reversed(self._history):
            factors.append(inverse * _dot(step, direction))
            direction = direction - factors[-1] * change
        direction = direction * self._scale
        for (step, change, inverse), factor in zip(self._history, reversed(factors), strict=True):
            direction = direction + (factor - inverse * _dot(change, direction)) * step
        return direction


OPTIMIZERS: dict[str, Callable[[nn.Parameter, float], torch.optim.Optimizer]] = {
    "adagrad": lambda vectors, rate: torch.optim.Adagrad([vectors], rate),
    "adam": lambda vectors, rate: torch.optim.Adam([vectors], rate),
    "lbfgs": lambda vectors, rate: RowwiseLbfgs(vectors),
}
