//! The functions that every program has.

use std::slice;

use tahr_dialects::math::Recipe;
use tahr_ir::{Builder, Diagnostic, Float, FloatKind, Ir, Location, Result, Value};

use super::operand::{Meaning, Operand, check_limits};
use crate::dialect::shapes::{named_axes, shape_of};
use crate::{Exp, Log, Reduction, Relu, Sqrt, build};

#[derive(Clone, Copy)]
enum Builtin {
    /// What it does to a tensor, and to a scalar.
    Elementwise(fn(&mut Builder, Value) -> Value, fn(f64) -> f64),
    Reduce(Reduction, i64),
    Transpose,
    Ge,
    Reshape,
    Permute,
    Contract,
}

const BUILTINS: [(&str, Builtin); 15] = [
    ("transpose", Builtin::Transpose),
    ("relu", Builtin::Elementwise(build::unary::<Relu>, |x| if x <= 0.0 { 0.0 } else { x })),
    ("exp", Builtin::Elementwise(build::unary::<Exp>, |x| follow(Recipe::Exp, x))),
    ("sqrt", Builtin::Elementwise(build::unary::<Sqrt>, f64::sqrt)),
    ("log", Builtin::Elementwise(build::unary::<Log>, |x| follow(Recipe::Log, x))),
    ("ge", Builtin::Ge),
    ("row_sum", Builtin::Reduce(Reduction::Sum, 1)),
    ("row_max", Builtin::Reduce(Reduction::Max, 1)),
    ("row_mean", Builtin::Reduce(Reduction::Mean, 1)),
    ("col_sum", Builtin::Reduce(Reduction::Sum, 0)),
    ("col_max", Builtin::Reduce(Reduction::Max, 0)),
    ("col_mean", Builtin::Reduce(Reduction::Mean, 0)),
    ("reshape", Builtin::Reshape),
    ("permute", Builtin::Permute),
    ("contract", Builtin::Contract),
];

/// What compiled code gives for an element of a tensor. The C library's last bit may differ from that.
fn follow(recipe: Recipe, x: f64) -> f64 {
    recipe.evaluate(Float::from_f64(FloatKind::F64, x)).expect("there is a recipe for f64").to_f64()
}

pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    BUILTINS.iter().map(|entry| entry.0)
}

/// Gives `None` if there is no such function.
pub(super) fn call(b: &mut Builder, name: &str, arguments: &[Operand]) -> Option<Result<Meaning>> {
    BUILTINS.iter().find(|entry| entry.0 == name).map(|entry| entry.1.call(b, name, arguments))
}

pub(super) fn check_count(name: &str, wanted: usize, arguments: &[Operand], call: Location) -> Result {
    if arguments.len() == wanted {
        return Ok(());
    }
    let (given, ending) = (arguments.len(), if wanted == 1 { "" } else { "s" });
    let location = arguments.get(wanted).map_or(call, |surplus| surplus.location);
    Err(Diagnostic::error(location, format_args!("'{name}' takes {wanted} argument{ending}, not {given}")))
}

impl Builtin {
    fn call(self, b: &mut Builder, name: &str, arguments: &[Operand]) -> Result<Meaning> {
        let user = format_args!("'{name}'");
        match self {
            Self::Reshape | Self::Permute if arguments.len() < 2 => {
                let rest = if let Self::Reshape = self { "sizes" } else { "axes" };
                return Err(Diagnostic::error(
                    b.location,
                    format_args!("{user} takes a tensor and then its new {rest}"),
                ));
            }
            Self::Reshape | Self::Permute => {}
            Self::Ge => check_count(name, 2, arguments, b.location)?,
            Self::Contract => check_count(name, 4, arguments, b.location)?,
            _ => check_count(name, 1, arguments, b.location)?,
        }
        let (first, rest) = (&arguments[0], &arguments[1..]);
        match self {
            Self::Elementwise(on_tensor, on_scalar) => Ok(match first.meaning {
                Meaning::Scalar(value) => Meaning::Scalar(on_scalar(value)),
                _ => Meaning::Tensor(on_tensor(b, first.tensor(user, b)?)),
            }),
            Self::Reduce(kind, axis) => first.blame(build::reduce(b, kind, first.matrix(user, b)?, axis), b),
            Self::Transpose => first.blame(build::transpose(b, first.matrix(user, b)?), b),
            Self::Ge => ge(b, first, &rest[0]),
            Self::Reshape => {
                let (input, shape) = (first.tensor(user, b)?, sizes(rest, b)?);
                check_limits(&shape, rest[0].location)?;
                rest[0].blame(build::reshape(b, input, &shape), b)
            }
            Self::Permute => {
                let input = first.tensor(user, b)?;
                rest[0].blame(build::permute(b, input, &axes(input, rest, b)?), b)
            }
            Self::Contract => {
                let side = |tensor: &Operand, list: &Operand| {
                    let tensor = tensor.tensor(user, b)?;
                    let items = if let Meaning::List(items) = &list.meaning { items } else { slice::from_ref(list) };
                    axes(tensor, items, b).map(|axes| (tensor, axes))
                };
                let ((lhs, lhs_axes), (rhs, rhs_axes)) = (side(first, &rest[0])?, side(&rest[1], &rest[2])?);
                rest[2].blame(build::contract(b, lhs, &lhs_axes, rhs, &rhs_axes), b)
            }
        }
    }
}

fn ge(b: &mut Builder, left: &Operand, right: &Operand) -> Result<Meaning> {
    if let (Meaning::Scalar(lhs), Meaning::Scalar(rhs)) = (&left.meaning, &right.meaning) {
        return Ok(Meaning::Scalar(f64::from(lhs >= rhs)));
    }
    let mut as_tensor = |operand: &Operand, other: &Operand| match operand.meaning {
        Meaning::Scalar(value) => {
            let rank = shape_of(b, other.tensor("'ge'", b)?).len();
            Ok(build::constant(b, &vec![1; rank], &[value]))
        }
        _ => operand.tensor("'ge'", b),
    };
    let (lhs, rhs) = (as_tensor(left, right)?, as_tensor(right, left)?);
    right.blame(build::ge(b, lhs, rhs), b)
}

fn sizes(items: &[Operand], ir: &Ir) -> Result<Vec<i64>> {
    let size = |item: &Operand| match item.whole_number() {
        Some(size @ 1..) => Ok(size),
        _ => Err(item.is_not("a size", "a whole number of at least 1", ir)),
    };
    items.iter().map(size).collect()
}

/// Distinct axes of `tensor`.
fn axes(tensor: Value, items: &[Operand], ir: &Ir) -> Result<Vec<i64>> {
    let mut axes = Vec::new();
    for item in items {
        axes.push(item.whole_number().ok_or_else(|| item.is_not("an axis", "a whole number", ir))?);
        named_axes(shape_of(ir, tensor), &axes).map_err(|why| item.error(why))?;
    }
    Ok(axes)
}
