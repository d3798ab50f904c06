//! Binary floating-point values of every format that the IR can name.

use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};

/// How a format spends bit patterns on values that are not finite.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    /// The top exponent holds the infinities and NaNs.
    Ieee,
    /// No infinity; the pattern of all ones is NaN.
    NanAllOnes,
    /// No infinity; the pattern of a negative zero is NaN.
    NanNegativeZero,
    /// Every pattern is a number.
    None,
}

struct Layout {
    name: &'static str,
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

macro_rules! float_kinds {
    ($($kind:ident $name:literal $exponent_bits:literal $fraction_bits:literal $bias:literal $specials:ident,)*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FloatKind {
            $(#[doc = concat!("`", $name, "`")] $kind,)*
        }

        impl FloatKind {
            /// The format that the IR spells `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$kind),)*
                    _ => None,
                }
            }

            fn layout(self) -> Layout {
                match self {
                    $(Self::$kind => Layout {
                        name: $name,
                        exponent_bits: $exponent_bits,
                        fraction_bits: $fraction_bits,
                        bias: $bias,
                        specials: Specials::$specials,
                    },)*
                }
            }
        }
    };
}

float_kinds! {
    F16 "f16" 5 10 15 Ieee,
    BF16 "bf16" 8 7 127 Ieee,
    TF32 "tf32" 8 10 127 Ieee,
    F32 "f32" 8 23 127 Ieee,
    F64 "f64" 11 52 1023 Ieee,
    F80 "f80" 15 63 16383 Ieee,
    F128 "f128" 15 112 16383 Ieee,
    F8E5M2 "f8E5M2" 5 2 15 Ieee,
    F8E4M3 "f8E4M3" 4 3 7 Ieee,
    F8E3M4 "f8E3M4" 3 4 3 Ieee,
    F8E4M3FN "f8E4M3FN" 4 3 7 NanAllOnes,
    F8E5M2FNUZ "f8E5M2FNUZ" 5 2 16 NanNegativeZero,
    F8E4M3FNUZ "f8E4M3FNUZ" 4 3 8 NanNegativeZero,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 4 3 11 NanNegativeZero,
    F8E8M0FNU "f8E8M0FNU" 8 0 127 NanAllOnes,
    F6E2M3FN "f6E2M3FN" 2 3 1 None,
    F6E3M2FN "f6E3M2FN" 3 2 3 None,
    F4E2M1FN "f4E2M1FN" 2 1 1 None,
}

impl FloatKind {
    /// The type's spelling, such as `bf16`.
    pub fn name(self) -> &'static str {
        self.layout().name
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        self.layout().exponent_bits + self.exponent_shift() + u32::from(!self.is_exponent_only())
    }

    /// The number of significant bits, the leading one included.
    pub fn precision(self) -> u32 {
        self.layout().fraction_bits + 1
    }

    /// Whether the format has neither sign, zero nor subnormals.
    fn is_exponent_only(self) -> bool {
        self == Self::F8E8M0FNU
    }

    /// Where the exponent starts. x87's format stores the leading one below it.
    fn exponent_shift(self) -> u32 {
        self.layout().fraction_bits + u32::from(self == Self::F80)
    }

    fn sign_bit(self) -> u128 {
        1 << (self.layout().exponent_bits + self.exponent_shift())
    }
}

/// A floating-point value: a format and its bits. Equality compares the bits.
///
/// ```
/// use tahr_ir::{Float, FloatKind};
/// assert_eq!(Float::from_f64(FloatKind::F16, 2049.0).to_f64(), 2048.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Float {
    kind: FloatKind,
    bits: u128,
}

impl Float {
    /// The value with the given bits; those beyond the format's width are dropped.
    pub fn from_bits(kind: FloatKind, bits: u128) -> Self {
        Self { kind, bits: bits & (u128::MAX >> (128 - kind.width())) }
    }

    /// Rounds `value` to the nearest of the format, ties to even.
    pub fn from_f64(kind: FloatKind, value: f64) -> Self {
        match kind {
            FloatKind::F32 if !value.is_nan() => Self { kind, bits: (value as f32).to_bits().into() },
            _ => Self { kind: FloatKind::F64, bits: value.to_bits().into() }.convert(kind),
        }
    }

    /// Rounds an integer to the nearest of the format, ties to even.
    pub fn from_integer(kind: FloatKind, value: &IBig) -> Self {
        Self::from_ratio(kind, *value < IBig::ZERO, value.unsigned_abs(), UBig::ONE)
    }

    /// The format.
    pub fn kind(self) -> FloatKind {
        self.kind
    }

    /// The bit pattern.
    pub fn bits(self) -> u128 {
        self.bits
    }

    /// The nearest `f64`, which is exact for formats of up to 64 bits.
    pub fn to_f64(self) -> f64 {
        match self.kind {
            FloatKind::F32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.convert(FloatKind::F64).bits as u64),
        }
    }

    /// The value rounded toward zero, if it is finite.
    pub fn to_integer(self) -> Option<IBig> {
        let (significand, exponent) = self.magnitude()?;
        let (numerator, denominator) = scale(significand.into(), UBig::ONE, exponent);
        let whole = IBig::from(numerator / denominator);
        Some(if self.is_negative() { -whole } else { whole })
    }

    /// Rounds to another format, ties to even. A NaN stays a NaN with its sign and loses its payload.
    pub fn convert(self, kind: FloatKind) -> Self {
        match self.magnitude() {
            _ if kind == self.kind => self,
            Some((significand, exponent)) => {
                let (numerator, denominator) = scale(significand.into(), UBig::ONE, exponent);
                Self::from_ratio(kind, self.is_negative(), numerator, denominator)
            }
            None if self.is_nan() => Self::nan(kind).with_sign(self.is_negative()),
            None => Self::infinity(kind, self.is_negative()),
        }
    }

    /// The quiet NaN, or the largest value of a format that has no NaN.
    pub fn nan(kind: FloatKind) -> Self {
        let Layout { fraction_bits, specials, .. } = kind.layout();
        let bits = match specials {
            Specials::Ieee => Self::infinity(kind, false).bits | 1 << (fraction_bits - 1),
            Specials::NanNegativeZero => kind.sign_bit(),
            Specials::NanAllOnes | Specials::None => kind.sign_bit() - 1,
        };
        Self { kind, bits }
    }

    /// An infinity, or what overflow gives in a format that has none.
    pub fn infinity(kind: FloatKind, negative: bool) -> Self {
        let Layout { fraction_bits, specials, .. } = kind.layout();
        match specials {
            Specials::Ieee => Self { kind, bits: kind.sign_bit() - (1 << fraction_bits) }.with_sign(negative),
            _ => Self::nan(kind).with_sign(negative),
        }
    }

    /// Whether the sign bit is set.
    pub fn is_negative(self) -> bool {
        self.bits & self.kind.sign_bit() != 0
    }

    /// Whether this is a zero of either sign.
    pub fn is_zero(self) -> bool {
        matches!(self.magnitude(), Some((0, _)))
    }

    /// Whether this is not a number.
    pub fn is_nan(self) -> bool {
        self.magnitude().is_none() && !self.is_infinite()
    }

    /// Whether this is an infinity of either sign.
    pub fn is_infinite(self) -> bool {
        self.kind.layout().specials == Specials::Ieee && self == Self::infinity(self.kind, self.is_negative())
    }

    /// The same magnitude with the given sign, where the format has such a value.
    pub fn with_sign(self, negative: bool) -> Self {
        let unsigned = self.bits & (self.kind.sign_bit() - 1);
        if self.kind.is_exponent_only() || (unsigned == 0 && self.kind.layout().specials == Specials::NanNegativeZero) {
            return self;
        }
        Self { kind: self.kind, bits: if negative { unsigned | self.kind.sign_bit() } else { unsigned } }
    }

    /// A finite magnitude as `significand * 2^exponent`.
    pub(super) fn magnitude(self) -> Option<(u128, i32)> {
        let Layout { exponent_bits, fraction_bits, bias, specials, .. } = self.kind.layout();
        let unsigned = self.bits & (self.kind.sign_bit() - 1);
        let field = (unsigned >> self.kind.exponent_shift()) as i32;
        let special = match specials {
            Specials::Ieee => field == (1 << exponent_bits) - 1,
            Specials::NanAllOnes => unsigned == self.kind.sign_bit() - 1,
            Specials::NanNegativeZero => self.bits == self.kind.sign_bit(),
            Specials::None => false,
        };
        let fraction = unsigned & ((1 << fraction_bits) - 1);
        let (significand, field) = match field {
            _ if special => return None,
            0 if !self.kind.is_exponent_only() => (fraction, 1),
            _ => (fraction | 1 << fraction_bits, field),
        };
        Some((significand, field - bias - fraction_bits as i32))
    }

    /// Rounds `numerator / denominator` to the format.
    pub(super) fn from_ratio(kind: FloatKind, negative: bool, numerator: UBig, denominator: UBig) -> Self {
        let Layout { exponent_bits, fraction_bits, bias, .. } = kind.layout();
        if numerator.is_zero() {
            return Self { kind, bits: 0 }.with_sign(negative);
        }
        let estimate = numerator.bit_len() as i32 - denominator.bit_len() as i32;
        let (top, bottom) = scale(numerator.clone(), denominator.clone(), -estimate);
        let mut field = (estimate - i32::from(top < bottom) + bias).max(i32::from(!kind.is_exponent_only()));

        let (top, bottom) = scale(numerator, denominator, bias + fraction_bits as i32 - field);
        let (quotient, remainder) = top.div_rem(&bottom);
        let twice = remainder << 1;
        let round_up = twice > bottom || (twice == bottom && quotient.bit(0));
        let mut significand = u128::try_from(quotient).expect("the quotient has the format's precision");
        significand += u128::from(round_up);
        if significand >> (fraction_bits + 1) != 0 {
            significand >>= 1;
            field += 1;
        }
        if significand >> fraction_bits == 0 {
            field = 0;
        }
        if field >= 1 << exponent_bits {
            return Self::infinity(kind, negative);
        }
        let shift = kind.exponent_shift();
        let rounded = Self { kind, bits: (field as u128) << shift | (significand & ((1 << shift) - 1)) };
        if rounded.magnitude().is_some() { rounded.with_sign(negative) } else { Self::infinity(kind, negative) }
    }
}

/// Multiplies a ratio by `2^exponent`.
fn scale(numerator: UBig, denominator: UBig, exponent: i32) -> (UBig, UBig) {
    let shift = exponent.unsigned_abs() as usize;
    if exponent >= 0 { (numerator << shift, denominator) } else { (numerator, denominator << shift) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_small_value_survives_a_trip_through_f64() {
        let names = "f16 bf16 f8E5M2 f8E4M3 f8E3M4 f8E4M3FN f8E5M2FNUZ f8E4M3B11FNUZ f8E8M0FNU f6E2M3FN f4E2M1FN";
        for kind in names.split(' ').map(|name| FloatKind::from_name(name).unwrap()) {
            for value in (0..1 << kind.width()).map(|bits| Float::from_bits(kind, bits)) {
                let back = Float::from_f64(kind, value.to_f64());
                assert!(back == value || (back.is_nan() && value.is_nan()), "{value:?} became {back:?}");
            }
        }
    }

    #[test]
    fn rounding_agrees_with_the_hardware() {
        let mut bits = 1u64;
        for _ in 0..20_000 {
            bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let value = f64::from_bits((bits & !(0x7ff << 52)) | (860 + bits % 300) << 52);
            let rounded = Float::from_f64(FloatKind::F64, value).convert(FloatKind::F32);
            assert_eq!(rounded.bits(), (value as f32).to_bits().into(), "{value:e}");
            assert_eq!(Float::from_f64(FloatKind::F80, value).to_f64(), value);
        }
    }
}
