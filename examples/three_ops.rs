//! A dialect of three ops with its own tool. Try `toy opt FILE --canonicalize`.

use tahr::ir::{Attr, DialectDef, Folded, Ir, Result, constraints::SIGNLESS, ensure, ops};

static DIALECT: DialectDef = DialectDef::new("toy").ops(&[OPS]);

ops! {
    /// A number.
    op Number = "toy.number" {
        results: { result: SIGNLESS },
        properties: { value: Attr },
        types: { result = value },
        traits: [Pure, ConstantLike],
        format: "$value attr-dict",
    }
    /// The larger of two numbers.
    op Max = "toy.max" {
        operands: { lhs: SIGNLESS, rhs: SIGNLESS },
        results: { result: SIGNLESS },
        traits: [Pure, Commutative, SameOperandsAndResultType],
        format: "$lhs `or` $rhs attr-dict `:` type($result)",
        fold: fold_max,
    }
    /// Prints a number in a base.
    op Print = "toy.print" {
        operands: { input: SIGNLESS },
        properties: { base: i64 },
        format: "$input `in` `base` $base attr-dict `:` type($input)",
        verify: verify_print,
    }
}

fn fold_max(op: Max, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let (lhs, rhs) = (constants[0]?.as_i64()?, constants[1]?.as_i64()?);
    Some(if lhs < rhs { op.rhs(ir) } else { op.lhs(ir) }.into())
}

fn verify_print(op: Print, ir: &Ir) -> Result {
    let base = op.base(ir);
    ensure!((2..=36).contains(&base), op, ir, "needs a base of 2 to 36");
    Ok(())
}

fn main() -> std::process::ExitCode {
    tahr::Tool::new("toy").dialect(&DIALECT).main()
}
