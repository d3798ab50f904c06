# RUN: tahr opt %s --verify-diagnostics
# Every line is refused in one run.

let a = [[1, 2]]
pritn a                       # expected-error {{expected 'let', 'print' or 'def', but found 'pritn'; did you mean 'print'?}}
b = a                         # expected-error {{expected 'let', 'print' or 'def', but found 'b'}}
let = a                       # expected-error {{expected a name after 'let', but found '='}}
let b a                       # expected-error {{expected '=' after the name, but found 'a'}}
let b =                       # expected-error {{expected an expression, but the line ends}}
print a a                     # expected-error {{expected an operator or the end of the line, but found 'a'}}
print a)                      # expected-error {{but found ')'}}
print a ** 2                  # expected-error {{expected an expression, but found '*'}}
print (a + a                  # expected-error {{expected ',' or ')', but the line ends; a statement takes one line}}
print [[1 2]]                 # expected-error {{expected ',' or ']', but found '2'}}
print 2a                      # expected-error {{'2a' is not a number}}
print a * 1.2.3               # expected-error {{'1.2.3' is not a number}}
print a * 1e+                 # expected-error {{'1e+' is not a number}}
print a ^ 2                   # expected-error {{unexpected '^'}}
print [[1; 2]]                # expected-error {{unexpected ';'}}
print a + \                   # expected-error {{a statement cannot go on in the next line}}
print a'                      # expected-error {{'transpose(a)' transposes}}
print “a”                     # expected-error {{a curly quote (U+201C)}}
print a – a                   # expected-error {{'–' is a dash (U+2013); write '-'}}
print a × a                   # expected-error {{'×' (U+00D7) is no operator; write '*' or '@'}}
print a ÷ a                   # expected-error {{write '/'}}
print relu（a)                # expected-error {{unexpected '（' (U+FF08)}}

def (x: tensor[1x1]) = x      # expected-error {{expected a name after 'def'}}
def f = a                     # expected-error {{expected '(' and the parameters}}
def f(1) = a                  # expected-error {{expected a parameter's name}}
def f(x) = x                  # expected-error {{expected ':' and a type such as tensor[2x3]}}
def f(x: matrix[1x1]) = x     # expected-error {{expected a type such as tensor[2x3], but found 'matrix'}}
def f(x: tensor) = x          # expected-error {{expected '[' and sizes}}
def f(x: tensor[2, 3]) = x    # expected-error {{expected 'x' or ']' after a size, but found ','}}
def f(x: tensor[2xn]) = x     # expected-error {{expected a size: a whole number or '?'}}
def f(x: tensor[0x2]) = x     # expected-error {{a size must be at least 1}}
def f(x: tensor[1x1]) x       # expected-error {{expected '=' after the parameters}}
def f(x: tensor[99999999999999999999x1]) = x    # expected-error {{the size 99999999999999999999 is too large}}
