from matplotlib.patches import Ellipse, PathPatch, Rectangle

from causalkit.dags import make_dag


def dag(text, latent=None):
    return make_dag([edge.split(">") for edge in text.split()], latent)


def nodes(figure):
    """Each node's outline, by its label."""
    ax = figure.axes[0]
    outlines = [patch for patch in ax.patches if isinstance(patch, Ellipse | Rectangle)]
    return {text.get_text(): outline for text, outline in zip(ax.texts, outlines, strict=True)}


def arrows(figure):
    """The shaft of each arrow."""
    return [patch for patch in figure.axes[0].patches if isinstance(patch, PathPatch)]
