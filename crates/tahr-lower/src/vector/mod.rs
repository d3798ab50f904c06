//! Rewriting vector ops into simple ones, for any target.
//!
//! The simple ops work on one row: they splat a scalar, shuffle, extract and insert, multiply and add, reduce, and move
//! contiguous or gathered lanes from and to memory. Besides them there remain the extraction and insertion of whole
//! rows at static positions, and the printing of scalars. All else is unrolled into these and `arith`.

mod block;
mod contract;
mod elements;
mod lanes;
mod masks;
mod memory;
mod print;
mod rearrange;
mod reduce;
mod transfer;

use block::Guards;
pub(crate) use lanes::{row_length, sizes};
pub(crate) use masks::lane_numbers;
use tahr_dialects::vector::{Contract, Mask, Print, Transfer, TransferRead, TransferWrite};
use tahr_ir::{Builder, Ir, Op, OpView, Result, Type, ensure};
use tahr_rewrite::{Conversion, Converter, Job, OptionDef, PassDef, Values};

/// The most elements that a vector may have, since code grows with them.
const MAX_ELEMENTS: i64 = 1 << 16;
/// The most dimensions that a vector may have.
const MAX_RANK: usize = 64;
/// The most products that a contraction may form.
const MAX_PRODUCTS: i64 = 1 << 20;

/// `--convert-vector-to-scf`.
pub static VECTOR_TO_SCF: PassDef =
    PassDef::new("convert-vector-to-scf", "Turns vector transfers and prints into rows, loops and branches", to_scf)
        .options(&[
            OptionDef::integer("target-rank", "1", "Leaves contiguous transfers of at most this rank"),
            OptionDef::flag("full-unroll", false, "Has no effect: transfers are always unrolled"),
            OptionDef::flag("lower-tensors", false, "Has no effect: transfers on tensors stay"),
            OptionDef::flag("lower-scalable", false, "Has no effect: several scalable rows are never looped over"),
        ]);

fn to_scf(job: &mut Job) -> Result {
    let rank = job.integer("target-rank");
    let lower_transfer = move |op: Op, b: &mut Builder| {
        let is_left = transfer::is_plain(&Transfer::of(op, b)?, b, rank);
        if is_left { None } else { transfer::transfer(op, b, Guards::Branches) }
    };
    let mut conversion = Conversion::default();
    Rules(&mut conversion)
        .by_rows(move |op: TransferRead, b| lower_transfer(*op, b))
        .by_rows(move |op: TransferWrite, b| lower_transfer(*op, b))
        .by_rows(move |op: Mask, b| lower_transfer(op.masked_op(b)?, b))
        .by_rows::<Print>(print::in_loops);
    conversion.run(job)
}

/// Adds the rewrites of all ops that are not simple. They create no control flow.
pub(crate) fn add_simplifications(conversion: &mut Conversion) {
    Rules(conversion)
        .by_rows(rearrange::splat)
        .by_lanes(rearrange::broadcast)
        .by_lanes(rearrange::shape_cast)
        .by_lanes(rearrange::transpose)
        .by_lanes(rearrange::extract_slice)
        .by_lanes(rearrange::insert_slice)
        .by_lanes(rearrange::shuffle)
        .by_lanes(rearrange::interleave)
        .by_lanes(rearrange::deinterleave)
        .by_rows(rearrange::bitcast)
        .by_rows(rearrange::fma)
        .by_rows(elements::extract)
        .by_rows(elements::insert)
        .by_lanes(elements::from_elements)
        .by_lanes(elements::to_elements)
        .by_rows(masks::constant_mask)
        .by_rows(masks::create_mask)
        .by_rows(masks::masked)
        .by_rows(|op, b| reduce::outer_product(op, b, None))
        .by_lanes(reduce::scan)
        .by_lanes(|op, b| contract::contract(op, b, None))
        .by_lanes(|op, b| contract::multi_reduction(op, b, None))
        .by_rows(memory::load)
        .by_rows(memory::store)
        .by_rows(memory::masked_load)
        .by_rows(memory::masked_store)
        .by_rows(memory::expand_load)
        .by_rows(memory::compress_store)
        .by_rows(memory::gather)
        .by_rows(memory::scatter)
        .by_rows(|op: TransferRead, b| transfer::transfer(*op, b, Guards::Masks))
        .by_rows(|op: TransferWrite, b| transfer::transfer(*op, b, Guards::Masks))
        .by_lanes(print::unrolled);
}

/// Adds rewrites that give what replaces the results of an op, or `None` if they do not apply to it.
struct Rules<'c, 'p>(&'c mut Conversion<'p>);

impl<'p> Rules<'_, 'p> {
    /// Adds a rewrite that counts rows, so that only the last dimension may be scalable.
    fn by_rows<T: OpView>(&mut self, rewrite: impl Fn(T, &mut Builder) -> Option<Values> + 'p) -> &mut Self {
        self.add(has_fixed_rows, rewrite)
    }

    /// Adds a rewrite that counts lanes, so that no dimension may be scalable.
    fn by_lanes<T: OpView>(&mut self, rewrite: impl Fn(T, &mut Builder) -> Option<Values> + 'p) -> &mut Self {
        self.add(is_fixed, rewrite)
    }

    fn add<T: OpView>(
        &mut self,
        applies: fn(Op, &Ir) -> bool,
        rewrite: impl Fn(T, &mut Builder) -> Option<Values> + 'p,
    ) -> &mut Self {
        self.0.add_for(T::DEF, move |op, b, c| {
            admit(op, b, c).filter(|()| applies(op, b))?;
            let results = rewrite(T::wrap(op), b)?;
            // In a graph region or unreachable code, an op may be its own operand.
            results.iter().all(|result| result.op(b) != Some(op)).then(|| b.replace(op, &results))
        });
        self
    }
}

/// Gives `None` for an op that is lowered only with its `vector.mask`, and fails the conversion if it is too large.
pub(crate) fn admit(op: Op, ir: &Ir, c: &mut Converter) -> Option<()> {
    let within = op.cast::<Mask>(ir).and_then(|mask| mask.masked_op(ir));
    match check_size(within.unwrap_or(op), ir) {
        Ok(()) => Mask::around(op, ir).is_none().then_some(()),
        Err(error) => c.fail(error),
    }
}

fn check_size(op: Op, ir: &Ir) -> Result {
    for ty in vector_types(op, ir) {
        let fits = sizes(ty).len() <= MAX_RANK && ty.element_count().is_some_and(|count| count <= MAX_ELEMENTS);
        ensure!(fits, op, ir, "cannot be lowered: {ty} has more than {MAX_ELEMENTS} elements or {MAX_RANK} dimensions");
    }
    let products = op.cast::<Contract>(ir).map_or(0, |op| contract::product_count(op, ir));
    ensure!(products <= MAX_PRODUCTS, op, ir, "cannot be lowered: it forms more than {MAX_PRODUCTS} products");
    Ok(())
}

fn vector_types(op: Op, ir: &Ir) -> impl Iterator<Item = Type> {
    op.operands(ir).iter().chain(op.results(ir)).map(|value| value.ty(ir)).filter(|ty| ty.is_vector())
}

fn is_fixed(op: Op, ir: &Ir) -> bool {
    !vector_types(op, ir).any(Type::is_scalable)
}

fn has_fixed_rows(op: Op, ir: &Ir) -> bool {
    vector_types(op, ir).filter_map(Type::as_vector).all(|vector| !vector.scalable.iter().rev().skip(1).any(|&is| is))
}
