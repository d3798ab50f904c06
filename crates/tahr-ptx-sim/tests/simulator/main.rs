//! The simulator's tests, as one program.

mod clang;
mod counters;
mod faults;
mod harness;
mod instructions;
mod text;
mod threads;
