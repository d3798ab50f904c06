//! From the index dialect to the llvm dialect.

use tahr_dialects::{index, llvm};
use tahr_ir::{Attr, OpView};
use tahr_rewrite::{Conversion, PassDef};

use super::elementwise::{add_renamings, add_rows, renamings, resize};
use crate::arith_expand::division::{Division, LLVM, Vocabulary};

/// `--convert-index-to-llvm`.
pub(crate) static PASS: PassDef =
    PassDef::new("convert-index-to-llvm", "Converts index ops to the llvm dialect", |job| super::run(job, populate))
        .options(&[super::INDEX_BITWIDTH]);

/// Adds the patterns.
pub(crate) fn populate(conversion: &mut Conversion) {
    add_rows(conversion, index::Cmp::DEF, |row, b| {
        let predicate = row.op.cast::<index::Cmp>(b)?.pred(b);
        Some((LLVM.compare)(b, row.operands[0], row.operands[1], predicate.into()))
    });
    add_renamings(
        conversion,
        renamings! { index:
            Add => Add, Sub => Sub, Mul => Mul, DivS => SDiv, DivU => UDiv, RemS => SRem, RemU => URem,
            MaxS => SMax, MaxU => UMax, MinS => SMin, MinU => UMin,
            Shl => Shl, ShrS => AShr, ShrU => LShr, And => And, Or => Or, XOr => XOr, BoolConstant => Constant,
        },
    );
    let divisions: [(_, Division); 3] = [
        (index::CeilDivU::DEF, Vocabulary::ceil_unsigned),
        (index::CeilDivS::DEF, Vocabulary::ceil_signed),
        (index::FloorDivS::DEF, Vocabulary::floor_signed),
    ];
    for (def, divide) in divisions {
        add_rows(conversion, def, move |row, b| Some(divide(&LLVM, b, row.operands[0], row.operands[1])));
    }
    add_rows(conversion, index::CastS::DEF, |row, b| Some(resize(b, row.operands[0], row.ty, true)));
    add_rows(conversion, index::CastU::DEF, |row, b| Some(resize(b, row.operands[0], row.ty, false)));
    add_rows(conversion, index::SizeOf::DEF, |row, b| Some(llvm::constant_int(b, row.ty, row.ty.width()?)));
    add_rows(conversion, index::Constant::DEF, |row, b| {
        let value = row.op.result(b).constant(b).and_then(Attr::as_i64)?;
        Some(llvm::constant_int(b, row.ty, value))
    });
}
