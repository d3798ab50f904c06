// RUN: modular opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{the modulus must be at least 2}}
func.func private @trivial(!modular.int<1>)

// -----

// expected-error @+1 {{needs a value from 0 to 16}}
%x = modular.constant 17 : !modular.int<17>

// -----

// expected-error @+1 {{to be a !modular.int}}
%x = modular.constant 3 : i64

// -----

%x = modular.constant 3 : !modular.int<17>
// expected-error @+1 {{to be at least 0}}
%y = modular.pow %x to -1 : !modular.int<17>
