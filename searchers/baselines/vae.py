"""The VAE as a paraphraser (Bowman et al. 2016): encode the source, sample near it, and decode."""

from dataclasses import dataclass

from g2lc.errors import ConfigError
from g2lc.models.trained.language_models import VaeModel
from g2lc.objectives.objective import Objective
from g2lc.searchers.baselines.dba import DynamicBeamAllocation
from g2lc.searchers.core.method import Method
from g2lc.searchers.core.problem import Problem
from g2lc.support.settings import Amount, Size
from g2lc.text.sentence import Sentence


@dataclass(frozen=True)
class VaeSampler(Method):
    """The method `vae`.

    Each sample is decoded under the constraints, and the objective picks among them.
    """

    samples: Size = 4
    spread: Amount = 1.0  # in standard deviations of the posterior
    width: Size = 4

    def check(self, objective: Objective) -> None:
        if not isinstance(objective.proposal_term.model, VaeModel):
            raise ConfigError("the method vae needs a VAE as --generator; `make train-vae` trains one")

    async def search(self, problem: Problem) -> Sentence:
        beam, found = DynamicBeamAllocation(width=self.width, finalists=1), list[Sentence]()
        source = problem.objective.proposal_term.prompt(problem.request)
        for step in range(self.samples):
            prompt = VaeModel.sampled(source, problem.random.getrandbits(48), self.spread)
            written = (await beam.write(problem, prompt=prompt))[:1]
            best, *_ = await problem.ranked((found := [*found, *written]) or [problem.start])
            problem.record(step, "sample", None, written == [best], best)
        return best
