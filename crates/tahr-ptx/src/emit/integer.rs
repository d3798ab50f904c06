//! Integer arithmetic at every width up to 64.

use super::{I1, I64, Kind, Like, Space, Val};

fn letter(signed: bool) -> char {
    if signed { 's' } else { 'u' }
}

impl<'w> Val<'w> {
    /// The width at which instructions work on it.
    pub fn container(self) -> u32 {
        if self.width() <= 32 { 32 } else { 64 }
    }

    /// Truncates or extends.
    pub fn resize(self, width: u32, signed: bool) -> Self {
        let (writer, from, kind) = (self.writer, self.width(), Kind::Int(width));
        if from == width {
            return self;
        }
        if let Some(bits) = self.known() {
            let extended = if signed { ((bits << (64 - from)) as i64 >> (64 - from)) as u64 } else { bits };
            return writer.constant(kind, extended);
        }
        if from == 1 {
            return self.select(writer.constant(kind, if signed { u64::MAX } else { 1 }), 0);
        }
        if width == 1 {
            return (self & 1).compare("ne", 0, false);
        }
        let (old, new, extends) = (self.container(), if width <= 32 { 32 } else { 64 }, signed && width > from);
        let mut value = Self { kind: Kind::Int(old), ..self.in_register() };
        if extends && from < old {
            value = (value << i64::from(old - from)).signed_shr(i64::from(old - from));
        }
        if old != new {
            value = writer.compute(Kind::Int(new), &format!("cvt.{0}{new}.{0}{old}", letter(extends)), &[value]);
        }
        if width < new && (extends || width < from) {
            value = value & value.with_bits(kind.mask());
        }
        Self { kind, ..value }
    }

    pub(super) fn widened(self, signed: bool) -> Self {
        self.resize(self.container(), signed)
    }

    /// The instruction `name`, on operands that are extended to whole registers.
    pub fn binary(self, name: &str, other: impl Like<'w>, signed: bool) -> Self {
        let [left, right] = [self, other.like(self)].map(|operand| operand.widened(signed));
        let opcode = format!("{name}.{}{}", letter(signed), left.width());
        self.writer.compute(left.kind, &opcode, &[left, right]).resize(self.width(), false)
    }

    /// The register alone, or zero.
    fn variable_part(self) -> Self {
        Self { constant: 0, ..self }
    }

    fn offset_by(self, constant: u64) -> Self {
        Self { constant: self.constant.wrapping_add(constant) & self.kind.mask(), ..self }
    }

    /// A pointer on the left keeps its space.
    pub(super) fn plus(self, other: Self) -> Self {
        let sum = match (self.known(), other.known()) {
            (left, Some(right)) if left.is_some() || right == 0 || self.kind == I64 => self.offset_by(right),
            (Some(_), _) => other.plus(self),
            _ if self.kind == I64 => {
                let sum = self.variable_part().binary("add", other.variable_part(), true);
                sum.offset_by(self.constant).offset_by(other.constant)
            }
            _ => self.binary("add", other, self.width() == 32),
        };
        Self { space: self.space, ..sum }
    }

    pub(super) fn minus(self, other: Self) -> Self {
        match other.known() {
            Some(bits) => self.plus(other.with_bits(bits.wrapping_neg())),
            None => self.binary("sub", other, self.width() == self.container()),
        }
    }

    pub(super) fn times(self, other: Self) -> Self {
        match (self.known(), other.known()) {
            (Some(left), Some(right)) => self.with_bits(left.wrapping_mul(right)),
            (Some(_), None) => other.times(self),
            (None, Some(0)) => other,
            (None, Some(1)) => self,
            (None, Some(factor)) if self.constant != 0 => {
                self.variable_part().times(other).offset_by(self.constant.wrapping_mul(factor))
            }
            (None, Some(factor)) if factor.is_power_of_two() => self << i64::from(factor.ilog2()),
            _ => self.binary("mul.lo", other, self.width() == self.container()),
        }
    }

    pub(super) fn logic(self, name: &str, other: Self) -> Self {
        let apply = |left: u64, right: u64| match name {
            "and" => left & right,
            "or" => left | right,
            _ => left ^ right,
        };
        let all = self.kind.mask();
        match (self.known(), other.known()) {
            (Some(left), Some(right)) => self.with_bits(apply(left, right)),
            (Some(_), None) => other.logic(name, self),
            (None, Some(right)) if apply(0, right) == 0 && apply(all, right) == all => self,
            (None, Some(right)) if apply(0, right) == apply(all, right) => other,
            (None, Some(_)) if self.kind == I1 => self.writer.compute(I1, "not.pred", &[self]),
            _ => self.writer.compute(self.kind, &format!("{name}.{}", self.kind.register_type()), &[self, other]),
        }
    }

    /// An amount of the container's width or more shifts all bits out.
    pub(super) fn shift(self, opcode: &str, amount: Self) -> Self {
        let value = self.widened(opcode == "shr.s");
        let result = match (value.known(), amount.known(), opcode) {
            (_, Some(0), _) => return self,
            (Some(bits), Some(amount @ ..64), "shl.b") => value.with_bits(bits << amount),
            (Some(bits), Some(amount @ ..64), "shr.u") => value.with_bits(bits >> amount),
            (_, Some(amount @ ..64), "shl.b") if value.constant != 0 => value.times(value.with_bits(1 << amount)),
            _ => {
                let opcode = format!("{opcode}{}", value.width());
                self.writer.compute(value.kind, &opcode, &[value, amount.resize(32, false)])
            }
        };
        if opcode == "shr.u" && self.kind != I1 {
            Self { kind: self.kind, ..result }
        } else {
            result.resize(self.width(), false)
        }
    }

    pub fn signed_shr(self, amount: impl Like<'w>) -> Self {
        self.shift("shr.s", amount.like(self))
    }

    /// `relation` is `eq`, `ne`, `lt`, `le`, `gt` or `ge`.
    pub fn compare(self, relation: &str, other: impl Like<'w>, signed: bool) -> Self {
        let [left, right] = [self, other.like(self)].map(|operand| operand.widened(signed));
        if let (Some(left), Some(right), "eq" | "lt", false) = (left.known(), right.known(), relation, signed) {
            return self.writer.constant(I1, if relation == "eq" { left == right } else { left < right }.into());
        }
        self.writer.compute(I1, &format!("setp.{relation}.{}{}", letter(signed), left.width()), &[left, right])
    }

    pub fn is_negative(self) -> Self {
        self.bits().compare("lt", 0, true)
    }

    /// `name` is `div` or `rem`.
    pub fn divide(self, name: &str, divisor: Self, signed: bool) -> Self {
        match divisor.known().filter(|bits| bits.is_power_of_two() && !signed) {
            Some(power) if name == "div" => self >> i64::from(power.ilog2()),
            Some(power) => self & self.with_bits(power - 1),
            None => self.binary(name, divisor, signed),
        }
    }

    pub fn clamp(self, least: i64, most: i64) -> Self {
        self.binary("max", least, true).binary("min", most, true)
    }

    /// The wrapped result of `add`, `sub` or `mul`, and whether it overflowed.
    pub fn with_overflow(self, name: &str, other: Self, signed: bool) -> [Self; 2] {
        match (name, signed) {
            ("add", false) => [self + other, (self + other).compare("lt", self, false)],
            ("sub", false) => [self - other, self.compare("lt", other, false)],
            ("add", true) => [self + other, (((self + other) ^ self) & ((self + other) ^ other)).is_negative()],
            ("sub", true) => [self - other, ((self ^ other) & ((self - other) ^ self)).is_negative()],
            _ => {
                let [left, right] = [self, other].map(|operand| operand.widened(signed));
                let (low, high) = (left * right, left.binary("mul.hi", right, signed));
                let result = low.resize(self.width(), false);
                let expected = if signed { low.signed_shr(i64::from(low.width() - 1)) } else { low.with(0) };
                [result, high.compare("ne", expected, false) | result.widened(signed).compare("ne", low, false)]
            }
        }
    }

    /// The result of `add`, `sub` or `shl`, or the bound that it passed.
    pub fn saturating(self, name: &str, other: Self, signed: bool) -> Self {
        let [result, overflowed] = if name == "shl" {
            let back = if signed { (self << other).signed_shr(other) } else { (self << other) >> other };
            [self << other, back.compare("ne", self, false)]
        } else {
            self.with_overflow(name, other, signed)
        };
        let greatest = self.with_bits(self.kind.mask() >> 1);
        let bound = match name {
            _ if signed => self.is_negative().select(!greatest, greatest),
            "sub" => self.with(0),
            _ => self.with(-1),
        };
        overflowed.select(bound, result)
    }

    /// The same pointer, relative to another memory.
    pub fn in_space(self, space: Space) -> Self {
        let opcode = match (self.space, space) {
            (from, to) if from == to => return self,
            (from, Space::Generic) => format!("cvta{}.u64", from.suffix()),
            (Space::Generic, to) => format!("cvta.to{}.u64", to.suffix()),
            _ => return self.in_space(Space::Generic).in_space(space),
        };
        Self { space, ..self.writer.compute(I64, &opcode, &[self.in_register()]) }
    }
}

/// The op or intrinsic `name` of the llvm dialect, if it gives an integer of its operands' width.
pub(super) fn apply<'w>(name: &str, operands: &[Val<'w>]) -> Option<Val<'w>> {
    let signed = name.starts_with('s');
    Some(match (name, operands) {
        ("add", &[a, b]) => a + b,
        ("sub", &[a, b]) => a - b,
        ("mul", &[a, b]) => a * b,
        ("and" | "or" | "xor", &[a, b]) => a.logic(name, b),
        ("shl", &[a, b]) => a << b,
        ("lshr", &[a, b]) => a >> b,
        ("ashr", &[a, b]) => a.signed_shr(b),
        ("sdiv" | "udiv" | "srem" | "urem", &[a, b]) => a.divide(&name[1..], b, signed),
        ("smin" | "umin" | "smax" | "umax", &[a, b]) => a.binary(&name[1..], b, signed),
        ("sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" | "sshl.sat" | "ushl.sat", &[a, b]) => {
            a.saturating(&name[1..4], b, signed)
        }
        ("abs", &[a]) => a.binary("max", -a, true),
        ("ctlz", &[a]) => a.leading_zeros(),
        ("cttz", &[a]) => (!a & (a - 1)).count_ones(),
        ("ctpop", &[a]) => a.count_ones(),
        ("bitreverse", &[a]) => a.reversed(),
        ("bswap", &[a]) => a.with_bytes_swapped(),
        ("fshl" | "fshr", &[high, low, amount]) => high.funnel_shift(low, amount, name == "fshl"),
        _ => return None,
    })
}
