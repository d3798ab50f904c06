//! Updating an element in one indivisible step.

use tahr_ir::constraints::ANY;
use tahr_ir::{Diagnostic, Ir, OpState, Parser, Printer, RegionStyle, Result, Type, TypeConstraint, ensure, ops};

use super::{DIALECT, absorb_casts, verify_indices};
use crate::arith::AtomicRmwKind;

const NUMBER: TypeConstraint =
    TypeConstraint::new("a signless integer or a float", |ty| ty.is_signless_integer() || ty.is_float());
const NUMBERS: TypeConstraint = TypeConstraint::new("a ranked memref of signless integers or floats", |ty| {
    ty.as_memref().is_some_and(|memref| NUMBER.accepts(memref.element))
});

ops! {
    /// Combines an element with a value atomically, and gives the element as it was before.
    op AtomicRMW = "memref.atomic_rmw" {
        operands: { value: NUMBER, memref: NUMBERS, indices* = Type::index() },
        results: { result: NUMBER },
        properties: { kind: AtomicRmwKind },
        types: { value = Type::element(memref), result = value },
        effects: [read(memref), write(memref)],
        format: "$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` \
                 `->` type($result)",
        verify: verify_rmw,
        canonicalize: [absorb_casts],
    }

    /// Replaces an element atomically by what its region makes of it, and gives the element as it was before.
    /// The region may run more than once.
    ///
    /// ```mlir
    /// %new = memref.generic_atomic_rmw %buffer[%i] : memref<8xf32> {
    /// ^start(%old: f32):
    ///   %square = arith.mulf %old, %old : f32
    ///   memref.atomic_yield %square : f32
    /// }
    /// ```
    op GenericAtomicRMW = "memref.generic_atomic_rmw" {
        operands: { memref: NUMBERS, indices* = Type::index() },
        results: { result: NUMBER },
        regions: { body },
        types: { result = Type::element(memref) },
        traits: [SingleBlock, NonEmptyRegions],
        terminator: AtomicYield,
        effects: [read(memref), write(memref)],
        parse: parse_generic,
        print: print_generic,
        verify: verify_generic,
        verify_regions: verify_body_is_pure,
    }

    /// Ends a `memref.generic_atomic_rmw` with the new element.
    op AtomicYield = "memref.atomic_yield" {
        operands: { value: ANY },
        traits: [Pure, ReturnLike],
        parents: ["memref.generic_atomic_rmw"],
        format: "$value attr-dict `:` type($value)",
        verify: verify_yield,
    }
}

fn verify_rmw(op: AtomicRMW, ir: &Ir) -> Result {
    verify_indices(*op, ir, op.memref(ir), op.indices(ir))?;
    let (kind, ty) = (op.kind(ir), op.value(ir).ty(ir));
    let fits = kind == AtomicRmwKind::Assign || kind.is_float() == ty.is_float();
    ensure!(fits, op, ir, "cannot apply '{}' to {ty}", kind.word());
    Ok(())
}

fn verify_generic(op: GenericAtomicRMW, ir: &Ir) -> Result {
    let element = op.result(ir).ty(ir);
    ensure!(
        ir.types(op.body(ir).arguments(ir)) == [element],
        op,
        ir,
        "needs a region with one argument, of type {element}"
    );
    verify_indices(*op, ir, op.memref(ir), op.indices(ir))
}

fn verify_body_is_pure(op: GenericAtomicRMW, ir: &Ir) -> Result {
    match op.body(ir).walk(ir).find(|inner| inner.own_effects(ir).is_none_or(|effects| !effects.is_empty())) {
        Some(inner) => Err(inner.error(ir, "may have an effect, which the region of an atomic update must not")),
        None => Ok(()),
    }
}

fn verify_yield(op: AtomicYield, ir: &Ir) -> Result {
    let Some(wanted) = op.parent(ir).and_then(|parent| parent.results(ir).first()) else { return Ok(()) };
    let (wanted, given) = (wanted.ty(ir), op.value(ir).ty(ir));
    ensure!(wanted == given, op, ir, "must give the element type {wanted}, not {given}");
    Ok(())
}

fn parse_generic(p: &mut Parser, state: &mut OpState) -> Result {
    let memref = p.operand()?;
    let indices = p.between("[", "]", Parser::operands)?;
    let ty = p.colon_type()?;
    let element = ty.element().ok_or_else(|| Diagnostic::error(state.location, format_args!("{ty} is no memref")))?;
    p.add_operands(state, &[memref], &[ty])?;
    p.add_operands_of_type(state, &indices, Type::index())?;
    state.result_types.push(element);
    state.regions.push(p.region(&[])?);
    p.attr_dict(state)
}

fn print_generic(op: GenericAtomicRMW, p: &mut Printer) {
    let ir = p.ir();
    super::print_element(p, " ", op.memref(ir), op.indices(ir));
    p.text(" : ");
    p.ty(op.memref(ir).ty(ir));
    p.text(" ");
    p.region(op.body(ir), RegionStyle::FULL);
    p.attr_dict(op, &[]);
}
