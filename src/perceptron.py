"""The perceptron: a rule, a linear model, and one step of training.

X has k rows and p columns, one of them constant. y holds the k labels, as 0/1,
-1/+1 or bool. The arithmetic is in float64, whatever type comes in.
"""

import torch
from torch import Tensor


def rule(score: Tensor, label: Tensor) -> Tensor:
    """A row's coefficient in the update: its label's sign on a mistake, else 0."""
    sign = 2 * (label > 0) - 1
    mistake = sign * score <= 0  # a score of zero is a mistake
    return sign * mistake


class LinearModel:
    """A weight vector, and the side of its hyperplane that each row falls on."""

    w: Tensor | None = None  # (p,), random at first use unless you assign it

    def score(self, X: Tensor) -> Tensor:
        """Each row's inner product with the weights."""
        if self.w is None:
            self.w = torch.randn(X.shape[-1]).double()
        scores = X.double() @ self.w.double()  # (k, p) @ (p,)
        check_scores(scores)
        return scores

    def predict(self, X: Tensor) -> Tensor:
        """1 where the score is positive, else 0."""
        return (self.score(X) > 0).long()


class Perceptron(LinearModel):
    """A linear model that learns from its mistakes."""

    def coefficients(self, X: Tensor, y: Tensor) -> Tensor:
        """The rule applied to every row. A subclass overrides this to try another."""
        check_labels(X, y)
        return rule(self.score(X), y).double()  # (k,), each -1, 0 or +1

    def loss(self, X: Tensor, y: Tensor) -> Tensor:
        """The share of rows that are mistakes: by the rule above, in a subclass too."""
        return Perceptron.coefficients(self, X, y).abs().mean()

    def grad(self, X: Tensor, y: Tensor) -> Tensor:
        """Minus the mean, over the batch, of coefficient times row."""
        return -(self.coefficients(X, y).double() @ X.double()) / len(X)


class PerceptronOptimizer:
    """Moves a model's weights against its gradient, at learning rate alpha."""

    def __init__(self, model: Perceptron, alpha: float = 1.0) -> None:
        self.model = model
        self.alpha = alpha

    def step(self, X: Tensor, y: Tensor) -> Tensor:
        """Learn from one batch, and return the loss it had before the step."""
        loss = self.model.loss(X, y)
        # Not -=, which would also change any weights that were recorded earlier.
        self.model.w = self.model.w - self.alpha * self.model.grad(X, y)
        return loss


# The algorithm ends here. These checks refuse input that would give a wrong answer.


def check_scores(scores: Tensor) -> None:
    if scores.ndim != 1:
        raise ValueError("X must have shape (k, p), and w shape (p,)")
    if not scores.isfinite().all():
        raise ValueError("non-finite scores: NaN or inf in X or w, or an overflow")


def check_labels(X: Tensor, y: Tensor) -> None:
    if y.shape != X.shape[:1] or len(y) == 0:
        raise ValueError(f"empty batch, or labels {y.shape} do not match {X.shape}")
    if not ((y == 0) | (y == 1)).all() and not (y.abs() == 1).all():
        raise ValueError(f"labels must be 0/1, -1/+1 or bool, not {y.unique()}")
