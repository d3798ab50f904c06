//! Making masks, and the op that masks another.

use tahr_ir::constraints::ANY;
use tahr_ir::{
    Builder, DenseI64, Diagnostic, InsertPoint, Ir, Op, OpState, Parser, Printer, Result, Type, ensure, ops,
};

use super::shape::{BOOLS, Dim, MASK, dims, vector_of};
use super::simplify::masks;
use super::{Contract, DIALECT, Gather, MultiReduction, OuterProduct, Reduction, Transfer, TransferRead, transfer};

ops! {
    /// The mask that is set in a block of the given sizes at its start. A vector of rank 0 has one size, 0 or 1.
    op ConstantMask = "vector.constant_mask" {
        results: { result: BOOLS },
        properties: { mask_dim_sizes: DenseI64 },
        traits: [Pure],
        format: "$mask_dim_sizes attr-dict `:` type($result)",
        verify: verify_constant_mask,
        fold: masks::fold_constant_mask,
    }

    /// The mask that is set where each index is less than its bound, read as signed. A vector of rank 0 has one bound.
    op CreateMask = "vector.create_mask" {
        operands: { bounds* = Type::index() },
        results: { result: BOOLS },
        traits: [Pure],
        format: "$bounds attr-dict `:` type($result)",
        verify: |op: CreateMask, ir| check_bound_count(*op, ir, op.bounds(ir).len()).map(drop),
        canonicalize: [masks::make_mask_constant],
    }

    /// Runs the one op inside it on the lanes whose mask is set. The others of the result come from `passthru`.
    ///
    /// ```mlir
    /// %sum = vector.mask %mask { vector.reduction <add>, %row : vector<8xf32> into f32 } : vector<8xi1> -> f32
    /// ```
    op Mask = "vector.mask" {
        operands: { mask: MASK, passthru?: ANY },
        results: { outputs*: ANY },
        regions: { maskRegion },
        terminator: Yield,
        traits: [RecursiveEffects, Speculatable, ReinterpretsBody, SingleBlock, NonEmptyRegions, NoRegionArguments],
        parse: parse_mask,
        print: print_mask,
        verify: verify_mask,
        verify_regions: verify_mask_type,
        canonicalize: [masks::drop_mask],
    }

    /// Ends a `vector.mask`, and gives it its results.
    op Yield = "vector.yield" {
        operands: { values*: ANY },
        traits: [Pure, ReturnLike],
        format: "attr-dict ($values^ `:` type($values))?",
    }
}

impl Mask {
    /// The op that it masks, unless it holds only its terminator.
    pub fn masked_op(self, ir: &Ir) -> Option<Op> {
        self.mask_region(ir).ops(ir).next().filter(|op| !op.is::<Yield>(ir))
    }

    /// Its terminator.
    pub fn terminator(self, ir: &Ir) -> Yield {
        self.mask_region(ir).entry(ir).and_then(|block| block.last(ir)?.cast(ir)).expect("the op verifies")
    }

    /// The `vector.mask` that masks `op`.
    pub fn around(op: impl Into<Op>, ir: &Ir) -> Option<Self> {
        op.into().parent(ir)?.cast(ir)
    }
}

/// The dimensions that the bounds of a mask refer to.
pub(super) fn bounded_dims(mask: Type) -> Vec<Dim> {
    Some(dims(mask)).filter(|dims| !dims.is_empty()).unwrap_or_else(|| vec![Dim::UNIT])
}

fn check_bound_count(op: Op, ir: &Ir, count: usize) -> Result<Vec<Dim>> {
    let ty = op.result(ir).ty(ir);
    let dims = bounded_dims(ty);
    ensure!(count == dims.len(), op, ir, "needs {} bounds for {ty}, but has {count}", dims.len());
    Ok(dims)
}

fn verify_constant_mask(op: ConstantMask, ir: &Ir) -> Result {
    let bounds = op.mask_dim_sizes(ir);
    for (&bound, dim) in bounds.iter().zip(check_bound_count(*op, ir, bounds.len())?) {
        ensure!((0..=dim.size).contains(&bound), op, ir, "has the bound {bound} for a dimension of size {}", dim.size);
        ensure!(!dim.scalable || bound == 0 || bound == dim.size, op, ir, "sets all of a scalable dimension, or none");
    }
    let is_plain = !bounds.contains(&0) || bounds.iter().all(|&bound| bound == 0);
    ensure!(is_plain, op, ir, "is empty if one bound is 0, so then all must be");
    Ok(())
}

fn parse_mask(p: &mut Parser, state: &mut OpState) -> Result {
    let mask = p.operand()?;
    let passthru = if p.eat(",") { Some(p.operand()?) } else { None };
    let region = p.region(&[])?;
    let block = p.ensure_block(region);
    let ir = p.ir();
    if !block.last(ir).is_some_and(|last| last.is::<Yield>(ir)) {
        let only = block.first(ir).filter(|first| first.next(ir).is_none());
        let results = only.map(|only| only.results(ir).to_vec()).unwrap_or_default();
        Yield::build(&mut Builder::new(ir, InsertPoint::End(block), state.location), &results);
    }
    state.regions.push(region);
    p.attr_dict(state)?;
    let mask_type = p.colon_type()?;
    let results = p.optional_arrow_types()?;
    p.add_operands(state, &[mask], &[mask_type])?;
    if let Some(passthru) = passthru {
        let missing = || Diagnostic::error(state.location, "'vector.mask' op takes a passthru only if it has a result");
        let ty = *results.first().ok_or_else(missing)?;
        p.add_operands(state, &[passthru], &[ty])?;
    }
    state.result_types.extend(results);
    Ok(())
}

fn print_mask(op: Mask, p: &mut Printer) {
    let ir = p.ir();
    p.text(" ");
    p.values(op.operands(ir));
    p.text(" { ");
    p.op_without_results(op.masked_op(ir).unwrap_or(*op.terminator(ir)));
    p.text(" }");
    p.attr_dict(op, &[]);
    p.text(" : ");
    p.ty(op.mask(ir).ty(ir));
    p.optional_arrow_types(&ir.types(op.outputs(ir)));
}

fn verify_mask(op: Mask, ir: &Ir) -> Result {
    ensure!(op.mask_region(ir).ops(ir).nth(2).is_none(), op, ir, "can mask only one op");
    let (yielded, results) = (op.terminator(ir).values(ir), ir.types(op.outputs(ir)));
    ensure!(ir.types(yielded) == results, op, ir, "gives {results:?}, but yields {:?}", ir.types(yielded));
    if let Some(passthru) = op.passthru(ir) {
        ensure!(results == [passthru.ty(ir)], op, ir, "needs a single result, of the type of its passthru");
    }
    let Some(masked) = op.masked_op(ir) else { return Ok(()) };
    ensure!(masked.results(ir) == yielded, op, ir, "must yield the results of the op that it masks");
    let fills_lanes = masked.is::<TransferRead>(ir) || masked.is::<Gather>(ir);
    ensure!(op.passthru(ir).is_none() || fills_lanes, op, ir, "takes no passthru for '{}'", masked.name(ir));
    Ok(())
}

fn verify_mask_type(op: Mask, ir: &Ir) -> Result {
    let Some(masked) = op.masked_op(ir) else { return Ok(()) };
    let Some(wanted) = wanted_mask(masked, ir) else {
        return Err(op.error(ir, format_args!("cannot mask '{}'", masked.name(ir))));
    };
    let found = op.mask(ir).ty(ir);
    ensure!(found == wanted, op, ir, "needs a mask of type {wanted} for this op, not {found}");
    Ok(())
}

/// The type of the mask that `op` takes, if it can be masked.
fn wanted_mask(op: Op, ir: &Ir) -> Option<Type> {
    if let Some(transfer) = Transfer::of(op, ir) {
        return Some(transfer::mask_type(transfer.vector.ty(ir), transfer.permutation_map));
    }
    let lanes = if let Some(contract) = op.cast::<Contract>(ir) {
        contract.extents(ir)
    } else if let Some(gather) = op.cast::<Gather>(ir) {
        dims(gather.indices(ir).ty(ir))
    } else if op.is::<Reduction>(ir) || op.is::<MultiReduction>(ir) {
        dims(op.operand(ir, 0).ty(ir))
    } else {
        dims(op.cast::<OuterProduct>(ir)?.result(ir).ty(ir))
    };
    Some(vector_of(&lanes, Type::i1()))
}
