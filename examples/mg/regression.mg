# Fits y = 2 a - 3 b + 1 by gradient descent. The language has no loops, so functions repeat the step.
def error(w: tensor[3x1], x: tensor[?x3], y: tensor[?x1]) = x @ w - y
def loss(w: tensor[3x1], x: tensor[?x3], y: tensor[?x1]) = col_mean(error(w, x, y) * error(w, x, y))
def step(w: tensor[3x1], x: tensor[?x3], y: tensor[?x1]) = w - 0.3 * transpose(col_mean(x * error(w, x, y)))
def four(w: tensor[3x1], x: tensor[?x3], y: tensor[?x1]) = step(step(step(step(w, x, y), x, y), x, y), x, y)
def sixteen(w: tensor[3x1], x: tensor[?x3], y: tensor[?x1]) = four(four(four(four(w, x, y), x, y), x, y), x, y)

let x = [[0, 1, 1], [1, 0, 1], [-1, 2, 1], [2, 1, 1], [0.5, -1, 1]]
let y = x @ [[2], [-3], [1]]
let w = [[0], [0], [0]]
print loss(w, x, y)
let w = sixteen(w, x, y)
print loss(w, x, y)
let w = sixteen(w, x, y)
print loss(w, x, y)
print transpose(w)
