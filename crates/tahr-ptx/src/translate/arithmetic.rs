//! The ops that work lane by lane: arithmetic, comparisons and casts.

use tahr_dialects::llvm::{self, FastMath};
use tahr_ir::{Ir, Op};

use super::{Outcome, Row, Translator};
use crate::emit::{I1, Kind, Val};
use crate::math;

/// Applies `function` to each lane of `rows`. A row of one scalar goes with every lane.
fn by_lanes<'w, T>(rows: &[Row<'w>], function: impl Fn(&[Val<'w>]) -> Option<T>) -> Option<Vec<T>> {
    let lanes = rows.iter().map(Vec::len).max().filter(|_| !rows.iter().any(Vec::is_empty))?;
    (0..lanes).map(|lane| function(&rows.iter().map(|row| row[lane % row.len()]).collect::<Vec<_>>())).collect()
}

fn may_contract(op: Op, ir: &Ir) -> bool {
    let flags = op.attr(ir, "fastmathFlags").and_then(|flags| flags.downcast::<FastMath>());
    flags.is_some_and(|flags| flags.contains(FastMath::CONTRACT))
}

/// The relation of `setp` for a predicate of `llvm.icmp`, and whether it is signed.
pub(super) fn integer_relation(op: Op, ir: &Ir) -> Option<(&'static str, bool)> {
    let word = op.cast::<llvm::ICmp>(ir)?.predicate(ir).word();
    Some((&word[word.len() - 2..], word.starts_with('s')))
}

fn compare_floats<'w>(predicate: &str, left: Val<'w>, right: Val<'w>) -> Val<'w> {
    match (predicate, predicate.split_at(1)) {
        ("_false" | "_true", _) => left.writer.constant(I1, (predicate == "_true").into()),
        ("ord", _) => left.test("num", right),
        ("uno", _) => left.test("nan", right),
        (_, ("o", relation)) => left.test(relation, right),
        (_, (_, relation)) => left.test(&format!("{relation}u"), right),
    }
}

impl<'w> Translator<'w> {
    /// A sum or difference with a product as one instruction, if both ops allow it.
    fn contracted(&mut self, op: Op, subtracts: bool) -> Outcome<'w> {
        let ir = self.ir;
        let product = |side: usize| {
            let product = op.operand(ir, side).defined_by::<llvm::FMul>(ir)?;
            let is_allowed = may_contract(op, ir) && may_contract(*product, ir);
            (is_allowed && product.result(ir).single_use(ir).is_some()).then_some((side, *product))
        };
        let Some((side, product)) = product(0).or_else(|| product(1)) else { return Ok(None) };
        let mut rows = self.rows(product)?;
        rows.push(self.row(op.operand(ir, 1 - side))?);
        Ok(by_lanes(&rows, |x| match (subtracts, side) {
            (false, _) => Some(x[0].fma(x[1], x[2])),
            (true, 0) => Some(x[0].fma(x[1], -x[2])),
            (true, _) => Some((-x[0]).fma(x[1], x[2])),
        }))
    }

    pub(super) fn arithmetic(&mut self, op: Op, full_name: &str) -> Outcome<'w> {
        let (ir, name) = (self.ir, full_name.trim_start_matches("intr."));
        if op.results(ir).len() != 1 {
            return Ok(None);
        }
        if matches!(name, "fadd" | "fsub")
            && let Some(row) = self.contracted(op, name == "fsub")?
        {
            return Ok(Some(row));
        }
        let (rows, to, signed) = (self.rows(op)?, self.result_kind(op)?, name.starts_with('s'));
        let last = self.leaves(op.result(ir))?.last().map_or(to, |leaf| leaf.kind);
        let pair = |x: &[Val<'w>]| match name {
            "sincos" => Some([Val::apply("sin", x)?, Val::apply("cos", x)?]),
            "frexp" => {
                let (fraction, exponent) = math::frexp(x[0].to_float(Kind::F64, false));
                Some([fraction.to_float(to, false), exponent.resize(last.width(), true)])
            }
            _ => Some(x[0].with_overflow(&name.strip_suffix(".with.overflow")?[1..], x[1], signed)),
        };
        if let Some(pairs) = by_lanes(&rows, pair) {
            return Ok(Some((0..2).flat_map(|member| pairs.iter().map(move |pair| pair[member])).collect()));
        }
        Ok(by_lanes(&rows, |x| {
            Some(match full_name {
                "icmp" => integer_relation(op, ir).map(|(relation, signed)| x[0].compare(relation, x[1], signed))?,
                "fcmp" => compare_floats(op.cast::<llvm::FCmp>(ir)?.predicate(ir).word(), x[0], x[1]),
                "trunc" | "zext" | "sext" | "ptrtoint" | "ptrtoaddr" | "inttoptr" => x[0].resize(to.width(), signed),
                "fpext" | "fptrunc" | "sitofp" | "uitofp" => x[0].to_float(to, signed),
                "fptosi" | "fptoui" => x[0].to_integer(to.width(), name == "fptosi"),
                "intr.lround" | "intr.llround" | "intr.lrint" | "intr.llrint" => {
                    Val::apply(name.trim_start_matches('l'), x)?.to_integer(to.width(), true)
                }
                "intr.scmp" | "intr.ucmp" => {
                    let [above, below] =
                        ["gt", "lt"].map(|way| x[0].compare(way, x[1], signed).resize(to.width(), false));
                    above - below
                }
                "intr.is.fpclass" => x[0].is_in_class(self.number(op, "bit")?),
                "intr.ptrmask" => x[0] & x[1].resize(64, true),
                _ => Val::apply(name, x)?,
            })
        }))
    }
}
