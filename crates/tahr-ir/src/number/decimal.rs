//! The decimal spelling of floats, digit for digit as MLIR prints them.

use std::fmt;

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::Float;

/// `digits * 10^exponent`, with no zero at the end of `digits`.
struct Decimal {
    digits: String,
    exponent: i32,
}

impl Decimal {
    /// Cuts `significand * 2^exponent` to `precision` digits. Most of the excess is truncated before the last digit
    /// is rounded, which is why `1e-6 : f32` comes out as `9.99999997E-7`; golden tests depend on that.
    fn new(significand: u128, exponent: i32, precision: usize) -> Self {
        let zeros = significand.trailing_zeros();
        let (mut value, binary) = (UBig::from(significand >> zeros), exponent + zeros as i32);
        let mut exponent = binary.min(0);
        value *= UBig::from(if binary < 0 { 5u8 } else { 2 }).pow(binary.unsigned_abs() as usize);

        let excess = value.bit_len().saturating_sub((precision * 196).div_ceil(59)) * 59 / 196;
        value /= UBig::from(10u8).pow(excess);
        exponent += excess as i32;
        let mut digits = value.to_string();
        if let Some(&first_dropped) = digits.as_bytes().get(precision) {
            let dropped = digits.len() - precision;
            exponent += dropped as i32;
            digits = (value / UBig::from(10u8).pow(dropped) + u8::from(first_dropped >= b'5')).to_string();
        }
        let kept = digits.trim_end_matches('0').len();
        exponent += (digits.len() - kept) as i32;
        digits.truncate(kept);
        Self { digits, exponent }
    }

    /// The power of ten of the first digit.
    fn scale(&self) -> i32 {
        self.exponent + self.digits.len() as i32 - 1
    }

    fn reads_back_as(&self, value: Float) -> bool {
        let digits: UBig = self.digits.parse().expect("only digits were stored");
        let power = UBig::from(10u8).pow(self.exponent.unsigned_abs() as usize);
        let (numerator, denominator) = if self.exponent < 0 { (digits, power) } else { (digits * power, UBig::ONE) };
        Float::from_ratio(value.kind(), value.is_negative(), numerator, denominator) == value
    }
}

impl Float {
    /// Six digits if they identify the value, else all its digits. `None` where only the bits in hexadecimal will do.
    pub(crate) fn decimal(self) -> Option<String> {
        let (significand, exponent) = self.magnitude()?;
        let sign = if self.is_negative() { "-" } else { "" };
        if significand == 0 {
            return Some(format!("{sign}0.000000e+00"));
        }
        let short = Decimal::new(significand, exponent, 6);
        if short.reads_back_as(self) {
            let (first, rest) = short.digits.split_at(1);
            return Some(format!("{sign}{first}.{rest:0<6}e{:+03}", short.scale()));
        }
        let precision = 2 + self.kind().precision() as usize * 59 / 196;
        let full = Decimal::new(significand, exponent, precision);
        let (digits, scale) = (&full.digits, full.scale());
        if full.exponent > 3 || scale < -3 || (full.exponent >= 0 && scale >= precision as i32) {
            let (first, rest) = digits.split_at(1);
            Some(format!("{sign}{first}.{rest:0<1}E{scale:+}"))
        } else if full.exponent >= 0 {
            None
        } else if scale >= 0 {
            let (whole, fraction) = digits.split_at(scale as usize + 1);
            Some(format!("{sign}{whole}.{fraction}"))
        } else {
            Some(format!("{sign}0.{}{digits}", "0".repeat((-scale - 1) as usize)))
        }
    }
}

impl fmt::Display for Float {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.decimal() {
            Some(text) => out.write_str(&text),
            None => write!(out, "0x{:X}", self.bits()),
        }
    }
}
