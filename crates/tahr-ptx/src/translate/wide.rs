//! Integers of 128 bits, as two words with the low one first.

use tahr_ir::{Op, Value};

use super::arithmetic::integer_relation;
use super::{Outcome, Row, Translator};
use crate::emit::Val;

type Wide<'w> = [Val<'w>; 2];

fn compare<'w>(relation: &str, a: Wide<'w>, b: Wide<'w>, signed: bool) -> Val<'w> {
    a[1].compare("eq", b[1], false).select(a[0].compare(relation, b[0], false), a[1].compare(relation, b[1], signed))
}

fn select<'w>(condition: Val<'w>, yes: Wide<'w>, no: Wide<'w>) -> Wide<'w> {
    [0, 1].map(|word| condition.select(yes[word], no[word]))
}

fn subtract<'w>(a: Wide<'w>, b: Wide<'w>) -> Wide<'w> {
    [a[0] - b[0], a[1] - b[1] - a[0].compare("lt", b[0], false).resize(64, false)]
}

fn negate_if<'w>(condition: Val<'w>, a: Wide<'w>) -> Wide<'w> {
    select(condition, subtract([a[0].with(0); 2], a), a)
}

fn shift<'w>(name: &str, [low, high]: Wide<'w>, amount: Val<'w>) -> Wide<'w> {
    let (is_short, amount) = (amount.compare("lt", 64, false), amount & 63);
    let (rest, zero) = (amount.with(64) - amount, amount.with(0));
    let (top, fill) =
        if name == "ashr" { (high.signed_shr(amount), high.signed_shr(63)) } else { (high >> amount, zero) };
    match name {
        "shl" => select(is_short, [low << amount, (high << amount) | (low >> rest)], [zero, low << amount]),
        _ => select(is_short, [(low >> amount) | (high << rest), top], [top, fill]),
    }
}

/// The quotient and the remainder, bit by bit.
fn divide<'w>(a: Wide<'w>, b: Wide<'w>, signed: bool) -> [Wide<'w>; 2] {
    let [a_sign, b_sign] = [a, b].map(|number| number[1].is_negative() & i64::from(signed));
    let (a, b, zero) = (negate_if(a_sign, a), negate_if(b_sign, b), a[0].with(0));
    let [q0, q1, r0, r1, _] = zero.writer.repeat([a[0], a[1], zero, zero, zero], |[q0, q1, r0, r1, round]| {
        let rest = [(r0 << 1) | (q1 >> 63), (r1 << 1) | (r0 >> 63)];
        let fits = r1.is_negative() | compare("ge", rest, b, false);
        let [r0, r1] = select(fits, subtract(rest, b), rest);
        let next = [(q0 << 1) | fits.resize(64, false), (q1 << 1) | (q0 >> 63), r0, r1, round + 1];
        (round.compare("lt", 127, false), next)
    });
    [negate_if(a_sign ^ b_sign, [q0, q1]), negate_if(a_sign, [r0, r1])]
}

fn binary<'w>(name: &str, a: Wide<'w>, b: Wide<'w>) -> Option<Wide<'w>> {
    Some(match name {
        "add" => [a[0] + b[0], a[1] + b[1] + a[0].with_overflow("add", b[0], false)[1].resize(64, false)],
        "sub" => subtract(a, b),
        "mul" => [a[0] * b[0], a[0].binary("mul.hi", b[0], false) + a[0] * b[1] + a[1] * b[0]],
        "and" | "or" | "xor" => [Val::apply(name, &[a[0], b[0]])?, Val::apply(name, &[a[1], b[1]])?],
        "shl" | "lshr" | "ashr" => shift(name, a, b[0]),
        "sdiv" | "udiv" | "srem" | "urem" => divide(a, b, name.starts_with('s'))[usize::from(name.ends_with("rem"))],
        "intr.smin" | "intr.umin" => select(compare("lt", a, b, name == "intr.smin"), a, b),
        "intr.smax" | "intr.umax" => select(compare("gt", a, b, name == "intr.smax"), a, b),
        _ => return None,
    })
}

impl<'w> Translator<'w> {
    pub(super) fn wide(&mut self, op: Op, name: &str) -> Outcome<'w> {
        let ir = self.ir;
        let is_wide = |value: &Value| value.ty(ir).scalar().width() == Some(128);
        if !op.operands(ir).iter().chain(op.results(ir)).any(is_wide) || name == "bitcast" {
            return Ok(None);
        }
        let (rows, mut result) = (self.rows(op)?, Row::new());
        let numbers = |position: usize| rows[position].as_chunks::<2>().0.iter().copied();
        let unsupported = || "is not supported on integers of 128 bits by the PTX back end".to_owned();
        match name {
            "zext" | "sext" => {
                for low in rows[0].iter().map(|narrow| narrow.resize(64, name == "sext")) {
                    result.extend([low, if name == "sext" { low.signed_shr(63) } else { low.with(0) }]);
                }
            }
            "trunc" => {
                let width = self.result_kind(op)?.width();
                result.extend(numbers(0).map(|number| number[0].resize(width, false)));
            }
            "icmp" => {
                let (relation, signed) = integer_relation(op, ir).ok_or_else(unsupported)?;
                result.extend(numbers(0).zip(numbers(1)).map(|(a, b)| compare(relation, a, b, signed)));
            }
            _ if rows.len() == 2 && op.operands(ir).iter().all(is_wide) => {
                for (a, b) in numbers(0).zip(numbers(1)) {
                    result.extend(binary(name, a, b).ok_or_else(unsupported)?);
                }
            }
            _ => return Err(unsupported()),
        }
        Ok(Some(result))
    }
}
