//! From the vector dialect to the llvm dialect. Only the simple ops are converted here; the others are rewritten into
//! them first.

mod elements;
mod memory;
mod print;
mod reduction;

use tahr_dialects::vector::Reduction;
use tahr_ir::{Builder, Ir, Op, OpView, Type};
use tahr_rewrite::{Conversion, Converter, OptionDef, PassDef};

use super::types::convert_type;
use crate::vector::{add_simplifications, admit, sizes};

const IGNORED: &str = "Has no effect";

/// `--convert-vector-to-llvm`.
pub(crate) static PASS: PassDef =
    PassDef::new("convert-vector-to-llvm", "Lowers the vector dialect to the llvm dialect and arith", |job| {
        let mut conversion = Conversion::new(convert_type);
        add_patterns(&mut conversion, job.flag("reassociate-fp-reductions"));
        conversion.add(elements::poison).run(job)
    })
    .on_module()
    .options(&[
        OptionDef::flag("reassociate-fp-reductions", false, "Lets every reduction of floats take any order"),
        OptionDef::flag("force-32bit-vector-indices", true, "Has no effect: masks are narrow, and right for any bound"),
        OptionDef::flag("use-vector-alignment", false, "Has no effect: accesses assume only an element's alignment"),
        OptionDef::choice("vector-contract-lowering", &["dot", "llvmintr", "outerproduct", "parallelarith"], IGNORED),
        OptionDef::choice("vector-transpose-lowering", &["eltwise", "llvmintr", "shuffle1d", "shuffle16x16"], IGNORED),
        OptionDef::flag("enable-amx", false, IGNORED),
        OptionDef::flag("enable-arm-bf16", false, IGNORED),
        OptionDef::flag("enable-arm-i8mm", false, IGNORED),
        OptionDef::flag("enable-arm-neon", false, IGNORED),
        OptionDef::flag("enable-arm-sve", false, IGNORED),
        OptionDef::flag("enable-x86vector", false, IGNORED),
    ]);

/// Adds the patterns, with the default options.
pub(crate) fn populate(conversion: &mut Conversion) {
    add_patterns(conversion, false);
}

fn add_patterns(conversion: &mut Conversion, reassociate: bool) {
    add_simplifications(conversion);
    Simple(conversion)
        .add(elements::extract)
        .add(elements::insert)
        .add(elements::from_elements)
        .add(elements::broadcast)
        .add(elements::shuffle)
        .add(elements::shape_cast)
        .add(elements::bitcast)
        .add(elements::fma)
        .add(elements::step)
        .add(elements::vscale)
        .add(elements::scalable_extract)
        .add(elements::scalable_insert)
        .add(elements::scalable_interleave)
        .add(elements::scalable_deinterleave)
        .add(move |op: Reduction, b, c| reduction::reduction(op, b, c, reassociate))
        .add(memory::load)
        .add(memory::store)
        .add(memory::masked_load)
        .add(memory::masked_store)
        .add(memory::expand_load)
        .add(memory::compress_store)
        .add(memory::gather)
        .add(memory::scatter)
        .add(memory::type_cast)
        .add(print::print);
}

/// Adds patterns that see only the ops that [`admit`] lets through.
struct Simple<'c, 'p>(&'c mut Conversion<'p>);

impl<'p> Simple<'_, 'p> {
    fn add<T: OpView>(&mut self, pattern: impl Fn(T, &mut Builder, &mut Converter) -> Option<()> + 'p) -> &mut Self {
        self.0.add_for(T::DEF, move |op, b, c| admit(op, b, c).and_then(|()| pattern(T::wrap(op), b, c)));
        self
    }
}

/// The converted type of the first result of `op`, if that is a single row.
fn row_result(op: Op, ir: &Ir, c: &mut Converter) -> Option<Type> {
    c.ty(Some(op.results(ir)[0].ty(ir)).filter(|&ty| sizes(ty).len() <= 1)?)
}
