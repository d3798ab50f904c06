//! Printing, counting lanes, and the one arithmetic op.

use tahr_ir::{Directive, Ir, Result, Type, TypeConstraint, ensure, ops};

use super::{DIALECT, Punctuation};

const FLOATS: TypeConstraint = TypeConstraint::new("a vector of floats", |ty| ty.is_vector() && ty.scalar().is_float());
const INDICES: TypeConstraint = TypeConstraint::new("a vector of index of rank 1", |ty| {
    ty.is_vector() && ty.rank() == Some(1) && ty.scalar().is_index()
});
const PRINTABLE: TypeConstraint =
    TypeConstraint::new("a number or a vector", |ty| ty.is_vector() || ty.is_integer_or_index() || ty.is_float());

ops! {
    /// `lhs * rhs + acc`, rounded once.
    op Fma = "vector.fma" {
        operands: { lhs: FLOATS, rhs: FLOATS, acc: FLOATS },
        results: { result: FLOATS },
        traits: [Pure, Elementwise, SameOperandsAndResultType],
        format: "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)",
    }

    /// Writes to standard output a value and punctuation, or a string just as it is.
    op Print = "vector.print" {
        operands: { source?: PRINTABLE },
        properties: { punctuation: Punctuation = Punctuation::NewLine, stringLiteral?: &'static [u8] },
        effects: [write],
        format: "($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation)
                 `` custom<END>(ref($source)) attr-dict",
        verify: verify_print,
    }

    /// The factor by which the hardware multiplies the size of a scalable dimension.
    op VScale = "vector.vscale" {
        results: { res = Type::index() },
        traits: [Pure],
        format: "attr-dict",
        names: "vscale",
    }

    /// The vector `0, 1, 2, ...`.
    op Step = "vector.step" {
        results: { result: INDICES },
        traits: [Pure],
        format: "attr-dict `:` type($result)",
    }
}

/// MLIR takes the next op's result for the operand of a bare `vector.print`, unless something stands between them.
static END: Directive = Directive {
    parse: |_, _| Ok(()),
    print: |p, fields| {
        let (op, ir) = (Print(fields.op()), p.ir());
        let is_bare = prints_only_newline(op, ir) && op.string_literal(ir).is_none() && op.attributes(ir).is_empty();
        if is_bare && op.next(ir).is_some_and(|next| !next.results(ir).is_empty()) {
            p.text(" punctuation <newline>");
        }
    },
};

fn prints_only_newline(op: Print, ir: &Ir) -> bool {
    op.source(ir).is_none() && op.punctuation(ir) == Punctuation::NewLine
}

fn verify_print(op: Print, ir: &Ir) -> Result {
    let fits = op.string_literal(ir).is_none() || prints_only_newline(op, ir);
    ensure!(fits, op, ir, "prints a string with no value and no punctuation");
    Ok(())
}
