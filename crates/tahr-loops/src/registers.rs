//! The target's vector registers, and what may go into them.

use tahr_ir::{Ir, Op, Result, Type, ensure};
use tahr_rewrite::{Job, OptionDef};

#[derive(Clone, Copy)]
pub(crate) struct Registers {
    /// The width of those that hold any type.
    pub(crate) bits: u32,
    /// The width of those that only [common](is_common) ops can use.
    wide_bits: u32,
}

impl Registers {
    pub(crate) const VECTOR_BITS: OptionDef =
        OptionDef::integer("vector-bits", "128", "The width of the target's vector registers");
    pub(crate) const WIDE_BITS: OptionDef =
        OptionDef::integer("wide-bits", "0", "A greater width, for loops of common ops on 32- and 64-bit numbers");

    pub(crate) fn of(job: &Job) -> Result<Self> {
        let bits = job.integer("vector-bits");
        let wide_bits = job.integer("wide-bits").max(bits);
        let are_widths = [bits, wide_bits].iter().all(|bits| (64..=2048).contains(bits) && bits.count_ones() == 1);
        ensure!(are_widths, job.root, job.ir, "cannot be vectorised: a width must be a power of two from 64 to 2048");
        Ok(Self { bits: bits as u32, wide_bits: wide_bits as u32 })
    }

    /// The greatest wide width that `suits`, or else the ordinary one.
    pub(crate) fn widest(self, suits: impl Fn(u32) -> bool) -> u32 {
        let halving = std::iter::successors(Some(self.wide_bits), |bits| Some(bits / 2));
        halving.take_while(|&bits| bits > self.bits).find(|&bits| suits(bits)).unwrap_or(self.bits)
    }
}

pub(crate) fn is_lane_type(ty: Type) -> bool {
    [Type::i1(), Type::i8(), Type::i16(), Type::i32(), Type::i64(), Type::index(), Type::f32(), Type::f64()]
        .contains(&ty)
}

/// The widths of the numbers that an op takes and gives.
pub(crate) fn widths(ir: &Ir, op: Op) -> impl Iterator<Item = u32> {
    op.operands(ir).iter().chain(op.results(ir)).filter_map(|value| value.ty(ir).width())
}

/// Whether an op is among those that a back end has for wide registers of `bits`, as a vector op or else as it is.
pub(crate) fn is_common(ir: &Ir, op: Op, on_vectors: bool, bits: u32) -> bool {
    let has_64_bits = widths(ir, op).any(|width| width == 64);
    let types = || op.operands(ir).iter().chain(op.results(ir)).map(|value| value.ty(ir).scalar());
    let is_known = match op.name(ir).split_once('.').unwrap_or_default() {
        ("arith", "muli" | "shrsi" | "sitofp") => !on_vectors || !has_64_bits || bits >= 512,
        ("arith", "divsi" | "divui" | "remsi" | "remui") => {
            !on_vectors && op.operand(ir, 1).constant_int(ir).is_some_and(|it| it > 1 && it.count_ones() == 1)
        }
        ("arith", "addi" | "subi" | "andi" | "ori" | "xori" | "shli" | "shrui" | "cmpi" | "cmpf" | "select")
        | ("arith", "minsi" | "maxsi" | "minui" | "maxui" | "minimumf" | "maximumf" | "minnumf" | "maxnumf")
        | ("arith", "addf" | "subf" | "mulf" | "divf" | "negf" | "constant" | "bitcast")
        | ("arith", "extf" | "truncf" | "extsi" | "extui" | "trunci" | "index_cast" | "index_castui")
        | ("math", "absf" | "absi" | "fma" | "sqrt" | "copysign" | "floor" | "ceil" | "trunc" | "roundeven")
        | ("math", "exp" | "log" | "tanh")
        | ("memref" | "affine", "load" | "store" | "apply") => true,
        _ => false,
    };
    is_known && types().all(|ty| ty.width().is_some_and(|width| matches!(width, 1 | 32 | 64)))
}
