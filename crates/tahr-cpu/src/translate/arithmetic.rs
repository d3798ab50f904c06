//! Arithmetic, comparisons and casts.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use smallvec::smallvec;
use tahr_dialects::llvm::{self, FCmpPredicate, FastMath, ICmpPredicate};
use tahr_ir::{Ir, Op};

use super::{Outcome, Row, Translator, one};
use crate::emit::{Element, Extremum, Relaxed, Shape, Val};

/// The intrinsics that call the C library's function of the same name.
const MATH_FUNCTIONS: [&str; 17] = [
    "exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh",
    "cosh", "tanh", "pow",
];

/// The commutative integer operation that intrinsics and reductions call `name`.
pub(super) fn integer_combiner<'e>(name: &str) -> Option<fn(Val<'e>, Val<'e>) -> Val<'e>> {
    Some(match name {
        "add" => |left, right| left + right,
        "mul" => |left, right| left * right,
        "and" => |left, right| left & right,
        "or" => |left, right| left | right,
        "xor" => |left, right| left ^ right,
        "smin" => |left, right| left.preferring(IntCC::SignedLessThan, right),
        "smax" => |left, right| left.preferring(IntCC::SignedGreaterThan, right),
        "umin" => |left, right| left.preferring(IntCC::UnsignedLessThan, right),
        "umax" => |left, right| left.preferring(IntCC::UnsignedGreaterThan, right),
        _ => return None,
    })
}

/// The minimum or maximum of floats that intrinsics, reductions and atomics call `name`.
pub(crate) fn extremum(name: &str) -> Option<Extremum> {
    let (greatest, skips_nan) = match name {
        "maxnum" | "fmax" => (true, true),
        "minnum" | "fmin" => (false, true),
        "maximum" | "fmaximum" => (true, false),
        "minimum" | "fminimum" => (false, false),
        _ => return None,
    };
    Some(Extremum { greatest, skips_nan })
}

pub(crate) fn relaxed(op: Op, ir: &Ir) -> Relaxed {
    let flags = op.attr(ir, "fastmathFlags").and_then(|flags| flags.downcast::<FastMath>());
    let has = |flag| flags.is_some_and(|flags| flags.contains(flag));
    Relaxed { no_nans: has(FastMath::NNAN), no_signed_zeros: has(FastMath::NSZ), reassociate: has(FastMath::REASSOC) }
}

fn integer_condition(predicate: ICmpPredicate) -> IntCC {
    match predicate {
        ICmpPredicate::Eq => IntCC::Equal,
        ICmpPredicate::Ne => IntCC::NotEqual,
        ICmpPredicate::Slt => IntCC::SignedLessThan,
        ICmpPredicate::Sle => IntCC::SignedLessThanOrEqual,
        ICmpPredicate::Sgt => IntCC::SignedGreaterThan,
        ICmpPredicate::Sge => IntCC::SignedGreaterThanOrEqual,
        ICmpPredicate::Ult => IntCC::UnsignedLessThan,
        ICmpPredicate::Ule => IntCC::UnsignedLessThanOrEqual,
        ICmpPredicate::Ugt => IntCC::UnsignedGreaterThan,
        ICmpPredicate::Uge => IntCC::UnsignedGreaterThanOrEqual,
    }
}

fn compare_floats<'e>(predicate: FCmpPredicate, left: Val<'e>, right: Val<'e>) -> Val<'e> {
    let condition = match predicate {
        FCmpPredicate::False => return left.emitter.integer(left.shape.truth(), 0),
        FCmpPredicate::True => return left.emitter.integer(left.shape.truth(), 1),
        FCmpPredicate::Oeq => FloatCC::Equal,
        FCmpPredicate::Ogt => FloatCC::GreaterThan,
        FCmpPredicate::Oge => FloatCC::GreaterThanOrEqual,
        FCmpPredicate::Olt => FloatCC::LessThan,
        FCmpPredicate::Ole => FloatCC::LessThanOrEqual,
        FCmpPredicate::One => FloatCC::OrderedNotEqual,
        FCmpPredicate::Ord => FloatCC::Ordered,
        FCmpPredicate::Ueq => FloatCC::UnorderedOrEqual,
        FCmpPredicate::Ugt => FloatCC::UnorderedOrGreaterThan,
        FCmpPredicate::Uge => FloatCC::UnorderedOrGreaterThanOrEqual,
        FCmpPredicate::Ult => FloatCC::UnorderedOrLessThan,
        FCmpPredicate::Ule => FloatCC::UnorderedOrLessThanOrEqual,
        FCmpPredicate::Une => FloatCC::NotEqual,
        FCmpPredicate::Uno => FloatCC::Unordered,
    };
    left.compare_floats(condition, right)
}

/// The nearest number that a C `int` holds.
fn clamped_to_int(mut number: Val) -> Val {
    if number.width() > 32 {
        number = number.preferring(IntCC::SignedGreaterThan, number.int(i32::MIN.into()));
        number = number.preferring(IntCC::SignedLessThan, number.int(i32::MAX.into()));
    }
    number.resize(32, true)
}

impl<'e> Translator<'e> {
    pub(super) fn integer(&mut self, op: Op, name: &str) -> Outcome<'e> {
        let name = name.trim_start_matches("intr.");
        let at = |position| self.operand(op, position);
        if let Some(combine) = integer_combiner(name) {
            return one(combine(at(0), at(1)));
        }
        let signed = name.starts_with('s');
        let checked = |opcode| Ok(Some(Row::from(at(0).with_overflow(opcode, at(1), signed))));
        one(match name {
            "icmp" => {
                let predicate = op.cast::<llvm::ICmp>(self.ir).ok_or("is unknown")?.predicate(self.ir);
                at(0).compare(integer_condition(predicate), at(1))
            }
            "sub" => at(0) - at(1),
            "shl" => at(0) << at(1),
            "lshr" => at(0) >> at(1),
            "ashr" => at(0).signed_shr(at(1)),
            "udiv" => at(0).divide(Opcode::Udiv, at(1)),
            "sdiv" => at(0).divide(Opcode::Sdiv, at(1)),
            "urem" => at(0).divide(Opcode::Urem, at(1)),
            "srem" => at(0).divide(Opcode::Srem, at(1)),
            "abs" => at(0).abs(),
            "ctlz" => at(0).leading_zeros(),
            "cttz" => at(0).trailing_zeros(),
            "ctpop" => at(0).count_ones(),
            "bswap" => at(0).reversed(Opcode::Bswap),
            "bitreverse" => at(0).reversed(Opcode::Bitrev),
            "fshl" | "fshr" => at(0).funnel_shift(at(1), at(2), name == "fshl"),
            "sadd.sat" | "uadd.sat" => at(0).saturating(Opcode::Iadd, at(1), signed),
            "ssub.sat" | "usub.sat" => at(0).saturating(Opcode::Isub, at(1), signed),
            "sshl.sat" | "ushl.sat" => at(0).saturating(Opcode::Ishl, at(1), signed),
            "scmp" => at(0).three_way_compare(IntCC::SignedLessThan, at(1), self.result_shape(op)?.width()),
            "ucmp" => at(0).three_way_compare(IntCC::UnsignedLessThan, at(1), self.result_shape(op)?.width()),
            "ptrmask" if at(0).shape.lanes == at(1).shape.lanes => at(0) & at(1).resize(64, true),
            "sadd.with.overflow" | "uadd.with.overflow" => return checked(Opcode::Iadd),
            "ssub.with.overflow" | "usub.with.overflow" => return checked(Opcode::Isub),
            "smul.with.overflow" | "umul.with.overflow" => return checked(Opcode::Imul),
            _ => return Ok(None),
        })
    }

    pub(super) fn float(&mut self, op: Op, name: &str) -> Outcome<'e> {
        let (ir, emitter, name) = (self.ir, self.emitter, name.strip_prefix("intr.").unwrap_or(name));
        let at = |position| self.operand(op, position);
        let all = || (0..op.operands(ir).len()).map(at).collect::<Vec<_>>();
        if let Some(kind) = extremum(name) {
            return one(at(0).extremum(kind, relaxed(op, ir), at(1)));
        }
        one(match name {
            "fadd" => at(0).float_binary(Opcode::Fadd, at(1)),
            "fsub" => at(0).float_binary(Opcode::Fsub, at(1)),
            "fmul" => at(0).float_binary(Opcode::Fmul, at(1)),
            "fdiv" => at(0).float_binary(Opcode::Fdiv, at(1)),
            "frem" => Val::math_call("fmod", &[at(0), at(1)]),
            "fneg" => at(0).negated(),
            "fcmp" => compare_floats(op.cast::<llvm::FCmp>(ir).ok_or("is unknown")?.predicate(ir), at(0), at(1)),
            "fabs" => at(0).magnitude(),
            "copysign" => at(0).copy_sign(at(1)),
            "sqrt" => at(0).float_unary(Opcode::Sqrt),
            "ceil" => at(0).float_unary(Opcode::Ceil),
            "floor" => at(0).float_unary(Opcode::Floor),
            "trunc" if op.is::<llvm::FTrunc>(ir) => at(0).float_unary(Opcode::Trunc),
            "roundeven" | "rint" | "nearbyint" => at(0).float_unary(Opcode::Nearest),
            "round" => at(0).round(),
            "lround" | "llround" => at(0).round().to_integer(self.result_shape(op)?.width(), true),
            "lrint" | "llrint" => at(0).float_unary(Opcode::Nearest).to_integer(self.result_shape(op)?.width(), true),
            "fmuladd" if !emitter.machine.has_fma => {
                at(0).float_binary(Opcode::Fmul, at(1)).float_binary(Opcode::Fadd, at(2))
            }
            "fma" | "fmuladd" => at(0).fused_multiply_add(at(1), at(2)),
            "powi" => at(0).integer_power(at(1)),
            "ldexp" => Val::math_call("ldexp", &[at(0), clamped_to_int(at(1))]),
            "is.fpclass" => at(0).is_in_class(self.number(op, "bit")?.into()),
            "sincos" => return Ok(Some(["sin", "cos"].map(|name| Val::math_call(name, &all())).into())),
            "frexp" => {
                let (number, place, mut exponents) = (at(0), emitter.stack_space(4, 4), Vec::new());
                let fraction = number.map_lanes(|lane| {
                    let fraction = Val::math_call("frexp", &[lane, place]);
                    exponents.push(place.load(Shape::new(Element::Int(32), 1), 0));
                    fraction
                });
                let width = self.leaves(op.result(ir))?.last().map_or(32, |leaf| leaf.shape.width());
                return Ok(Some(smallvec![fraction, Val::from_lanes(&exponents).resize(width, true)]));
            }
            _ if MATH_FUNCTIONS.contains(&name) => Val::math_call(name, &all()),
            _ => return Ok(None),
        })
    }

    pub(super) fn cast(&mut self, op: Op, name: &str) -> Outcome<'e> {
        let (source, to) = (|| self.operand(op, 0), || self.result_shape(op));
        one(match name {
            "trunc" | "zext" | "ptrtoint" | "ptrtoaddr" | "inttoptr" => source().resize(to()?.width(), false),
            "sext" => source().resize(to()?.width(), true),
            "fpext" | "fptrunc" => source().to_float(to()?.element),
            "sitofp" | "uitofp" => source().integer_to_float(to()?.element, name == "sitofp"),
            "fptosi" | "fptoui" => source().to_integer(to()?.width(), name == "fptosi"),
            "bitcast"
                if !llvm::is_aggregate(op.operand(self.ir, 0).ty(self.ir)) && source().shape.bits() == to()?.bits() =>
            {
                source().bitcast(to()?)
            }
            "bitcast" => return Err("casts between types of different sizes".into()),
            _ => return Ok(None),
        })
    }
}
