//! What an expression stands for while it is being translated.

use std::fmt::Display;

use tahr_ir::{Diagnostic, Ir, Location, Result, Value};

use crate::build::ShapeError;
use crate::dialect::shapes::{Shown, shape_of, static_count};

/// The most axes of a tensor. Each is a loop in a nest.
const MAX_RANK: usize = 32;
/// The most elements of a tensor: its bytes fill the 47 bits that an address has.
const MAX_ELEMENTS: i64 = 1 << 44;

#[derive(Clone)]
pub(super) enum Meaning {
    Scalar(f64),
    Tensor(Value),
    /// Scalars in square brackets, which only a literal can hold.
    Row(Vec<f64>),
    /// Items in parentheses, which only `contract` takes.
    List(Vec<Operand>),
}

#[derive(Clone)]
pub(super) struct Operand {
    pub meaning: Meaning,
    /// Where its expression starts.
    pub location: Location,
}

/// Refuses a shape that cannot be stored or looped over.
pub(super) fn check_limits(shape: &[i64], location: Location) -> Result {
    let problem = match static_count(shape).ok().filter(|&count| count <= MAX_ELEMENTS) {
        _ if shape.len() > MAX_RANK => format!("a tensor can have {MAX_RANK} axes, but this has {}", shape.len()),
        None => format!("the shape {} has more elements than any memory can hold", Shown(shape)),
        Some(_) => return Ok(()),
    };
    Err(Diagnostic::error(location, problem))
}

impl Operand {
    pub fn error(&self, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.location, message)
    }

    /// Says that `user` needs something else than this.
    pub fn is_not(&self, user: impl Display, wanted: impl Display, ir: &Ir) -> Diagnostic {
        let found = match &self.meaning {
            Meaning::Scalar(value) => format!("the scalar {value:?}").trim_end_matches(".0").to_owned(),
            Meaning::Tensor(tensor) => format!("tensor[{}]", Shown(shape_of(ir, *tensor))),
            Meaning::Row(_) => "a lone row; a matrix has two brackets, as in [[1, 2]]".to_owned(),
            Meaning::List(_) => "a list in parentheses".to_owned(),
        };
        self.error(format_args!("{user} needs {wanted}, but this is {found}"))
    }

    pub fn tensor(&self, user: impl Display, ir: &Ir) -> Result<Value> {
        match self.meaning {
            Meaning::Tensor(tensor) => Ok(tensor),
            _ => Err(self.is_not(user, "a tensor", ir)),
        }
    }

    pub fn matrix(&self, user: impl Display, ir: &Ir) -> Result<Value> {
        match self.meaning {
            Meaning::Tensor(tensor) if shape_of(ir, tensor).len() == 2 => Ok(tensor),
            _ => Err(self.is_not(user, "a matrix", ir)),
        }
    }

    /// Takes what a builder made, and puts a refusal down to this operand.
    pub fn blame(&self, built: Result<Value, ShapeError>, ir: &Ir) -> Result<Meaning> {
        let tensor = built.map_err(|why| self.error(why))?;
        check_limits(shape_of(ir, tensor), self.location).map(|()| Meaning::Tensor(tensor))
    }

    /// The scalar, if it is a whole number. One beyond the range of `i64` gives that end of the range.
    pub fn whole_number(&self) -> Option<i64> {
        match self.meaning {
            Meaning::Scalar(value) if value.fract() == 0.0 => Some(value as i64),
            _ => None,
        }
    }
}
