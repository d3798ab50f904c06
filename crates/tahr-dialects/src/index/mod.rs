//! Arithmetic on `index`, for programs that do not know its width.

mod folds;

use tahr_ir::{
    Attr, Builder, CustomDef, DialectDef, Ir, Namer, Op, Result, Type, TypeConstraint, Value, ensure, enum_property,
    ops,
};

use crate::arith::{IntPredicate, SIGNED_DIVISION, UNSIGNED_DIVISION};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("index")
    .summary("Arithmetic on indices.")
    .ops(&[OPS])
    .attributes(&[CustomDef::attr::<Predicate>()])
    .materialize_constant(materialize);

enum_property! {
    /// A comparison of indices; `s` reads them as signed and `u` as unsigned.
    pub enum Predicate = "index.cmp_predicate" bare {
        Eq => "eq", Ne => "ne", Slt => "slt", Sle => "sle", Sgt => "sgt", Sge => "sge",
        Ult => "ult", Ule => "ule", Ugt => "ugt", Uge => "uge",
    }
}

impl From<Predicate> for IntPredicate {
    fn from(predicate: Predicate) -> Self {
        Self::ALL[predicate as usize]
    }
}

const CASTABLE: TypeConstraint = TypeConstraint::new("an integer or an index", Type::is_integer_or_index);

ops! {
    family Binary {
        operands: { lhs = Type::index(), rhs = Type::index() },
        results: { result = Type::index() },
        traits: [NoMemoryEffect],
        format: "$lhs `,` $rhs attr-dict",
    }
    family Total { traits: [Speculatable] }
    family Symmetric { traits: [Speculatable, Commutative], canonicalize: [folds::merge_constants] }
    family SignedDivision { interfaces: [SIGNED_DIVISION] }
    family UnsignedDivision { interfaces: [UNSIGNED_DIVISION] }
    family Cast {
        operands: { input: CASTABLE },
        results: { output: CASTABLE },
        traits: [Pure],
        format: "$input attr-dict `:` type($input) `to` type($output)",
        verify: verify_cast,
        fold: folds::cast,
    }

    /// The sum.
    op Add = "index.add": Binary + Symmetric { fold: folds::add }
    /// The difference.
    op Sub = "index.sub": Binary + Total { fold: folds::subtract }
    /// The product.
    op Mul = "index.mul": Binary + Symmetric { fold: folds::multiply }
    /// The signed quotient, rounded toward zero.
    op DivS = "index.divs": Binary + SignedDivision { fold: folds::divide_signed }
    /// The unsigned quotient, rounded down.
    op DivU = "index.divu": Binary + UnsignedDivision { fold: folds::divide_unsigned }
    /// The signed quotient, rounded up.
    op CeilDivS = "index.ceildivs": Binary + SignedDivision { fold: folds::ceil_divide_signed }
    /// The unsigned quotient, rounded up.
    op CeilDivU = "index.ceildivu": Binary + UnsignedDivision { fold: folds::ceil_divide_unsigned }
    /// The signed quotient, rounded down.
    op FloorDivS = "index.floordivs": Binary + SignedDivision { fold: folds::floor_divide_signed }
    /// The remainder with the sign of `lhs`.
    op RemS = "index.rems": Binary + SignedDivision { fold: folds::remainder_signed }
    /// The unsigned remainder.
    op RemU = "index.remu": Binary + UnsignedDivision { fold: folds::remainder_unsigned }
    /// The larger, read as signed.
    op MaxS = "index.maxs": Binary + Symmetric { fold: folds::max_signed }
    /// The larger, read as unsigned.
    op MaxU = "index.maxu": Binary + Symmetric { fold: folds::max_unsigned }
    /// The smaller, read as signed.
    op MinS = "index.mins": Binary + Symmetric { fold: folds::min_signed }
    /// The smaller, read as unsigned.
    op MinU = "index.minu": Binary + Symmetric { fold: folds::min_unsigned }
    /// A shift to the left.
    op Shl = "index.shl": Binary + Total { fold: folds::shift_left }
    /// A shift to the right that brings in copies of the sign.
    op ShrS = "index.shrs": Binary + Total { fold: folds::shift_right_signed }
    /// A shift to the right that brings in zeros.
    op ShrU = "index.shru": Binary + Total { fold: folds::shift_right_unsigned }
    /// The bits that are set in both.
    op And = "index.and": Binary + Symmetric { fold: folds::and }
    /// The bits that are set in either.
    op Or = "index.or": Binary + Symmetric { fold: folds::or }
    /// The bits that are set in just one.
    op XOr = "index.xor": Binary + Symmetric { fold: folds::xor }
    /// Turns an integer into an `index` or back, widening with the sign.
    op CastS = "index.casts": Cast {}
    /// Turns an integer into an `index` or back, widening with zeros.
    op CastU = "index.castu": Cast {}

    /// Compares indices.
    op Cmp = "index.cmp" {
        operands: { lhs = Type::index(), rhs = Type::index() },
        results: { result = Type::i1() },
        properties: { pred: Predicate },
        traits: [Pure],
        format: "`` $pred `(` $lhs `,` $rhs `)` attr-dict",
        fold: folds::compare,
        canonicalize: [folds::compare_difference],
    }

    /// The width of `index` in bits.
    op SizeOf = "index.sizeof" {
        results: { result = Type::index() },
        traits: [Pure],
        format: "attr-dict",
    }

    /// A number.
    op Constant = "index.constant" {
        results: { result = Type::index() },
        properties: { value: isize },
        traits: [Pure, ConstantLike],
        format: "attr-dict $value",
        names: name_constant,
    }

    /// A truth value, which is what a comparison folds to.
    op BoolConstant = "index.bool.constant" {
        results: { result = Type::i1() },
        properties: { value: bool },
        traits: [Pure, ConstantLike],
        format: "attr-dict $value",
        names: name_bool,
    }
}

fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    match value.ty().filter(|&own| own == ty)? {
        ty if ty.is_index() => value.as_i64().map(|value| Constant::emit(b, value as isize)),
        ty if ty == Type::i1() => value.as_bool().map(|value| BoolConstant::emit(b, value)),
        _ => None,
    }
}

fn verify_cast(op: Op, ir: &Ir) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir).ty(ir));
    ensure!(from.is_index() != to.is_index(), op, ir, "casts between index and an integer, not from {from} to {to}");
    Ok(())
}

fn name_constant(op: Constant, ir: &Ir, name: &mut Namer) {
    name(op.result(ir), &format!("idx{}", op.value(ir)));
}

fn name_bool(op: BoolConstant, ir: &Ir, name: &mut Namer) {
    name(op.result(ir), if op.value(ir) { "true" } else { "false" });
}
