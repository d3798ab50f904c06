# Functions for a C or C++ caller: tahr build layers.mg --emit lib -o layers.o
def dense(x: tensor[?x2], weights: tensor[2x2], bias: tensor[1x2]) = relu(x @ weights + bias)
def centre(x: tensor[?x2]) = col_mean(x)
