//! Two's-complement integers of any width.

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};

/// A bit pattern of a fixed width, read as signed or unsigned by each operation.
///
/// Arithmetic is exact on the big integers that [`signed`](Self::signed) and [`unsigned`](Self::unsigned) give, and
/// [`new`](Self::new) wraps the answer. Values of up to 128 bits allocate nothing.
///
/// ```
/// use tahr_ir::Int;
/// let sum = Int::new(8, Int::new(8, 127).signed() + 1);
/// assert_eq!((sum.to_i64(), sum.to_u64()), (Some(-128), Some(128)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    width: u32,
    signed: IBig,
}

impl Int {
    /// Wraps `value` to `width` bits.
    pub fn new(width: u32, value: impl Into<IBig>) -> Self {
        let value = value.into();
        if width == 0 {
            return Self { width, signed: IBig::ZERO };
        }
        if (&value).unsigned_abs().bit_len() < width as usize {
            return Self { width, signed: value };
        }
        let modulus = IBig::ONE << width as usize;
        let low = value & (&modulus - IBig::ONE);
        let signed = if low.bit(width as usize - 1) { low - modulus } else { low };
        Self { width, signed }
    }

    /// The most negative value of a width.
    pub fn signed_min(width: u32) -> Self {
        Self::new(width, IBig::ONE << width.saturating_sub(1) as usize)
    }

    /// The most positive value of a width.
    pub fn signed_max(width: u32) -> Self {
        Self::new(width, Self::signed_min(width).signed - 1)
    }

    /// Reads `width` bits from little-endian bytes.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        Self::new(width, UBig::from_le_bytes(bytes))
    }

    /// Appends the bits as `size` little-endian bytes, padded with zeros.
    pub fn write_le_bytes(&self, size: usize, out: &mut Vec<u8>) {
        let end = out.len() + size;
        match self.to_u64() {
            Some(small) => out.extend(small.to_le_bytes()),
            None => out.extend(self.unsigned().unsigned_abs().to_le_bytes()),
        }
        out.resize(end, 0);
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The value with the top bit read as a sign.
    pub fn signed(&self) -> &IBig {
        &self.signed
    }

    /// The value with the top bit read as a magnitude.
    pub fn unsigned(&self) -> IBig {
        if self.is_negative() { &self.signed + (IBig::ONE << self.width as usize) } else { self.signed.clone() }
    }

    /// The signed value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        i64::try_from(&self.signed).ok()
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        u64::try_from(self.unsigned()).ok()
    }

    /// Whether the top bit is set.
    pub fn is_negative(&self) -> bool {
        self.signed < IBig::ZERO
    }

    /// Whether no bit is set.
    pub fn is_zero(&self) -> bool {
        self.signed.is_zero()
    }

    /// Whether only the lowest bit is set.
    pub fn is_one(&self) -> bool {
        self.signed.is_one() || (self.width == 1 && self.is_negative())
    }

    /// Whether every bit is set.
    pub fn is_all_ones(&self) -> bool {
        self.signed == IBig::NEG_ONE
    }
}
