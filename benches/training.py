"""Time `tahr run` on an unrolled transformer training run, against NumPy evaluating the same lines.

usage: python3 benches/training.py target/release/tahr    (needs NumPy)

Each figure is of a whole process on one thread, the best of three runs. The outputs must agree.
"""

import importlib
import math
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

TOKENS, WIDTH, HIDDEN, WORDS, BLOCKS, RATE = 24, 16, 32, 8, 4, 0.05

FUNCTIONS = """\
def softmax(s: tensor[?x?]) = exp(s - row_max(s)) / row_sum(exp(s - row_max(s)))
def spread(x: tensor[?x?]) = sqrt(row_mean((x - row_mean(x)) * (x - row_mean(x))) + 1e-05)
def norm(x: tensor[?x?]) = (x - row_mean(x)) / spread(x)
def norm_back(x: tensor[?x?], n: tensor[?x?], g: tensor[?x?]) = (g - row_mean(g) - n * row_mean(g * n)) / spread(x)"""

# `$` stands for the number of the block.
FORWARD = """\
x$ = h
n$ = norm(x$)
q$ = n$ @ wq$
k$ = n$ @ wk$
v$ = n$ @ wv$
p$ = softmax(q$ @ transpose(k$) / 4 + mask)
y$ = x$ + p$ @ v$
m$ = norm(y$)
z$ = m$ @ up$ + bias$
h = y$ + relu(z$) @ down$"""

BACKWARD = f"""\
gz = g @ transpose(down$) * ge(z$, [[0]])
down$ = down$ - transpose(relu(z$)) @ g * {RATE}
g = g + norm_back(y$, m$, gz @ transpose(up$))
up$ = up$ - transpose(m$) @ gz * {RATE}
bias$ = bias$ - col_sum(gz) * {RATE}
gv = transpose(p$) @ g
gp = g @ transpose(v$)
gs = p$ * (gp - row_sum(gp * p$)) / 4
gq = gs @ k$
gk = transpose(gs) @ q$
g = g + norm_back(x$, n$, gq @ transpose(wq$) + gk @ transpose(wk$) + gv @ transpose(wv$))
wq$ = wq$ - transpose(n$) @ gq * {RATE}
wk$ = wk$ - transpose(n$) @ gk * {RATE}
wv$ = wv$ - transpose(n$) @ gv * {RATE}"""


def program(steps: int) -> Iterator[str]:
    """Yield the lines of a program that learns to name a word for each token."""
    generator = random.Random(0)

    def noise(rows: int, columns: int, scale: float = 0.2) -> list[list[float]]:
        return [[round(generator.uniform(-scale, scale), 4) for _ in range(columns)] for _ in range(rows)]

    def statements(template: str, block: int) -> list[str]:
        return [f"let {line}" for line in template.replace("$", str(block)).splitlines()]

    yield from FUNCTIONS.splitlines()
    yield f"let tokens = {noise(TOKENS, WIDTH, 1)}"
    yield f"let labels = {[[int(word == token * 3 % WORDS) for word in range(WORDS)] for token in range(TOKENS)]}"
    yield f"let mask = {[[-100 * (seen > token) for seen in range(TOKENS)] for token in range(TOKENS)]}"
    yield f"let head = {noise(WIDTH, WORDS)}"
    shapes = dict.fromkeys(("wq", "wk", "wv"), (WIDTH, WIDTH))
    shapes |= {"up": (WIDTH, HIDDEN), "bias": (1, HIDDEN), "down": (HIDDEN, WIDTH)}
    for block in range(BLOCKS):
        yield from (f"let {name}{block} = {noise(*shape)}" for name, shape in shapes.items())
    for step in range(steps):
        yield "let h = tokens"
        for block in range(BLOCKS):
            yield from statements(FORWARD, block)
        yield "let guess = softmax(h @ head)"
        if step % 50 == 0 or step == steps - 1:
            yield "print col_mean(row_sum(-labels * log(guess)))"
        yield f"let miss = (guess - labels) / {TOKENS}"
        yield "let g = miss @ transpose(head)"
        yield f"let head = head - transpose(h) @ miss * {RATE}"
        for block in reversed(range(BLOCKS)):
            yield from statements(BACKWARD, block)


def evaluate(path: Path) -> None:
    """Run one of this script's programs with NumPy, a line at a time."""
    np: Any = importlib.import_module("numpy")
    scope = {name: getattr(np, name) for name in ("array", "exp", "log", "sqrt", "transpose")}
    scope |= {"relu": lambda a: np.maximum(a, 0), "ge": np.greater_equal}
    for kind in ("sum", "max", "mean"):
        for axis, side in enumerate(("col", "row")):
            scope[f"{side}_{kind}"] = lambda a, kind=kind, axis=axis: getattr(a, kind)(axis, keepdims=True)
    rewrites = [
        (r"^let ", ""),
        (r": tensor\[\?x\?\]", ""),
        (r"^(def .*?\)) = ", r"\1: return "),
        (r"\[\[.*\]\]", r"array(\g<0>, float)"),
        (r"^print (.*)", r"print((\1).tolist())"),
    ]
    text = path.read_text()
    for old, new in rewrites:
        text = re.sub(old, new, text, flags=re.MULTILINE)
    for line in text.splitlines():
        exec(line, scope)  # noqa: S102 - the lines are this script's own


class Run(NamedTuple):
    """What one process took and printed."""

    seconds: float
    megabytes: float
    losses: list[float]


def measure(command: list[str]) -> Run:
    """Run a command, and count its user and system time."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    losses = [float(loss) for loss in re.findall(r"^\[\[(.*)\]\]$", output, re.MULTILINE)]
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, losses)


def best(command: list[str]) -> Run:
    """Return the fastest of three runs."""
    return min(measure(command) for _ in range(3))


def compare(tahr: str, path: Path, steps: int, *, with_numpy: bool) -> None:
    """Print a row of the table."""
    with path.open("w") as file:
        lines = sum(file.write(f"{line}\n") > 0 for line in program(steps))
    ours = best([tahr, "run", "--threads", "1", str(path)])
    row = f"{lines:8}{ours.seconds:8.2f} s{ours.megabytes:7.0f} MB"
    if with_numpy:
        theirs = best([sys.executable, __file__, "--numpy", str(path)])
        pairs = zip(ours.losses, theirs.losses, strict=True)
        if not ours.losses or not all(math.isclose(*pair, rel_tol=1e-4) for pair in pairs):
            sys.exit(f"Tahr printed {ours.losses}, and NumPy {theirs.losses}")
        row += f"{theirs.seconds:8.2f} s"
    print(row)


def main() -> None:
    """Follow the command line."""
    match sys.argv[1:]:
        case ["--numpy", path]:
            evaluate(Path(path))
        case [tahr]:
            print(f"{'lines':>8}{'Tahr':>10}{'memory':>10}{'NumPy':>10}")
            with tempfile.TemporaryDirectory() as folder:
                for steps in (18, 300, 3000):
                    compare(tahr, Path(folder, "training.mg"), steps, with_numpy=steps <= 300)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
