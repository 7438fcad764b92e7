"""The nodes of a native mapping."""

ROLES = ("input", "weight", "output")


def keep(memory, tensors=ROLES, **options):
    """A text stands for the tensors that its letters name."""
    return {"keep": list(tensors), "in": memory, **options}


def loop(dimension, tile=1):
    return {"for": dimension, "tile": tile}


def spread(dimension, tile=1, across="PEs"):
    return {"parallel": dimension, "tile": tile, "across": across}
