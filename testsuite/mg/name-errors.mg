# RUN: tahr opt %s --verify-diagnostics

let weights = [[1, 2]]
print wieghts                         # expected-error {{unknown name 'wieghts'; did you mean 'weights'?}}
print transpos(weights)               # expected-error {{unknown function 'transpos'; did you mean 'transpose'?}}
print relu                            # expected-error {{the function of that name is called as relu(...)}}
let fresh = fresh + 1                 # expected-error {{unknown name 'fresh'}}

def early(x: tensor[1x2]) = later(x)  # expected-error {{unknown function 'later'; only functions that are defined above}}
def later(input: tensor[1x2]) = input # expected-note {{the first definition is here}}
def later(x: tensor[1x2]) = x         # expected-error {{'later' is defined twice}}
def loop(x: tensor[1x2]) = loop(x)    # expected-error {{a 'def' cannot call itself}}
def open(x: tensor[1x2]) = weights    # expected-error {{unknown name 'weights'; a 'def' does not see the tensors outside it}}
def typo(input: tensor[1x2]) = inptu  # expected-error {{did you mean 'input'?}}
def pair(x: tensor[1], x: tensor[1]) = x    # expected-error {{'pair' has two parameters named 'x'}}
print input                           # expected-error {{unknown name 'input'}}
print latter(weights)                 # expected-error {{did you mean 'later'?}}

# What uses a name whose own line was refused says nothing more.
let next = fresh * 2
print early(weights) + next
# A new value makes the name good again.
let fresh = 1
print fresh                           # expected-error {{'print' needs a tensor, but this is the scalar 1}}
