//! Kernels from end to end: each op against the CPU, the way through the driver, and NVIDIA's assembler.

mod assembler;
#[path = "../common/mod.rs"]
mod common;
mod driver;
mod floats;
mod integers;
mod sheet;
