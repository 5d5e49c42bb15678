"""What reading and writing snapshots must agree on."""

import math

import numpy as np

from ._types import Floats

NAME = "star-cluster-snapshot"
VERSION = 1
MOST_STARS = 2**24
ID_LIMIT = 2**53


def bounding_box(position: Floats) -> Floats:
    """A cube whose half-width is a power of two, and over twice the largest coordinate."""
    _, exponent = math.frexp(2 * np.abs(position).max(initial=0.0))
    half_width = math.ldexp(1, exponent)
    return np.array([[-half_width, half_width]] * 3)
