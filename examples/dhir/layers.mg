# Two layers of a network. The products are split by rows, which stay on their nodes until the print.
def layer(x: tensor[?x8], w: tensor[8x8]) = relu(x @ w - 1)
let v = [[1, -2, 3, 0.5, 2, -1, 0.25, 4]]
let w = transpose(v) @ v / 8
let x = reshape(contract(v, (), w, ()), 64, 8)
print col_sum(layer(layer(x, w), w))
