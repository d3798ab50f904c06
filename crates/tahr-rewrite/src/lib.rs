//! Changing IR: passes and their manager, the greedy rewriter, dialect conversion, and the passes that know no dialect.
#![forbid(unsafe_code)]

mod conversion;
mod greedy;
mod manager;
mod pass;
mod pipeline;
mod regions;
pub mod reproducer;
pub mod saturate;
pub mod transforms;

pub use conversion::{Conversion, Converter, Types, Values, reconcile_casts};
pub use greedy::{Greedy, fold};
pub use manager::{PassManager, Report, Selection};
pub use pass::{Job, OptionDef, PassDef};
pub use pipeline::{Passes, Pipeline, PipelineError};
