//! Tahr's CPU back ends.

mod runtime_archive;

pub use runtime_archive::runtime_archive;
