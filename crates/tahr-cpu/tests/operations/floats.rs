//! Float operations and conversions.

use std::cmp::Ordering;

use tahr_ir::FloatKind::{self, BF16, F16, F32, F64};
use tahr_ir::{Float, IBig, Int};

use crate::{Case, Kind, intrinsic};

pub const SIZES: [(FloatKind, usize); 7] = [(F16, 1), (BF16, 1), (F32, 1), (F64, 1), (F16, 3), (F32, 7), (F64, 3)];

type Rule = fn(f64, f64) -> f64;

pub fn read(format: FloatKind, bits: &Int) -> Float {
    Float::from_bits(format, bits.to_u64().unwrap().into())
}

/// The first if it has `order` to the second, with -0 below +0.
fn extremum(a: f64, b: f64, order: Ordering, skips_nan: bool) -> f64 {
    match (a.is_nan(), b.is_nan()) {
        (false, false) if a.total_cmp(&b) == order => a,
        (false, true) if skips_nan => a,
        (true, _) if !skips_nan => a,
        _ => b,
    }
}

const INSTRUCTIONS: [(&str, Rule); 3] = [("fadd", |a, b| a + b), ("fdiv", |a, b| a / b), ("frem", |a, b| a % b)];

const INTRINSICS: [(&str, &[&str], Rule); 10] = [
    ("maximum", &["%a", "%b"], |a, b| extremum(a, b, Ordering::Greater, false)),
    ("minimum", &["%a", "%b"], |a, b| extremum(a, b, Ordering::Less, false)),
    ("maxnum", &["%a", "%b"], |a, b| extremum(a, b, Ordering::Greater, true)),
    ("minnum", &["%a", "%b"], |a, b| extremum(a, b, Ordering::Less, true)),
    ("maximum", &["%a", "%zero"], |a, _| extremum(a, 0.0, Ordering::Greater, false)),
    ("maxnum", &["%zero", "%a"], |a, _| extremum(a, 0.0, Ordering::Greater, true)),
    ("copysign", &["%a", "%b"], f64::copysign),
    ("sqrt", &["%a"], |a, _| a.sqrt()),
    ("round", &["%a"], |a, _| a.round()),
    ("roundeven", &["%a"], |a, _| a.round_ties_even()),
];

const CHOICES: [(&str, Rule); 4] = [
    ("olt", |a, b| if a < b { a } else { b }),
    ("ugt", |a, b| if a <= b { b } else { a }),
    ("ueq", |a, b| if a.partial_cmp(&b).is_none_or(Ordering::is_eq) { a } else { b }),
    ("ord", |a, b| if a.is_nan() || b.is_nan() { b } else { a }),
];

fn saturated(number: Float, width: u32, signed: bool) -> IBig {
    let (least, most) = match signed {
        true => (Int::signed_min(width).signed().clone(), Int::signed_max(width).signed().clone()),
        false => (IBig::ZERO, Int::new(width, -1).unsigned()),
    };
    match number.to_integer() {
        Some(exact) => exact.clamp(least, most),
        None if number.is_nan() => IBig::ZERO,
        None if number.is_negative() => least,
        None => most,
    }
}

pub fn cases(sizes: &[(FloatKind, usize)]) -> Vec<Case> {
    let mut cases = Vec::new();
    for (format, lanes) in sizes.iter().copied() {
        let (ty, truth) = (Kind::float(format, lanes), Kind::integer(1, lanes));
        let mut add = |ops: String, rule: Rule| {
            let exact = move |a: &Int, b: &Int| rule(read(format, a).to_f64(), read(format, b).to_f64());
            cases
                .push(Case::by_lane(ops, ty, ty, move |a, b| Some(Float::from_f64(format, exact(a, b)).bits().into())));
        };
        INSTRUCTIONS.into_iter().for_each(|(name, rule)| add(format!("%r = llvm.{name} %a, %b : {ty}"), rule));
        for (name, operands, rule) in INTRINSICS {
            add(format!("%zero = llvm.mlir.zero : {ty}\n%r = {}", intrinsic(name, operands, "", ty, ty)), rule);
        }
        let relu = intrinsic("maximum", &["%a", "%zero"], "<{fastmathFlags = #llvm.fastmath<nnan>}>", ty, ty);
        let numbers = format!("%c = llvm.fcmp \"ord\" %a, %a : {ty}\n%r = llvm.select %c, %m, %a : {truth}, {ty}");
        add(format!("%zero = llvm.mlir.zero : {ty}\n%m = {relu}\n{numbers}"), |a, _| if a <= 0.0 { 0.0 } else { a });
        let fused: Rule = match format {
            F32 => |a, b| (a as f32).mul_add(b as f32, b as f32).into(),
            _ => |a, b| a.mul_add(b, b),
        };
        add(format!("%r = {}", intrinsic("fma", &["%a", "%b", "%b"], "", ty, ty)), fused);
        for (name, rule) in CHOICES {
            add(format!("%c = llvm.fcmp \"{name}\" %a, %b : {ty}\n%r = llvm.select %c, %a, %b : {truth}, {ty}"), rule);
        }
        let negative_or_nan = intrinsic("is.fpclass", &["%a"], "<{bit = 63 : i32}>", ty, truth);
        cases.push(Case::by_lane(format!("%r = {negative_or_nan}"), ty, truth, move |a, _| {
            Some(u8::from(read(format, a).is_nan() || a.is_negative()).into())
        }));
        for to in [F16, BF16, F32, F64].into_iter().filter(|to| to.width() != format.width()) {
            let (name, other) = (if to.width() > format.width() { "fpext" } else { "fptrunc" }, Kind::float(to, lanes));
            let convert = move |a: &Int, _: &Int| Some(read(format, a).convert(to).bits().into());
            cases.push(Case::by_lane(format!("%r = llvm.{name} %a : {ty} to {other}"), ty, other, convert));
        }
        let widths: &[u32] = if lanes == 1 { &[1, 8, 32, 64, 130] } else { &[7, 32, 64] };
        for (&width, signed) in widths.iter().flat_map(|width| [(width, true), (width, false)]) {
            let (integer, letter) = (Kind::integer(width, lanes), if signed { 's' } else { 'u' });
            let to_integer = move |a: &Int, _: &Int| Some(saturated(read(format, a), width, signed));
            cases.push(Case::by_lane(
                format!("%r = llvm.fpto{letter}i %a : {ty} to {integer}"),
                ty,
                integer,
                to_integer,
            ));
            let to_float = move |a: &Int, _: &Int| {
                Some(Float::from_integer(format, &if signed { a.signed().clone() } else { a.unsigned() }).bits().into())
            };
            cases.push(Case::by_lane(format!("%r = llvm.{letter}itofp %a : {integer} to {ty}"), integer, ty, to_float));
        }
    }
    cases
}
