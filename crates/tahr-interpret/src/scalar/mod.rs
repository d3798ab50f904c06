//! Arithmetic on single numbers, and its spread over the lanes of vectors.

pub(crate) mod bits;
pub(crate) mod float;
pub(crate) mod integer;

use smallvec::SmallVec;
use tahr_dialects::{arith, llvm};
use tahr_ir::{Attr, Ir, Location, Op, Property, Type};

use crate::{Datum, Eval, Fault, Machine, Poison};

/// A function of scalars.
pub(crate) type Scalar = fn(&[Datum], &Site) -> Eval<Datum>;

/// What an op says about its arithmetic, in whichever dialect's words.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    /// The type of a lane of the first result.
    pub ty: Type,
    pub location: Location,
    /// The number of the comparison, which arith and llvm agree on.
    pub predicate: u8,
    pub rounding: u8,
    pub no_signed_wrap: bool,
    pub no_unsigned_wrap: bool,
    /// The op's one further promise: `exact`, `disjoint`, `nneg`, or that its operand is not zero or the least.
    pub promise: bool,
    pub no_nan: bool,
    pub no_infinity: bool,
    /// Whether fastmath flags allow more than one answer.
    pub is_loose: bool,
}

impl Site {
    pub fn of(op: Op, ir: &Ir) -> Self {
        let attr = |name| op.attr(ir, name);
        let (high, low) = (
            attr("overflowFlags").and_then(arith::Overflow::from_attr),
            attr("overflowFlags").and_then(llvm::Overflow::from_attr),
        );
        let wraps = |a, b| high.is_some_and(|flags| flags.contains(a)) || low.is_some_and(|flags| flags.contains(b));
        let (high, low) = (
            attr("fastmath").and_then(arith::FastMath::from_attr),
            attr("fastmathFlags").and_then(llvm::FastMath::from_attr),
        );
        let fast = |a, b| high.is_some_and(|flags| flags.contains(a)) || low.is_some_and(|flags| flags.contains(b));
        let index_predicate = || Some(tahr_dialects::index::Predicate::from_attr(attr("pred")?)? as i64);
        let is_set = |name| attr(name).is_some_and(|flag| flag.as_int().is_none_or(|flag| !flag.is_zero()));
        Self {
            ty: op.results(ir).first().map_or_else(Type::none, |result| result.ty(ir).scalar()),
            location: op.location(ir),
            predicate: attr("predicate").and_then(Attr::as_i64).or_else(index_predicate).unwrap_or(0) as u8,
            rounding: attr("roundingmode").and_then(Attr::as_i64).unwrap_or(0) as u8,
            no_signed_wrap: wraps(arith::Overflow::NSW, llvm::Overflow::NSW),
            no_unsigned_wrap: wraps(arith::Overflow::NUW, llvm::Overflow::NUW),
            promise: ["isExact", "isDisjoint", "nonNeg", "is_zero_poison", "is_int_min_poison"].into_iter().any(is_set),
            no_nan: fast(arith::FastMath::NNAN, llvm::FastMath::NNAN),
            no_infinity: fast(arith::FastMath::NINF, llvm::FastMath::NINF),
            is_loose: fast(arith::FastMath::REASSOC, llvm::FastMath::REASSOC)
                || fast(arith::FastMath::CONTRACT, llvm::FastMath::CONTRACT)
                || fast(arith::FastMath::NSZ, llvm::FastMath::NSZ)
                || fast(arith::FastMath::ARCP, llvm::FastMath::ARCP)
                || fast(arith::FastMath::AFN, llvm::FastMath::AFN),
        }
    }

    pub fn width(&self) -> u32 {
        bits::width(self.ty).unwrap_or(64)
    }

    pub fn poison(&self, cause: &'static str) -> Eval<Datum> {
        Ok(Datum::Poison(Poison::new(cause, self.location)))
    }

    /// Applies `function`, unless an operand is poison or breaks a fastmath promise.
    pub fn apply(&self, function: Scalar, operands: &[Datum]) -> Eval<Datum> {
        if let Some(poison) = operands.iter().find(|operand| operand.is_poison()) {
            return Ok(poison.clone());
        }
        let result = function(operands, self)?;
        let is_ruled_out = |value: &Datum| matches!(value, Datum::Float(x) if (self.no_nan && x.is_nan()) || (self.no_infinity && x.is_infinite()));
        if (self.no_nan || self.no_infinity) && operands.iter().chain([&result]).any(is_ruled_out) {
            return self.poison("a NaN or an infinity that fastmath flags rule out");
        }
        Ok(result)
    }

    pub fn join(&self, function: Scalar, left: &Datum, right: &Datum) -> Eval<Datum> {
        self.apply(function, &[left.clone(), right.clone()])
    }
}

impl Machine<'_> {
    /// Applies `function` to the op's operands lane by lane. A scalar operand goes with every lane.
    pub(crate) fn map_lanes(&mut self, op: Op, function: impl Fn(&[Datum], &Site) -> Eval<Datum>) -> Eval<Datum> {
        let site = self.site(op)?;
        if site.is_loose {
            self.approximate(self.operand_type(op, 0));
            self.approximate(site.ty);
        }
        let operands: SmallVec<[Datum; 3]> =
            op.operands(self.ir).iter().map(|&value| self.get(value).clone()).collect();
        let is_shaped = |operand: &Datum| matches!(operand, Datum::List(_) | Datum::Tensor(_));
        let Some(model) = operands.iter().find(|operand| is_shaped(operand)) else { return function(&operands, &site) };
        if let Datum::Tensor(first) = model
            && operands.iter().any(|other| matches!(other, Datum::Tensor(other) if other.shape != first.shape))
        {
            return Err(Fault::undefined("the operands have different shapes"));
        }
        let lanes = (0..model.lanes().len()).map(|lane| {
            let pick = |operand: &Datum| operand.lanes()[if is_shaped(operand) { lane } else { 0 }].clone();
            function(&operands.iter().map(pick).collect::<SmallVec<[Datum; 3]>>(), &site)
        });
        match model {
            Datum::Tensor(tensor) => Ok(Datum::tensor(tensor.shape.clone(), lanes.collect::<Eval<_>>()?)),
            _ => lanes.collect(),
        }
    }
}

/// How a reduction or an atomic update joins the old value with the new, by any dialect's word for it.
pub(crate) fn combiner(word: &str, ty: Type) -> Eval<Scalar> {
    Ok(match (word, ty.scalar().is_float()) {
        ("assign" | "xchg", _) => |x, _| Ok(x[1].clone()),
        ("add" | "addf" | "fadd", true) => float::add,
        ("fsub", true) => float::subtract,
        ("mul" | "mulf" | "fmul", true) => float::multiply,
        ("maximumf" | "fmaximum", true) => float::maximum,
        ("minimumf" | "fminimum", true) => float::minimum,
        ("maxnumf" | "fmax", true) => float::max_number,
        ("minnumf" | "fmin", true) => float::min_number,
        ("add" | "addi", false) => integer::add,
        ("sub", false) => integer::subtract,
        ("mul" | "muli", false) => integer::multiply,
        ("and" | "andi" | "_and", false) => integer::and,
        ("or" | "ori" | "_or", false) => integer::or,
        ("xor" | "xori" | "_xor", false) => integer::xor,
        ("maxs" | "maxsi" | "max" | "smax", false) => integer::max_signed,
        ("mins" | "minsi" | "min" | "smin", false) => integer::min_signed,
        ("maxu" | "maxui" | "umax", false) => integer::max_unsigned,
        ("minu" | "minui" | "umin", false) => integer::min_unsigned,
        ("nand", false) => |x, _| integer::unsigned(x, |a, b| !(a & b)),
        ("uinc_wrap", false) => |x, _| integer::unsigned(x, |a, b| if a >= b { 0.into() } else { a + 1 }),
        ("udec_wrap", false) => |x, _| integer::unsigned(x, |a, b| if a.is_zero() || a > b { b } else { a - 1 }),
        ("usub_cond", false) => |x, _| integer::unsigned(x, |a, b| if a >= b { a - b } else { a }),
        ("usub_sat", false) => |x, _| integer::unsigned(x, |a, b| (a - b).max(0.into())),
        _ => return Err(Fault::unsupported(format_args!("combine {ty} by '{word}'"))),
    })
}

/// The value that a reduction of nothing gives, for a word of [`combiner`].
pub(crate) fn neutral(word: &str, ty: Type) -> Eval<Datum> {
    crate::representation::filled(ty, &mut |lane| {
        let width = lane.width().unwrap_or(64);
        Ok(match (word, lane.as_float()) {
            ("mul" | "mulf", Some(kind)) => Datum::float(kind, 1.0),
            ("maximumf", Some(kind)) => Datum::float(kind, f64::NEG_INFINITY),
            ("minimumf", Some(kind)) => Datum::float(kind, f64::INFINITY),
            ("maxnumf" | "minnumf", Some(kind)) => Datum::float(kind, f64::NAN),
            (_, Some(kind)) => Datum::float(kind, 0.0),
            ("mul" | "muli", None) => Datum::int(width, 1),
            ("and" | "andi" | "minu" | "minui", None) => Datum::int(width, -1),
            ("maxs" | "maxsi", None) => Datum::Int(tahr_ir::Int::signed_min(width)),
            ("mins" | "minsi", None) => Datum::Int(tahr_ir::Int::signed_max(width)),
            _ => Datum::int(width, 0),
        })
    })
}
