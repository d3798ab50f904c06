//! isl's notation and the constraint-matrix form.

mod matrix;
mod print;
