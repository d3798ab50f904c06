//! From the arith dialect to the llvm dialect.

use smallvec::smallvec;
use tahr_dialects::{arith, llvm};
use tahr_ir::{Builder, Op, OpView, Type};
use tahr_rewrite::{Conversion, Converter, PassDef, Values};

use super::elementwise::{
    Row, add_renamings, add_rows, by_rows, has_foreign_floats, renamings, resize, split_pair, unroll,
};
use crate::arith_expand::{self, division::LLVM};

/// `--convert-arith-to-llvm`.
pub(crate) static PASS: PassDef =
    PassDef::new("convert-arith-to-llvm", "Converts arith ops to the llvm dialect", |job| super::run(job, populate))
        .options(&[super::INDEX_BITWIDTH]);

/// Adds the patterns.
pub(crate) fn populate(conversion: &mut Conversion) {
    arith_expand::add_float_casts(conversion, |kind| has_foreign_floats(Type::float(kind)));
    add_renamings(
        conversion,
        renamings! { arith:
            AddI => Add, SubI => Sub, MulI => Mul, DivUI => UDiv, DivSI => SDiv, RemUI => URem, RemSI => SRem,
            AndI => And, OrI => Or, XOrI => XOr, ShLI => Shl, ShRUI => LShr, ShRSI => AShr,
            MaxSI => SMax, MaxUI => UMax, MinSI => SMin, MinUI => UMin,
            NegF => FNeg, AddF => FAdd, SubF => FSub, MulF => FMul, DivF => FDiv, RemF => FRem,
            MaximumF => Maximum, MinimumF => Minimum, MaxNumF => MaxNum, MinNumF => MinNum,
            ExtUI => ZExt, ExtSI => SExt, TruncI => Trunc, ExtF => FPExt,
            UIToFP => UIToFP, SIToFP => SIToFP, FPToUI => FPToUI, FPToSI => FPToSI, CmpI => ICmp, CmpF => FCmp,
        },
    );
    add_rows(conversion, arith::TruncF::DEF, |row, b| {
        let mode = row.op.cast::<arith::TruncF>(b)?.roundingmode(b);
        matches!(mode, None | Some(arith::RoundingMode::ToNearestEven)).then(|| row.rename(b, llvm::FPTrunc::DEF))
    });
    for (def, divide) in arith_expand::division::ROUNDED {
        add_rows(conversion, def, move |row, b| Some(divide(&LLVM, b, row.operands[0], row.operands[1])));
    }
    conversion
        .add(constant)
        .add(select)
        .add(|op: arith::Bitcast, b, c| {
            keep_bits(*op, b, c)
                .or_else(|| unroll(*op, b, c, &|row, b| Some(smallvec![row.rename(b, llvm::Bitcast::DEF)])))
        })
        .add(|op: arith::IndexCast, b, c| index_cast(*op, b, c, true))
        .add(|op: arith::IndexCastUI, b, c| index_cast(*op, b, c, false))
        .add(|op: arith::AddUIExtended, b, c| by_rows(*op, b, c, &add_with_carry))
        .add(|op: arith::MulSIExtended, b, c| by_rows(*op, b, c, &|row, b| multiply_wide(row, b, true)))
        .add(|op: arith::MulUIExtended, b, c| by_rows(*op, b, c, &|row, b| multiply_wide(row, b, false)));
}

fn constant(op: arith::Constant, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (ty, value) = (c.ty(op.result(b).ty(b))?, op.value(b));
    let constant = llvm::Constant::emit(b, ty, value);
    c.replace(b, op, &[constant])
}

fn select(op: arith::Select, b: &mut Builder, c: &mut Converter) -> Option<()> {
    if op.condition(b).ty(b) != Type::i1() {
        return unroll(*op, b, c, &|row, b| Some(smallvec![row.rename(b, llvm::Select::DEF)]));
    }
    let (ty, operands) = (c.ty(op.result(b).ty(b))?, c.operands(b, op)?);
    let chosen = Row { op: *op, operands: &operands, ty }.rename(b, llvm::Select::DEF);
    c.replace(b, op, &[chosen])
}

/// Removes a cast between types that become the same, such as `index` and `i64`, or memrefs of equally wide elements.
fn keep_bits(op: Op, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let input = op.operand(b, 0);
    let (from, to) = (input.ty(b), op.result(b).ty(b));
    if c.ty(from)? != c.ty(to)? || c.ty(from.scalar())?.width() != c.ty(to.scalar())?.width() {
        return None;
    }
    let input = c.value(b, input)?;
    c.replace(b, op, &[input])
}

fn index_cast(op: Op, b: &mut Builder, c: &mut Converter, signed: bool) -> Option<()> {
    keep_bits(op, b, c)
        .or_else(|| by_rows(op, b, c, &|row, b| Some(smallvec![resize(b, row.operands[0], row.ty, signed)])))
}

fn add_with_carry(row: &Row, b: &mut Builder) -> Option<Values> {
    let pair = llvm::UAddWithOverflow::emit(b, row.operands[0], row.operands[1]);
    Some(split_pair(b, pair))
}

fn multiply_wide(row: &Row, b: &mut Builder, signed: bool) -> Option<Values> {
    let width = row.ty.scalar().width()?;
    let wide = row.ty.with_scalar(Type::integer(2 * width));
    let [lhs, rhs] = [0, 1].map(|position| resize(b, row.operands[position], wide, signed));
    let product = llvm::Mul::emit(b, lhs, rhs);
    let low = resize(b, product, row.ty, signed);
    let distance = llvm::constant_int(b, wide, width);
    let high = llvm::LShr::emit(b, product, distance);
    Some(smallvec![low, resize(b, high, row.ty, signed)])
}
