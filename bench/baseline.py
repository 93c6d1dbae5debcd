"""The step of explicit-tet4.cfg as one would write it in JAX: gather, compute, scatter-add, all under jit.

The mesh is numbered in order, which favours JAX, and nothing but the time is reported.
"""

import itertools
import statistics
import time
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

Array = Any
SIZE, SHEAR, BULK, DENSITY, DAMPING = 0.1, 1000.0, 20000.0, 1000.0, 5.0
GRAVITY = (0.2, 0.0, -1.0)
STEPS, SAMPLES = 50, 5


def make_box(cells: int) -> tuple[Array, Array]:
    """Gives coordinates [3][nodes] and corners [4][elements], with six tetrahedra in each cell."""
    side = cells + 1
    grid = np.indices((side,) * 3).reshape(3, -1)
    inner = np.all((grid > 0) & (grid < cells), axis=0)
    jitter = np.random.default_rng(0).uniform(-0.15, 0.15, grid.shape)
    first = np.flatnonzero(np.all(grid < cells, axis=0))
    paths = np.array([np.cumsum((0, *strides)) for strides in itertools.permutations((1, side, side * side))])
    corners = (first[:, None, None] + paths).reshape(-1, 4).T
    return (grid + inner * jitter) * (SIZE / cells), corners.astype(np.int32)


def cofactor(matrix: Array) -> Array:
    return jnp.stack([jnp.cross(matrix[(i + 1) % 3], matrix[(i + 2) % 3], axis=0) for i in range(3)])


def contract(left: Array, right: Array) -> Array:
    """Sums products over the first axis. Written out, it fuses with its neighbours."""
    return left[0] * right[0] + left[1] * right[1] + left[2] * right[2]


def edges(field: Array, corners: Array) -> Array:
    return jnp.stack([field[:, corners[a]] - field[:, corners[0]] for a in (1, 2, 3)])


def internal_forces(displacement: Array, corners: Array, gradients: Array, volumes: Array) -> Array:
    identity = jnp.eye(3, dtype=displacement.dtype)[:, :, None]
    deformation = identity + contract(edges(displacement, corners)[:, :, None], gradients[:, None])
    areas = cofactor(deformation)
    dilation = contract(deformation[0], areas[0])
    stretch = sum(contract(row, row) for row in deformation) / (3 * dilation)
    stress = SHEAR * dilation ** (-2 / 3) * (deformation - stretch * areas) + BULK * (dilation - 1) * areas
    at_ends = volumes * contract(stress.swapaxes(0, 1)[:, None], gradients.swapaxes(0, 1)[:, :, None])
    forces = jnp.zeros_like(displacement)
    for nodes, values in zip(corners, (-sum(at_ends), *at_ends), strict=True):
        forces = forces.at[:, nodes].add(values)
    return forces


def elements_per_second(cells: int, precision: str) -> float:
    jax.config.update("jax_enable_x64", precision == "double")
    coords, corners = (jnp.asarray(array) for array in make_box(cells))
    spans = edges(coords, corners)
    determinants = contract(spans[0], cofactor(spans)[0])
    volumes = jnp.abs(determinants) / 6
    masses = jnp.zeros_like(coords[0]).at[corners].add(DENSITY * volumes[None] / 4)
    model = (corners, cofactor(spans) / determinants, volumes, masses, coords[2] > 0)
    time_step = 0.05 * SIZE / cells / (BULK / DENSITY) ** 0.5

    def advance(state: Array, constants: Array) -> Array:
        *elements, node_masses, free = constants

        def step(_: Array, now: Array) -> Array:
            displacement, velocity = now
            acceleration = jnp.array(GRAVITY)[:, None] - internal_forces(displacement, *elements) / node_masses
            velocity = free * (velocity + time_step * (acceleration - DAMPING * velocity))
            return displacement + time_step * velocity, velocity

        return jax.lax.fori_loop(0, STEPS, step, state)

    compiled = jax.jit(advance)
    state = jax.block_until_ready(compiled((jnp.zeros_like(coords), jnp.zeros_like(coords)), model))
    seconds = []
    for _ in range(SAMPLES):
        start = time.perf_counter()
        state = jax.block_until_ready(compiled(state, model))
        seconds.append(time.perf_counter() - start)
    if not jnp.isfinite(state[0]).all():
        raise ArithmeticError("the baseline diverged")
    return float(corners.shape[1] * STEPS / statistics.median(seconds))
