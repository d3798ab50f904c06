//! C's math functions, for `double` and for `float`.

use super::Arguments;
use crate::scalar::{Scalar, Site, float};
use crate::{Datum, Eval, Machine};

/// The function, how many arguments it takes, and whether its result is exactly specified.
fn find(name: &str) -> Option<(Scalar, usize, bool)> {
    Some(match name {
        "sqrt" => (|x, _| float::through_f64(x, f64::sqrt), 1, true),
        "fabs" => (|x, _| float::with_sign(&x[0], false), 1, true),
        "floor" => (float::floor, 1, true),
        "ceil" => (float::ceil, 1, true),
        "trunc" => (float::trunc, 1, true),
        "round" => (float::round, 1, true),
        "roundeven" | "rint" | "nearbyint" => (float::round_even, 1, true),
        "fmod" => (float::remainder, 2, true),
        "copysign" => (float::copy_sign, 2, true),
        "fmax" => (float::max_number, 2, true),
        "fmin" => (float::min_number, 2, true),
        "fma" => (float::fused_multiply_add, 3, true),
        "pow" => (float::pow, 2, false),
        "atan2" => (float::atan2, 2, false),
        _ => return None,
    })
}

/// `None` if there is no such function.
pub(super) fn call(m: &mut Machine, name: &str, arguments: Arguments) -> Option<Eval<Datum>> {
    let (name, ty) = match name.strip_suffix('f').filter(|_| name != "erf") {
        Some(name) => (name, tahr_ir::Type::f32()),
        None => (name, tahr_ir::Type::f64()),
    };
    if let Some(function) = float::elementary(name) {
        m.approximate(ty);
        return Some(arguments.get(0).and_then(|_| float::through_f64(arguments.0, function)));
    }
    let (function, count, is_exact) = find(name)?;
    if !is_exact {
        m.approximate(ty);
    }
    Some(arguments.get(count - 1).and_then(|_| Site::of(m.module.root, m.ir).apply(function, arguments.0)))
}
