"""The equations of G2LC (Sha 2020), in the paper's order.

Equation 3 is `similarity_loss`, in `objectives/terms/classifiers.py`, since every method can use a recognizer.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor


def distances(vectors: Tensor, table: Tensor, table_squares: Tensor | None = None) -> Tensor:
    """Return the Euclidean distances [n, m] from each vector to each row of the table.

    Where a word sits on its own vector, the gradient is 0 and not NaN. `table_squares` are the table's squared
    norms, if they are known.
    """
    own_squares = vectors.square().sum(-1, keepdim=True)
    if table_squares is None:
        table_squares = table.square().sum(-1)
    with torch.autocast(vectors.device.type, enabled=False):  # a small difference of large numbers
        squares = torch.addmm(table_squares, vectors, table.T, alpha=-2) + own_squares
    apart = squares > 64 * torch.finfo(squares.dtype).eps * own_squares.detach()
    return torch.where(apart, squares, 1.0).sqrt() * apart


def phrase_distances(sentence: Tensor, phrases: Tensor) -> Tensor:
    """Equation 1: return the least distance from each phrase [phrases, m, width] to a window of the sentence.

    A sentence [n, width] has n - m + 1 windows, where the paper's text says n - m.
    """
    size = phrases.shape[1]
    long_enough = torch.nn.functional.pad(sentence, (0, 0, 0, max(0, size - len(sentence))))
    windows = long_enough.unfold(0, size, 1).transpose(1, 2)
    return distances(windows.flatten(1), phrases.flatten(1)).amin(0)


def keyword_loss(form_distances: Tensor, is_form_of: Tensor) -> Tensor:
    """Equation 2: return the sum of equation 1 over the keywords, each in its nearest form.

    `is_form_of` [keywords, forms] says which of the forms belong to each keyword.
    """
    return form_distances.masked_fill(~is_form_of, torch.inf).amin(1).sum()


def sentence_loss(log_likelihoods: Tensor, sum_by_sentence: Callable[[Tensor], Tensor]) -> Tensor:
    """Equations 4 and 7: return each sentence's negative log-likelihood, from that of each of its words.

    It is equation 4 under a language model, and equation 7 under a generator that is shown the source.
    """
    return -sum_by_sentence(log_likelihoods)


def vector_log_likelihoods(given_word: Tensor, word_log_probs: Tensor) -> Tensor:
    """Equation 5: return log p(y | the words before) for each vector y, with the word as a latent variable.

    `given_word` [n, vocabulary] is equation 6, and `word_log_probs` is the model's distribution at the same place.
    """
    return (given_word + word_log_probs).logsumexp(-1)


def word_log_likelihoods(word_distances: Tensor, temperature: float) -> Tensor:
    """Equation 6: return log p(y | w) for each vector y and each word w, from their distances [n, words]."""
    return (word_distances / -temperature).log_softmax(-1)


def normalised_costs(costs: Tensor) -> Tensor:
    """Equation 8: return each row's costs [rows, actions], standardised and negated.

    An action that is not allowed has an infinite cost. It is left out of the mean and the deviation, and gets minus
    infinity. Equal costs all give 0, where the paper would divide by zero.
    """
    allowed = costs.isfinite()
    known = costs.masked_fill(~allowed, torch.nan)
    below_mean = known.nanmean(1, keepdim=True) - known
    deviation = below_mean.square().nanmean(1, keepdim=True).sqrt()
    return (below_mean / deviation.where(deviation > 0, 1.0)).masked_fill(~allowed, -torch.inf)


def action_probabilities(costs: Tensor) -> Tensor:
    """Equation 9: return the probability of each action, from the costs [rows, actions]."""
    return normalised_costs(costs).softmax(1)


def likeliest_tokens(vectors: Tensor, table: Tensor) -> tuple[Tensor, Tensor]:
    """Equation 10: return each vector's likeliest token, and the probability of that token."""
    probabilities, tokens = (vectors @ table.T).softmax(1).max(1)
    return tokens, probabilities


def constrained_loss(keywords: Tensor, task: Tensor, keyword_weight: float, task_weight: float) -> Tensor:
    """Equation 11: return the weighted sum of equation 2 and the task's loss, which in the paper is equation 4."""
    return keyword_weight * keywords + task_weight * task


def task_loss(weighted_terms: Sequence[tuple[float, Tensor]]) -> Tensor:
    """Equations 12 and 13: return the weighted sum of a recipe's terms.

    Fluency and a recognizer make equation 12, and fluency and a generator make equation 13.
    """
    return torch.stack([weight * losses for weight, losses in weighted_terms]).sum(0)
