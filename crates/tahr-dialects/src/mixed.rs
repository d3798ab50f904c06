//! Lists of indices of which some are known and some are computed, such as `[%offset, 4]`.
//!
//! An op stores such a list in two parts: an `array<i64>` with [`DYNAMIC`] in the place of each value, and those values
//! as operands.

use tahr_ir::{
    Attr, Builder, DYNAMIC, DenseI64, Directive, Folded, Ir, Op, Operand, ParsedFields, Parser, PrintedFields, Printer,
    Result, Type, Value, ensure,
};

/// An index that is a number or a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mixed {
    /// A number other than [`DYNAMIC`].
    Static(i64),
    /// A value.
    Dynamic(Value),
}

impl Mixed {
    /// `number`, unless that is [`DYNAMIC`]; then what `value` gives.
    pub fn or_else(number: i64, value: impl FnOnce() -> Value) -> Self {
        if number == DYNAMIC { Self::Dynamic(value()) } else { Self::Static(number) }
    }

    /// The number, if the index is static.
    pub fn as_static(self) -> Option<i64> {
        if let Self::Static(number) = self { Some(number) } else { None }
    }

    /// The value, if the index is dynamic.
    pub fn as_value(self) -> Option<Value> {
        if let Self::Dynamic(value) = self { Some(value) } else { None }
    }

    /// The number, or [`DYNAMIC`]: what a type says of the index.
    pub fn or_dynamic(self) -> i64 {
        self.as_static().unwrap_or(DYNAMIC)
    }

    /// The number, if the index is static or its value is a constant.
    pub fn constant(self, ir: &Ir) -> Option<i64> {
        match self {
            Self::Static(number) => Some(number),
            Self::Dynamic(value) => value.constant_int(ir).filter(|&number| number != DYNAMIC),
        }
    }

    /// The same index, static if its value is a constant.
    pub fn folded(self, ir: &Ir) -> Self {
        self.constant(ir).map_or(self, Self::Static)
    }

    /// The index as a value; a number becomes an `arith.constant` of type `index`.
    pub fn materialize(self, b: &mut Builder) -> Value {
        match self {
            Self::Static(number) => b
                .constant_of(&crate::arith::DIALECT, Attr::index(number), Type::index())
                .expect("arith has constants of type index"),
            Self::Dynamic(value) => value,
        }
    }
}

impl From<i64> for Mixed {
    fn from(number: i64) -> Self {
        Self::Static(number)
    }
}

impl From<Value> for Mixed {
    fn from(value: Value) -> Self {
        Self::Dynamic(value)
    }
}

impl From<Mixed> for Folded {
    fn from(index: Mixed) -> Self {
        match index {
            Mixed::Static(number) => Attr::index(number).into(),
            Mixed::Dynamic(value) => value.into(),
        }
    }
}

/// Joins the two parts of a list. A mark that has no value, which [`verify`] refuses, is left out.
pub fn merge(values: &[Value], statics: &[i64]) -> Vec<Mixed> {
    let mut values = values.iter();
    let entry =
        |&number: &i64| if number == DYNAMIC { values.next().map(|&value| value.into()) } else { Some(number.into()) };
    statics.iter().filter_map(entry).collect()
}

/// The two parts in which an op stores `list`.
pub fn split(list: &[Mixed]) -> (Vec<Value>, DenseI64) {
    let statics: Vec<i64> = list.iter().map(|index| index.or_dynamic()).collect();
    (list.iter().filter_map(|index| index.as_value()).collect(), statics.into())
}

/// Makes static the values of `list` that are constants and that `allowed` accepts, and says whether there were any.
pub(crate) fn fold_constants(list: &mut [Mixed], ir: &Ir, allowed: impl Fn(i64) -> bool) -> bool {
    let mut changed = false;
    for index in list.iter_mut().filter(|index| index.as_value().is_some()) {
        if let Some(number) = index.constant(ir).filter(|&number| allowed(number)) {
            *index = Mixed::Static(number);
            changed = true;
        }
    }
    changed
}

/// How many entries are [`DYNAMIC`].
pub fn dynamic_count(statics: &[i64]) -> usize {
    statics.iter().filter(|&&number| number == DYNAMIC).count()
}

/// Checks that a list has a value for each mark and no more. `what` names it in the plural: `"offsets"`.
pub fn verify(op: impl Into<Op>, ir: &Ir, what: &str, values: &[Value], statics: &[i64]) -> Result {
    let (marks, given) = (dynamic_count(statics), values.len());
    ensure!(marks == given, op.into(), ir, "has {marks} dynamic {what}, but {given} operands for them");
    Ok(())
}

/// Takes a list between `open` and `close`, and gives its two parts.
fn parse(p: &mut Parser, open: &str, close: &str) -> Result<(Vec<Operand>, DenseI64)> {
    let mut operands = Vec::new();
    let statics = p.list(open, close, |p| {
        if p.at_operand() {
            operands.push(p.operand()?);
            Ok(DYNAMIC)
        } else if p.at_integer() {
            p.integer()
        } else {
            Err(p.expected("a value or an integer"))
        }
    })?;
    Ok((operands, statics.into()))
}

/// Writes a list between `open` and `close`.
pub(crate) fn print(p: &mut Printer, open: &str, close: &str, values: &[Value], statics: &[i64]) {
    p.list(open, close, merge(values, statics), |p, index| match index {
        Mixed::Static(number) => p.integer(number),
        Mixed::Dynamic(value) => p.value(value),
    });
}

fn parse_fields(p: &mut Parser, fields: &mut ParsedFields, open: &str, close: &str) -> Result {
    let (operands, statics) = parse(p, open, close)?;
    fields.set_operands(0, &operands);
    fields.set_property(1, statics);
    Ok(())
}

fn print_fields(p: &mut Printer, fields: &PrintedFields, open: &str, close: &str) {
    print(p, open, close, fields.values(0), &fields.property::<DenseI64>(1).unwrap_or_default());
}

/// `custom<mixed::SQUARE>($values, $statics)`, for `[%a, 4]`.
pub static SQUARE: Directive = Directive {
    parse: |p, fields| parse_fields(p, fields, "[", "]"),
    print: |p, fields| print_fields(p, fields, "[", "]"),
};

/// `custom<mixed::ROUND>($values, $statics)`, for `(%a, 4)`.
pub static ROUND: Directive = Directive {
    parse: |p, fields| parse_fields(p, fields, "(", ")"),
    print: |p, fields| print_fields(p, fields, "(", ")"),
};
