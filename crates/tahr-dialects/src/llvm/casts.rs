//! Conversions between types.

use std::cmp::Ordering;

use tahr_ir::{Attr, Builder, Folded, Ir, Op, Result, Type, ensure};

use super::attrs::rules::{DEREFERENCEABLE, SHORT_DEREFERENCEABLE};
use super::types::constraints::{FLOATS, INTS, NON_AGGREGATE, PTRS, lane, lanes};
use super::{DIALECT, Overflow, address_space};

tahr_ir::ops! {
    family Cast { traits: [Pure], format: "$arg attr-dict `:` type($arg) `to` type($res)", verify: verify_lanes }
    family NonNegative: Cast {
        properties: { nonNeg?: () },
        format: "(`nneg` $nonNeg^)? $arg attr-dict `:` type($arg) `to` type($res)",
    }
    family IntToInt { operands: { arg: INTS }, results: { res: INTS } }
    family IntToFloat { operands: { arg: INTS }, results: { res: FLOATS } }
    family FloatToInt { operands: { arg: FLOATS }, results: { res: INTS } }
    family FloatToFloat { operands: { arg: FLOATS }, results: { res: FLOATS } }
    family Chained { fold: fold_round_trip, canonicalize: [skip_inner_cast] }

    /// The same bits as another type.
    op Bitcast = "llvm.bitcast": Cast + Chained {
        operands: { arg: NON_AGGREGATE },
        results: { res: NON_AGGREGATE },
        verify: verify_bitcast,
    }
    /// The same place, seen from another address space.
    op AddrSpaceCast = "llvm.addrspacecast": Cast + Chained { operands: { arg: PTRS }, results: { res: PTRS } }
    /// The pointer with an address.
    op IntToPtr = "llvm.inttoptr": Cast {
        operands: { arg: INTS },
        results: { res: PTRS },
        properties: { dereferenceable?: Attr where DEREFERENCEABLE },
        format: "$arg (`dereferenceable` `` custom<SHORT_DEREFERENCEABLE>($dereferenceable)^)? attr-dict
                 `:` type($arg) `to` type($res)",
    }
    /// The address of a pointer.
    op PtrToInt = "llvm.ptrtoint": Cast { operands: { arg: PTRS }, results: { res: INTS } }
    /// Widens an integer with copies of its sign.
    op SExt = "llvm.sext": Cast + IntToInt { verify: verify_extension }
    /// Widens an integer with zeros.
    op ZExt = "llvm.zext": NonNegative + IntToInt { verify: verify_extension, fold: fold_zext }
    /// Keeps the low bits of an integer.
    op Trunc = "llvm.trunc": Cast + IntToInt {
        properties: { overflowFlags: Overflow = Overflow::NONE },
        format: "$arg ($overflowFlags^)? attr-dict `:` type($arg) `to` type($res)",
        verify: |op: Op, ir| verify_resize(op, ir, Ordering::Less),
    }
    /// The float nearest to a signed integer.
    op SIToFP = "llvm.sitofp": Cast + IntToFloat;
    /// The float nearest to an unsigned integer.
    op UIToFP = "llvm.uitofp": NonNegative + IntToFloat;
    /// Rounds toward zero to a signed integer; poison if that does not fit.
    op FPToSI = "llvm.fptosi": Cast + FloatToInt;
    /// Rounds toward zero to an unsigned integer; poison if that does not fit.
    op FPToUI = "llvm.fptoui": Cast + FloatToInt;
    /// Widens a float.
    op FPExt = "llvm.fpext": Cast + FloatToFloat { verify: |op: Op, ir| verify_resize(op, ir, Ordering::Greater) }
    /// Rounds a float to a narrower format.
    op FPTrunc = "llvm.fptrunc": Cast + FloatToFloat { verify: |op: Op, ir| verify_resize(op, ir, Ordering::Less) }
}

fn ends(op: Op, ir: &Ir) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.result(ir).ty(ir))
}

fn verify_lanes(op: Op, ir: &Ir) -> Result {
    let (from, to) = ends(op, ir);
    ensure!(lanes(from) == lanes(to), op, ir, "cannot change the number of lanes, from {from} to {to}");
    Ok(())
}

fn verify_extension(op: Op, ir: &Ir) -> Result {
    let (from, to) = ends(op, ir);
    ensure!(from != to, op, ir, "must widen, but keeps {from}");
    verify_resize(op, ir, Ordering::Greater)
}

/// Checks that the new width compares to the old as `wanted`, unless the type stays as it is.
fn verify_resize(op: Op, ir: &Ir, wanted: Ordering) -> Result {
    let (from, to) = ends(op, ir);
    let fits = from == to || lane(to).width().zip(lane(from).width()).is_none_or(|(new, old)| new.cmp(&old) == wanted);
    let verb = if wanted.is_gt() { "widen" } else { "narrow" };
    ensure!(fits, op, ir, "must {verb}, but goes from {from} to {to}");
    verify_lanes(op, ir)
}

/// The size of a number or a vector of numbers, and whether it is scaled.
fn bits(ty: Type) -> Option<(i128, bool)> {
    let (count, scalable) = lanes(ty).unwrap_or((1, false));
    Some((i128::from(count) * i128::from(lane(ty).width()?), scalable))
}

fn verify_bitcast(op: Op, ir: &Ir) -> Result {
    let (from, to) = ends(op, ir);
    match (address_space(lane(from)), address_space(lane(to))) {
        (None, None) => {
            let fits = bits(from).zip(bits(to)).is_none_or(|(old, new)| old == new);
            ensure!(fits, op, ir, "needs types of one size, not {from} and {to}");
            Ok(())
        }
        (Some(source), Some(target)) => {
            ensure!(source == target, op, ir, "cannot change the address space; 'llvm.addrspacecast' can");
            verify_lanes(op, ir)
        }
        _ => Err(op.error(ir, format_args!("casts pointers only to pointers, not {from} to {to}"))),
    }
}

/// The operand of the cast of the same kind that feeds `op`.
fn inner_source(op: Op, ir: &Ir) -> Option<tahr_ir::Value> {
    op.operand(ir, 0)
        .op(ir)
        .filter(|&inner| inner != op && inner.def(ir) == op.def(ir))
        .map(|inner| inner.operand(ir, 0))
}

fn fold_round_trip(op: Op, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let mut sources = [Some(op.operand(ir, 0)), inner_source(op, ir)].into_iter().flatten();
    sources.find(|&source| source != op.result(ir) && source.ty(ir) == op.result(ir).ty(ir)).map(Folded::from)
}

fn skip_inner_cast(op: Op, b: &mut Builder) -> Option<()> {
    // A chain shrinks from its start, so a circle of casts in a graph region is left alone.
    let source = inner_source(op, b).filter(|source| source.op(b).is_none_or(|first| first.def(b) != op.def(b)))?;
    b.set_operand(op, 0, source);
    Some(())
}

fn fold_zext(op: ZExt, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    Some(Attr::integer(op.res(ir).ty(ir), constants[0]?.as_int()?.unsigned()).into())
}
