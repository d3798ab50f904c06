//! Float arithmetic. Every instruction names its rounding, which keeps `ptxas` from fusing it with another.

use super::{I1, Kind, Like, Val, integer};

impl<'w> Val<'w> {
    /// The instruction `name` on this and `others`, rounded to nearest.
    pub(super) fn arithmetic(self, name: &str, others: &[Self]) -> Self {
        let (writer, mut operands) = (self.writer, [&[self], others].concat());
        let is_native = match self.kind {
            Kind::F16 => writer.chip >= 53 && !matches!(name, "div" | "sqrt"),
            Kind::BF16 => writer.chip >= 80 && name == "fma",
            _ => true,
        };
        if is_native {
            let prefix = if self.kind == Kind::BF16 { "b" } else { "" };
            return writer.compute(self.kind, &format!("{name}.rn.{prefix}f{}", self.width()), &operands);
        }
        // With more than twice the digits, rounding twice gives what rounding once does.
        let wide = if name == "fma" { Kind::F64 } else { Kind::F32 };
        operands.iter_mut().for_each(|operand| *operand = operand.to_float(wide, false));
        let mut result = operands[0].arithmetic(name, &operands[1..]);
        if name == "fma" {
            // That is not so for a product and a sum, which is rounded to the odd neighbour instead.
            let [below, above] = ["fma.rm.f64", "fma.rp.f64"].map(|opcode| writer.compute(wide, opcode, &operands));
            result = below.test("eq", above).select(result, below.bits().resize(1, false).select(below, above));
        }
        result.to_float(self.kind, false)
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: impl Like<'w>, addend: impl Like<'w>) -> Self {
        self.arithmetic("fma", &[factor.like(self), addend.like(self)])
    }

    pub fn sqrt(self) -> Self {
        self.arithmetic("sqrt", &[])
    }

    fn sign_bit(self) -> Self {
        self.writer.constant(Kind::Int(self.width()), 1 << (self.width() - 1))
    }

    pub(super) fn negated(self) -> Self {
        match self.kind.is_half() || self.known().is_some() {
            true => (self.bits() ^ self.sign_bit()).reinterpret(self.kind),
            false => self.writer.compute(self.kind, &format!("neg.f{}", self.width()), &[self]),
        }
    }

    pub fn abs(self) -> Self {
        match self.kind.is_half() || self.known().is_some() {
            true => (self.bits() & !self.sign_bit()).reinterpret(self.kind),
            false => self.writer.compute(self.kind, &format!("abs.f{}", self.width()), &[self]),
        }
    }

    pub fn with_sign_of(self, sign: Self) -> Self {
        ((self.bits() & !self.sign_bit()) | (sign.bits() & self.sign_bit())).reinterpret(self.kind)
    }

    /// `relation` is one of `setp`, such as `lt`, `ltu` or `nan`.
    pub fn test(self, relation: &str, other: impl Like<'w>) -> Self {
        let operands = [self, other.like(self)].map(Self::at_least_single);
        self.writer.compute(I1, &format!("setp.{relation}.f{}", operands[0].width()), &operands)
    }

    pub fn is_nan(self) -> Self {
        self.test("nan", self)
    }

    pub fn is_finite(self) -> Self {
        self.abs().test("lt", f64::INFINITY)
    }

    /// `name` is `min` or `max`. It passes over a NaN, and takes -0 to be less than 0.
    pub fn extremum(self, name: &str, other: impl Like<'w>) -> Self {
        let operands = [self, other.like(self)].map(Self::at_least_single);
        let result = self.writer.compute(operands[0].kind, &format!("{name}.f{}", operands[0].width()), &operands);
        result.to_float(self.kind, false)
    }

    /// Halves are rounded away from zero.
    fn round(self) -> Self {
        let (size, whole) = (self.abs(), self.abs().to_whole("rzi"));
        (size - whole).test("ge", 0.5).select(whole + 1.0, whole).with_sign_of(self)
    }

    /// Whether it is in one of LLVM's classes, which have a bit each.
    pub fn is_in_class(self, classes: u64) -> Self {
        let (size, infinity) = (self.bits() & !self.sign_bit(), self.with(f64::INFINITY).bits().constant);
        let least_normal = infinity & infinity.wrapping_neg();
        let quiet = infinity + least_normal / 2;
        let within = |start: u64, end: u64| (size - start as i64).compare("lt", (end - start) as i64, false);
        let mut result = self.writer.constant(I1, 0);
        for (bit, start, end) in [(0, infinity + 1, quiet), (1, quiet, infinity + least_normal)] {
            result = result | (within(start, end) & (classes >> bit & 1) as i64);
        }
        let bounds = [0, 1, least_normal, infinity, infinity + 1];
        for (rank, range) in bounds.windows(2).enumerate() {
            let has_sign = match (classes >> (5 - rank) & 1, classes >> (6 + rank) & 1) {
                (negative, positive) if negative == positive => result.with_bits(positive),
                (_, positive) => self.is_negative() ^ positive as i64,
            };
            result = result | (within(range[0], range[1]) & has_sign);
        }
        result
    }

    /// The op or intrinsic `name` of the llvm dialect, if its result is of the kind of its first operand.
    pub fn apply(name: &str, operands: &[Self]) -> Option<Self> {
        if operands.first()?.kind.format().is_none() {
            return integer::apply(name, operands);
        }
        Some(match (name, operands) {
            ("fadd" | "fsub" | "fmul" | "fdiv", &[a, b]) => a.arithmetic(&name[1..], &[b]),
            ("fma" | "fmuladd", &[a, b, c]) => a.fma(b, c),
            ("fneg", &[a]) => -a,
            ("fabs", &[a]) => a.abs(),
            ("sqrt", &[a]) => a.sqrt(),
            ("rsqrt", &[a]) => a.with(1.0) / a.sqrt(),
            ("copysign", &[a, b]) => a.with_sign_of(b),
            ("ceil", &[a]) => a.to_whole("rpi"),
            ("floor", &[a]) => a.to_whole("rmi"),
            ("trunc", &[a]) => a.to_whole("rzi"),
            ("roundeven" | "rint" | "nearbyint", &[a]) => a.to_whole("rni"),
            ("round", &[a]) => a.round(),
            ("minnum" | "maxnum", &[a, b]) => a.extremum(&name[..3], b),
            ("fmin" | "fmax", &[a, b]) => a.extremum(&name[1..], b),
            ("fminimum" | "fmaximum", _) => return Self::apply(&name[1..], operands),
            ("minimum" | "maximum", &[a, b]) if a.kind == Kind::F32 && a.writer.chip >= 80 => {
                a.extremum(&format!("{}.NaN", &name[..3]), b)
            }
            ("minimum" | "maximum", &[a, b]) => a.test("num", b).select(a.extremum(&name[..3], b), f64::NAN),
            _ => return crate::math::apply(name, operands),
        })
    }
}
