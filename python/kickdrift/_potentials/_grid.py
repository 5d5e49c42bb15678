"""A potential's azimuthal harmonics at the nodes of a table. docs/formats.md has the file."""

import io
import math
from dataclasses import dataclass

import h5py
import numpy as np

from .._errors import InputError
from .._types import Floats
from ._libraries import Function

AZIMUTHS = 128
"""So many tell which harmonics there are."""
POINTS_PER_CALL = 2048
"""Some potentials make an array of their own quadrature for each point."""


@dataclass(frozen=True)
class Axis:
    """Nodes at even steps of asinh(x / scale), which go beyond `reach`."""

    scale: float
    step: float
    reach: float
    is_one_sided: bool

    @property
    def nodes(self) -> Floats:
        last = int(math.asinh(self.reach / self.scale) / self.step) + 2
        nodes: Floats = self.scale * np.sinh(
            self.step * np.arange(0 if self.is_one_sided else -last, last + 1)
        )
        return nodes


def values_at(part: Function, position: Floats) -> Floats:
    points = position.reshape(-1, 3)
    with np.errstate(all="ignore"):
        values = np.concatenate(
            [part(points[k : k + POINTS_PER_CALL]) for k in range(0, len(points), POINTS_PER_CALL)]
        )
    if len(bad := np.argwhere(~np.isfinite(values))) > 0:
        x, y, z = points[bad[0, 0]]
        raise InputError(
            f"the potential is not finite at ({x:.4g}, {y:.4g}, {z:.4g}), in the units of a run; a "
            "table needs it everywhere but at the centre, in a cylinder of twice outer_radius"
        )
    return values.reshape(position.shape[:-1] + values.shape[1:])


def on_rings(part: Function, radius: Floats, height: Floats, phi: Floats) -> Floats:
    """With a last axis for `phi`."""
    x, y = radius[..., None] * np.cos(phi), radius[..., None] * np.sin(phi)
    return values_at(part, np.stack(np.broadcast_arrays(x, y, height[..., None]), axis=-1))


@dataclass(frozen=True)
class Part:
    """A part of the potential, and what it takes to describe it."""

    function: Function
    orders: list[int]
    """m of each cos(m phi), and -m of each sin(m phi)."""
    is_mirrored: bool

    @classmethod
    def of(cls, function: Function, probes: Floats, least: Floats) -> "Part":
        """A harmonic counts if its torque at any of the `probes` is over the `least` there."""
        radius, height = np.hypot(probes[:, 0], probes[:, 1]), probes[:, 2]
        few = on_rings(function, radius, height, np.array([0.0, 1.0, 2.4]))
        below = on_rings(function, radius, -height, np.array([0.0, 1.0, 2.4]))
        is_mirrored = bool(np.all(np.abs(few - below) <= 1e-3 * least[:, None]))
        if np.all(np.ptp(few, axis=1) <= 1e-3 * least):
            return cls(function, [0], is_mirrored)
        ring = on_rings(function, radius, height, 2 * np.pi * np.arange(AZIMUTHS) / AZIMUTHS)
        m = np.arange(1, AZIMUTHS // 2)
        torques = np.fft.rfft(ring)[:, m] * (2 * m / AZIMUTHS)
        cosines, sines = (
            m[np.any(np.abs(each) > least[:, None], axis=0)]
            for each in (torques.real, torques.imag)
        )
        if len(present := [*cosines, *sines]) == 0:
            return cls(function, [0], is_mirrored)
        orders = range(0, max(present) + 1, math.gcd(*present))
        return cls(function, [*orders, *(-m for m in orders[1:] if len(sines) > 0)], is_mirrored)

    def harmonics(self, radius: Floats, height: Floats) -> dict[int, Floats]:
        """From as many azimuths as it has harmonics, within one of its symmetric sectors."""
        m = np.array(self.orders)
        sector = (2 * np.pi if m.min() < 0 else np.pi) / max(math.gcd(*self.orders), 1)
        phi = sector * (np.arange(len(m)) + 0.5) / len(m)
        waves = np.where(m >= 0, np.cos(np.outer(phi, m)), np.sin(np.outer(phi, -m)))
        values = on_rings(self.function, radius, height, phi)
        mean = values.mean(axis=-1, keepdims=True)  # It would cost the small harmonics digits.
        found = (values - mean) @ np.linalg.inv(waves).T
        found[..., :1] += mean
        return dict(zip(self.orders, np.moveaxis(found, -1, 0), strict=True))


def orders_of(parts: list[Part]) -> list[int]:
    return sorted({m for part in parts for m in part.orders}, key=lambda m: (abs(m), m))


def table_file(parts: list[Part], radial: Axis, vertical: Axis, physical: bool) -> memoryview:
    radius, height = np.meshgrid(radial.nodes, vertical.nodes, indexing="ij")
    # Many formulas divide by R. The value at the very centre is never used.
    radius[0] = np.where(height[0] == 0, radius[1], 1e-5 * radius[1])
    orders = orders_of(parts)
    values = np.zeros((len(orders), *radius.shape))
    for part in parts:
        for m, harmonic in part.harmonics(radius, height).items():
            values[orders.index(m)] += harmonic

    content = io.BytesIO()
    with h5py.File(content, "w", libver=("v108", "v108")) as file:
        file.attrs["FormatName"] = np.bytes_("kickdrift-potential")
        file.attrs["FormatVersion"] = np.int32(1)
        file.attrs["PhysicalUnits"] = np.int32(physical)
        file.attrs["Mirrored"] = np.int32(vertical.is_one_sided)
        file.attrs["OuterRadius"] = radial.reach / 2
        file.attrs["Orders"] = np.array(orders, np.int32)
        for name, axis in (("Radial", radial), ("Vertical", vertical)):
            file.attrs[f"{name}Scale"] = axis.scale
            file.attrs[f"{name}Step"] = axis.step
        file.create_dataset(
            "Potential", data=values, chunks=(1, *radius.shape), fletcher32=True, track_times=False
        )
    return content.getbuffer()
