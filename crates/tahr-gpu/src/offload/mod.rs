//! Automatic offload: loop nests become launches, and the host's side is written around them.
//!
//! It has three stages. [`select`] finds the nests whose outer loops are parallel. [`kernel`] turns each into a
//! `gpu.launch` that still names the host's memrefs. [`memory`] then gives those memrefs twins on the device, and
//! places the copies.

mod band;
mod exchange;
mod kernel;
mod memory;
mod number;
mod roots;
mod scalars;
mod select;
mod strides;
mod support;

use tahr_dialects::func;
use tahr_ir::{InsertPoint, Ir, Op, Result};
use tahr_loops::placement::{OFFLOAD, gather_globals};
use tahr_rewrite::{Job, OptionDef, PassDef};

pub(crate) static PASS: PassDef =
    PassDef::new("gpu-offload", "Turns parallel loop nests into launches, and writes the host's side", run)
        .on_module()
        .options(&[
            OptionDef::flag("tile", true, "Take the operands of products and ordered sums through shared memory"),
            OptionDef::flag("keep-bits", false, "Make no use of fastmath flags in kernels"),
            OptionDef::flag("only-marked", false, "Use the device only inside ops that are marked tahr.offload"),
            OptionDef::integer("max-blocks", "2147483647", "The most blocks of a launch; they share the rest out"),
        ]);

/// How many regions may lie between a function and its work on the device.
const DEEPEST_LAUNCH: usize = 32;

#[derive(Clone, Copy)]
struct Options {
    tiles: bool,
    keeps_bits: bool,
    only_marked: bool,
    most_blocks: i64,
}

fn run(job: &mut Job) -> Result {
    let options = Options {
        tiles: job.flag("tile"),
        keeps_bits: job.flag("keep-bits"),
        only_marked: job.flag("only-marked"),
        most_blocks: job.integer("max-blocks").clamp(1, i32::MAX.into()),
    };
    // In such a program, any memref may already be the device's.
    if job.root.walk(job.ir).any(|op| op.name(job.ir).starts_with("gpu.") || op.attr(job.ir, "mapping").is_some()) {
        return Ok(());
    }
    tahr_loops::analysis::infer_no_alias(job.ir, job.root);
    let mut has_launches = false;
    for function in functions(job.ir, job.root) {
        // Each global is to be one root.
        let entry = function.regions(job.ir)[0].entry(job.ir).expect("it has a body");
        gather_globals(job.ir, function, |ir| InsertPoint::start(ir, entry));
        for nest in select::nests(job, function, options) {
            let location = nest.root.location(job.ir);
            match kernel::launch(job.ir, &nest, options) {
                Ok(how) => {
                    has_launches = true;
                    job.remark(location, format_args!("loop offloaded: {how}"));
                }
                Err(why) => job.remark(location, format_args!("loop not offloaded: {why}")),
            }
        }
    }
    if !has_launches {
        return Ok(());
    }
    memory::place(job.ir, job.root, options.only_marked);
    // What a thread has for a counter is no affine dimension.
    job.delegate(crate::lowering("lower-affine"), &[])
}

fn marked_around(ir: &Ir, op: Op) -> Option<Op> {
    op.ancestors(ir).take(DEEPEST_LAUNCH).find(|outer| outer.attr(ir, OFFLOAD).is_some())
}

/// The functions of `module` that have a body.
fn functions(ir: &Ir, module: Op) -> Vec<Op> {
    let has_body = |op: &Op| op.is::<func::Func>(ir) && !op.regions(ir)[0].is_empty(ir);
    module.regions(ir).iter().flat_map(|body| body.ops(ir)).filter(has_body).collect()
}
