"""The generators' networks, by architecture."""

from g2lc.models.networks.pointer import MultitaskNetwork, PointerNetwork
from g2lc.models.networks.seq2seq import GeneratorShape, Seq2SeqNetwork
from g2lc.models.networks.stacked_lstm import ResidualLstmNetwork, VaeSvgNetwork
from g2lc.models.networks.transformer import DnpgNetwork, TransformerNetwork

ARCHITECTURES: dict[str, type[Seq2SeqNetwork]] = {
    "pointer": PointerNetwork,
    "mtl": MultitaskNetwork,
    "residual-lstm": ResidualLstmNetwork,
    "vae-svg": VaeSvgNetwork,
    "transformer": TransformerNetwork,
    "dnpg": DnpgNetwork,
}


def make_generator(size: int, shape: GeneratorShape) -> Seq2SeqNetwork:
    """An untrained generator with a vocabulary of this size."""
    return ARCHITECTURES[shape.architecture](size, shape)
