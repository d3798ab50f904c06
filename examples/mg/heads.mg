# Splits the four features of three tokens between two heads, mixes the heads, and normalises each token.
def softmax(s: tensor[?x?]) = exp(s - row_max(s)) / row_sum(exp(s - row_max(s)))

let tokens = [[1, 0, 2, -1], [0.5, 1.5, 0, 1], [-1, 2, 1, 0]]
let heads = permute(reshape(tokens, 3, 2, 2), 1, 0, 2)    # head, token, feature
print heads
let mixed = contract([[0.75, 0.25], [-0.5, 1]], (1), heads, (0))
print softmax(reshape(permute(mixed, 1, 0, 2), 3, 4))
