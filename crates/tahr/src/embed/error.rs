//! What can go wrong between a program's text and a function's results.

use tahr_cpu::CheckFailure;
use tahr_ir::{Diagnostic, Diagnostics};
use tahr_rewrite::PipelineError;

/// Why a program was not compiled, or a call gave no results. It displays as `file:line:column: error: message`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program does not parse, verify or compile.
    #[error(transparent)]
    Program(#[from] Diagnostics),
    /// The text of a pipeline is wrong.
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
    /// There is no such function, or the arguments or results do not fit it. Nothing has run.
    #[error(transparent)]
    Signature(Diagnostic),
    /// A run-time check failed, or a host function gave `Err` or panicked. The module can still be used.
    #[error(transparent)]
    Check(#[from] CheckFailure),
}

impl Error {
    /// What was diagnosed, each with its place and notes. A failed check and a wrong pipeline have only their text.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Self::Program(diagnostics) => &diagnostics.0,
            Self::Signature(diagnostic) => std::slice::from_ref(diagnostic),
            Self::Pipeline(_) | Self::Check(_) => &[],
        }
    }
}
