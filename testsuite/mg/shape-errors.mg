# RUN: tahr opt %s --verify-diagnostics

let m = [[1, 2, 3], [4, 5, 6]]
let cube = reshape(m, 1, 2, 3)

print [[1, 2], [3]]           # expected-error {{ragged literal: this row has length 1, and the first 2}}
print [[]]                    # expected-error {{a literal cannot be empty}}
print [1, 2]                  # expected-error {{'print' needs a tensor, but this is a lone row}}
print [[1], 2]                # expected-error {{a literal needs a row in brackets, but this is the scalar 2}}
print [[1, m]]                # expected-error {{a row needs a number, but this is tensor[2x3]}}
print [[[1]]]                 # expected-error {{other ranks come from 'reshape'}}
let pair = (1, 2)             # expected-error {{'let' needs a tensor or a scalar, but this is a list in parentheses}}
print (m, m)                  # expected-error {{a list of axes needs numbers, but this is tensor[2x3]}}
print -[1]                    # expected-error {{'-' needs a tensor or a scalar}}
print m + [1, 2, 3]           # expected-error {{'+' needs a tensor or a scalar, but this is a lone row}}
print 1 + 1.5                 # expected-error {{'print' needs a tensor, but this is the scalar 2.5}}

print m + transpose(m)        # expected-error {{the shapes 2x3 and 3x2 neither match nor stretch}}
print ge(m, [[1, 2]])         # expected-error {{the shapes 2x3 and 1x2 neither match nor stretch}}
print m * cube                # expected-error {{the shapes 2x3 and 1x2x3 differ in rank}}
print m @ m                   # expected-error {{the inner sizes of 2x3 and 2x3 differ}}
print m @ 2                   # expected-error {{'@' needs a matrix, but this is the scalar 2}}
print cube @ m                # expected-error {{'@' needs a matrix, but this is tensor[1x2x3]}}
print transpose(cube)         # expected-error {{'transpose' needs a matrix, but this is tensor[1x2x3]}}
print row_sum(3)              # expected-error {{'row_sum' needs a matrix, but this is the scalar 3}}
print relu(m, m)              # expected-error {{'relu' takes 1 argument, not 2}}
print ge(m)                   # expected-error {{'ge' takes 2 arguments, not 1}}

print reshape(m)              # expected-error {{'reshape' takes a tensor and then its new sizes}}
print reshape(m, 4, 2)        # expected-error {{cannot reshape 2x3, with 6 elements, to 4x2, with 8}}
print reshape(m, -1, 2)       # expected-error {{a size needs a whole number of at least 1, but this is the scalar -1}}
print reshape(m, 1.5, 4)      # expected-error {{but this is the scalar 1.5}}
print reshape(m, 4294967296, 4294967296, 6)    # expected-error {{has more elements than any memory can hold}}
# expected-error@+1 {{a tensor can have 32 axes, but this has 33}}
print reshape(m, 6, 1,1,1,1,1,1,1,1, 1,1,1,1,1,1,1,1, 1,1,1,1,1,1,1,1, 1,1,1,1,1,1,1,1)
print permute(cube, 1, 0)     # expected-error {{a permutation of the shape 1x2x3 needs 3 axes, not 2}}
print permute(cube, 0, 1, 3)  # expected-error {{the shape 1x2x3 has no axis 3}}
print permute(cube, 0, 1, 1)  # expected-error {{axis 1 of the shape 1x2x3 is named twice}}
print permute(m, 0.5, 1)      # expected-error {{an axis needs a whole number}}
print contract(m, (0), m)               # expected-error {{'contract' takes 4 arguments, not 3}}
print contract(m, (0, 0), m, (0, 1))    # expected-error {{axis 0 of the shape 2x3 is named twice}}
print contract(m, (0), m, (0, 1))       # expected-error {{cannot pair 1 axes of 2x3 with 2 of 2x3}}
print contract(m, (0), m, (1))          # expected-error {{axis 0 of 2x3 and axis 1 of 2x3 differ in size}}

def f(x: tensor[?x2]) = x               # expected-note {{the parameter is here}}
def g(x: tensor[2x3]) = x               # expected-note {{the parameter is here}}
def h(x: tensor[2x3]) = x               # expected-note {{the parameter is here}}
print f(m)                              # expected-error {{the parameter 'x' of 'f' needs tensor[?x2], but this is tensor[2x3]}}
print g([[1, 2, 3]])                    # expected-error {{needs tensor[2x3], but this is tensor[1x3]}}
print h(1)                              # expected-error {{needs tensor[2x3], but this is the scalar 1}}
print f()                               # expected-error {{'f' takes 1 argument, not 0}}
def scalar(x: tensor[1x1]) = 2          # expected-error {{the result of a 'def' needs a tensor}}
def open(x: tensor[?x2]) = x + m0       # expected-error {{unknown name 'm0'}}
def part(x: tensor[?x2], y: tensor[?x3]) = x + y      # expected-error {{the shapes ?x2 and ?x3 neither match nor stretch}}
def vast(x: tensor[4000000000x4000000000]) = x        # expected-error {{has more elements than any memory can hold}}
def outer(x: tensor[100000000x1]) = x + transpose(x)  # expected-error {{the shape 100000000x100000000 has more elements}}
