//! The conversions to the llvm dialect, and what they share.

pub(crate) mod arith;
pub(crate) mod cf;
pub mod descriptor;
mod elementwise;
pub(crate) mod func;
pub(crate) mod index;
pub(crate) mod math;
pub(crate) mod memref;
pub mod offsets;
mod runtime;
pub mod types;
pub(crate) mod ub;
pub(crate) mod vector;

use tahr_ir::{Ir, Op, Region, Result, Traits};
use tahr_rewrite::{Conversion, Job, OptionDef, PassDef};

/// An interface of a dialect, with which it joins `--convert-to-llvm`: it adds the patterns for its ops.
///
/// They may create ops of any dialect that the pass converts. A type of the dialect needs [`types::LlvmType`].
pub struct ToLlvm(pub fn(&mut Conversion));

/// `--convert-to-llvm`.
pub(crate) static PASS: PassDef =
    PassDef::new("convert-to-llvm", "Converts arith, cf, func, index, math, memref, ub and vector at once", |job| {
        let context = job.context;
        run(job, |conversion| {
            let dialects: [fn(&mut Conversion); 8] = [
                arith::populate,
                cf::populate,
                func::populate,
                index::populate,
                math::populate,
                memref::populate,
                ub::populate,
                vector::populate,
            ];
            let joined = context.dialects().filter_map(|dialect| Some(dialect.interface::<ToLlvm>()?.0));
            dialects.into_iter().chain(joined).for_each(|populate| populate(conversion));
        })
    })
    .on_module();

/// An option that MLIR's pipelines give to these passes.
const INDEX_BITWIDTH: OptionDef =
    OptionDef::choice("index-bitwidth", &["0", "64"], "The width of index, which is always 64");

/// Runs the patterns that `populate` adds, with the llvm dialect's types.
fn run(job: &mut Job, populate: impl FnOnce(&mut Conversion)) -> Result {
    let mut conversion = Conversion::new(types::convert_type);
    populate(&mut conversion);
    conversion.run(job)
}

/// Whether an op of `region` may become several blocks.
fn takes_branches(region: Region, ir: &Ir) -> bool {
    let takes_blocks = |parent: Op| parent.def(ir).terminator.is_none() && !parent.has(ir, Traits::SingleBlock);
    region.parent(ir).is_some_and(takes_blocks) && !region.is_graph(ir)
}
