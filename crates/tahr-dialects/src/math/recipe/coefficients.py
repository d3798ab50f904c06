"""Derives the polynomials of functions.rs by Remez exchange, and prints them with their worst weighted error."""

import struct
from collections.abc import Callable
from decimal import Decimal, getcontext
from math import cos, pi

getcontext().prec = 80
GRID = 1500

Function = Callable[[Decimal], Decimal]
# A point, the target's value there, and the weight.
Sample = tuple[Decimal, Decimal, Decimal]


def solve(rows: list[list[Decimal]]) -> list[Decimal]:
    for column in range(len(rows)):
        rows[column:] = sorted(rows[column:], key=lambda row: -abs(row[column]))
        pivot = rows[column] = [value / rows[column][column] for value in rows[column]]
        rows = [row if row is pivot else [a - row[column] * b for a, b in zip(row, pivot)] for row in rows]
    return [row[-1] for row in rows]


def fit(target: Function, weight: Function, low: float, high: float, terms: int) -> tuple[list[Decimal], Decimal]:
    """The polynomial that makes the largest of weight * (polynomial - target) least."""
    grid = [Decimal(low + (high - low) * (1 - cos(pi * (i + 0.5) / GRID)) / 2) for i in range(GRID)]
    samples = [(x, target(x), weight(x)) for x in grid]
    nodes = [samples[(GRID - 1) * (2 * i + 1) // (2 * terms + 1)] for i in range(terms + 1)]
    for _ in range(12):
        rows = [[x**n for n in range(terms)] + [(-1) ** i / w, y] for i, (x, y, w) in enumerate(nodes)]
        coefficients = solve(rows)[:-1]
        peaks: list[tuple[Decimal, Sample]] = []
        for x, y, w in samples:
            error = w * (sum(c * x**n for n, c in enumerate(coefficients)) - y)
            if not peaks or (error < 0) != (peaks[-1][0] < 0):
                peaks.append((error, (x, y, w)))
            elif abs(error) > abs(peaks[-1][0]):
                peaks[-1] = (error, (x, y, w))
        worst = max(abs(peak[0]) for peak in peaks)
        while len(peaks) > terms + 1:
            peaks.pop(0 if abs(peaks[0][0]) < abs(peaks[-1][0]) else -1)
        nodes = [peak[1] for peak in peaks]
    return coefficients, worst


def coth(x: Decimal) -> Decimal:
    return 1 + 2 / ((2 * x).exp() - 1)


# name: what is approximated, its share in the result, the interval, and the number of terms for f32 and f64
PROBLEMS: dict[str, tuple[Function, Function, float, float, tuple[int, int]]] = {
    "exp": (lambda r: (r.exp() - 1 - r) / r**2, lambda r: r**2 / r.exp(), -0.3467, 0.3467, (5, 10)),
    "log": (lambda z: (((1 + z.sqrt()) / (1 - z.sqrt())).ln() / z.sqrt() - 2) / z, lambda z: z / 2, 0, 0.02944, (3, 7)),
    "tanh": (lambda z: (z.sqrt() * coth(z.sqrt()) - 1) / z, lambda z: z, 0, 0.875**2, (4, 9)),
}

if __name__ == "__main__":
    for name, (target, weight, low, high, sizes) in PROBLEMS.items():
        for code, terms in zip("fd", sizes):
            coefficients, worst = fit(target, weight, low, high, terms)
            rounded = [struct.unpack(code, struct.pack(code, c))[0] for c in coefficients]
            print(f"{name} {code} {worst:.1e}: {rounded}")
