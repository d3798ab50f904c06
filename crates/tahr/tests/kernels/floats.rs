//! Float ops on special values, and the math functions over their whole range.

use std::f64::consts::{FRAC_PI_2, PI};

use tahr::ir::{Float, FloatKind};

use crate::sheet::{Sheet, float_width};

const FORMATS: [(&str, FloatKind); 4] =
    [("f16", FloatKind::F16), ("bf16", FloatKind::BF16), ("f32", FloatKind::F32), ("f64", FloatKind::F64)];

fn bits(format: FloatKind, value: f64) -> u64 {
    Float::from_f64(format, value).bits() as u64
}

fn edges(format: FloatKind) -> Vec<u64> {
    let usual = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, -3.0, 0.1, 100.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let [half, one, infinity] = [0.5, 1.0, f64::INFINITY].map(|value| bits(format, value));
    let least_normal = infinity & infinity.wrapping_neg();
    usual
        .map(|value| bits(format, value))
        .into_iter()
        .chain([1, least_normal - 1, half - 1, one + 1, infinity - 1])
        .collect()
}

fn operands(sheet: &mut Sheet, ty: &str) -> [String; 3] {
    ["%a64", "%b64", "%c64"].map(|word| {
        let bits = sheet.resize(word, 64, float_width(ty));
        sheet.op(format!("llvm.bitcast {bits} : i{} to {ty}", float_width(ty)))
    })
}

fn exact((ty, format): (&str, FloatKind)) -> Sheet {
    let mut sheet = Sheet::new(Sheet::pairs(&edges(format)));
    let [a, b, c] = operands(&mut sheet, ty);
    for name in ["addf", "subf", "mulf", "divf", "remf", "minimumf", "maximumf"] {
        sheet.float(ty, 0, format!("arith.{name} {a}, {b} : {ty}"));
    }
    for name in ["minnumf", "maxnumf"] {
        // Which of two zeros they give is not specified.
        let (chosen, zero) =
            (sheet.op(format!("arith.{name} {a}, {b} : {ty}")), sheet.op(format!("arith.constant 0.0 : {ty}")));
        sheet.float(ty, 0, format!("arith.addf {chosen}, {zero} : {ty} // {name}"));
    }
    for name in ["absf", "sqrt", "rsqrt", "ceil", "floor", "trunc", "round", "roundeven", "exp", "log", "tanh"] {
        sheet.float(ty, 0, format!("math.{name} {a} : {ty}"));
    }
    sheet.float(ty, 0, format!("arith.negf {a} : {ty}"));
    sheet.float(ty, 0, format!("math.copysign {a}, {b} : {ty}"));
    sheet.float(ty, 0, format!("math.fma {a}, {b}, {c} : {ty}"));
    for name in ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno"] {
        sheet.integer(1, format!("arith.cmpf {name}, {a}, {b} : {ty}"));
    }
    for classes in (0..10).map(|bit| 1 << bit).chain([0b10_0000_0100, 0b01_1111_1000]) {
        sheet.integer(1, format!("\"llvm.intr.is.fpclass\"({a}) <{{bit = {classes} : i32}}> : ({ty}) -> i1"));
    }
    let product = sheet.op(format!("arith.mulf {a}, {b} : {ty}"));
    for (other, _) in FORMATS.into_iter().filter(|other| float_width(other.0) != float_width(ty)) {
        let name = if float_width(other) < float_width(ty) { "truncf" } else { "extf" };
        sheet.float(other, 0, format!("arith.{name} {product} : {ty} to {other}"));
    }
    let (size, bound) = (sheet.op(format!("math.absf {a} : {ty}")), sheet.op(format!("arith.constant 120.0 : {ty}")));
    let fits = sheet.op(format!("arith.cmpf olt, {size}, {bound} : {ty}"));
    let [small, positive] = [&a, &size].map(|value| sheet.op(format!("arith.select {fits}, {value}, {bound} : {ty}")));
    for width in [8, 32, 48, 64] {
        sheet.integer(width, format!("arith.fptosi {small} : {ty} to i{width}"));
        sheet.integer(width, format!("arith.fptoui {positive} : {ty} to i{width}"));
    }
    let exponent = sheet.op(format!("arith.fptosi {small} : {ty} to i32"));
    sheet.float(ty, 0, format!("math.fpowi {b}, {exponent} : {ty}, i32"));
    sheet.float(ty, 0, format!("llvm.intr.ldexp({b}, {exponent}) : ({ty}, i32) -> {ty}"));
    sheet
}

/// The C library is itself off by up to 2 ulps in some of these.
fn approximate((ty, format): (&str, FloatKind)) -> Sheet {
    let (mut rows, mut random) = (Sheet::pairs(&edges(format)), fastrand::Rng::with_seed(6));
    let hard = [PI, FRAC_PI_2, 1e9, 1e22, 709.7, 710.4, -745.0, 26.5, 1023.9];
    rows.extend(hard.map(|value| [bits(format, value); 3]));
    for scale in [1.0, 2.0, 8.0, 30.0, 1000.0].into_iter().cycle().take(500) {
        rows.push([(); 3].map(|()| bits(format, scale * (2.0 * random.f64() - 1.0))));
    }
    rows.extend((0..300).map(|_| [(); 3].map(|()| random.u64(..))));
    let mut sheet = Sheet::new(rows);
    let [a, b, _] = operands(&mut sheet, ty);
    let groups = [
        (0, "exp log tanh"),
        (1, "sin cos tan atan exp2 expm1 log2 log1p erf"),
        (2, "asin acos log10 sinh cosh asinh acosh atanh"),
        (4, "erfc cbrt"),
    ];
    for (ulps, names) in groups {
        names.split(' ').for_each(|name| sheet.float(ty, ulps, format!("math.{name} {a} : {ty}")));
    }
    for (name, ulps) in [("math.powf", 1), ("math.atan2", 1), ("arith.remf", 0)] {
        sheet.float(ty, ulps, format!("{name} {a}, {b} : {ty}"));
    }
    sheet.float(ty, 2, format!("llvm.intr.exp10({a}) : ({ty}) -> {ty}"));
    sheet
}

pub fn sheets() -> impl Iterator<Item = Sheet> {
    FORMATS.into_iter().map(exact).chain([approximate(FORMATS[3])])
}

#[test]
fn float_ops_give_the_bits_that_the_cpu_gives() {
    for format in FORMATS {
        exact(format).check(if format.0 == "f64" { &["sm_61"] } else { &["sm_61", "sm_80"] });
    }
}

#[test]
fn math_functions_agree_with_the_c_library() {
    FORMATS[2..].iter().for_each(|&format| approximate(format).check(&["sm_61"]));
}
