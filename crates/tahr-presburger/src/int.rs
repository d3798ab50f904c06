//! Integers that never overflow.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivEuclid, Gcd, UnsignedAbs};

/// An integer of any size. It is an `i64` until a result no longer fits one.
///
/// ```
/// use tahr_presburger::Int;
///
/// let big = Int::from(i64::MAX) * Int::from(4);
/// assert_eq!(big.to_string(), "36893488147419103228");
/// assert_eq!(big.to_i64(), None);
/// assert_eq!(big.div_floor(&Int::from(4)), i64::MAX);
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

/// `Big` holds only what `Small` cannot, so equal numbers have equal representations.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    Big(Box<IBig>),
}
use Repr::{Big, Small};

impl Int {
    /// Zero.
    pub const ZERO: Self = Self(Small(0));
    /// One.
    pub const ONE: Self = Self(Small(1));

    /// The value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Small(value) => Some(value),
            Big(_) => None,
        }
    }

    /// Whether this is 0.
    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Small(0))
    }

    /// Whether this is above 0.
    #[inline]
    pub fn is_positive(&self) -> bool {
        self.signum() > 0
    }

    /// Whether this is below 0.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.signum() < 0
    }

    /// -1, 0 or 1.
    #[inline]
    pub fn signum(&self) -> i64 {
        match &self.0 {
            Small(value) => value.signum(),
            Big(value) if **value < IBig::ZERO => -1,
            Big(_) => 1,
        }
    }

    /// The absolute value.
    #[inline]
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The quotient, rounded down. Panics if `divisor` is 0.
    #[inline]
    pub fn div_floor(&self, divisor: &Self) -> Self {
        match (&self.0, &divisor.0) {
            (Small(a), Small(b)) if *b > 0 => Self(Small(a.div_euclid(*b))),
            _ if divisor.is_negative() => (-self).slow(&-divisor, DivEuclid::div_euclid),
            _ => self.slow(divisor, DivEuclid::div_euclid),
        }
    }

    /// The quotient, rounded up. Panics if `divisor` is 0.
    pub fn div_ceil(&self, divisor: &Self) -> Self {
        -(-self).div_floor(divisor)
    }

    /// What [`div_floor`](Self::div_floor) leaves. It has the sign of `divisor`.
    pub fn mod_floor(&self, divisor: &Self) -> Self {
        self - self.div_floor(divisor) * divisor
    }

    /// The greatest common divisor, which is never negative.
    #[inline]
    pub fn gcd(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Small(a), Small(b)) => {
                let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
                while b != 0 {
                    (a, b) = (b, a % b);
                }
                a.into()
            }
            _ => self.slow(other, |a, b| a.gcd(b).into()),
        }
    }

    /// The nearest quotient, with ties rounded towards minus infinity for a positive divisor.
    pub(crate) fn div_nearest(&self, divisor: &Self) -> Self {
        (self + self - divisor).div_ceil(&(divisor + divisor))
    }

    #[inline]
    pub(crate) fn is_unit(&self) -> bool {
        matches!(self.0, Small(1 | -1))
    }

    #[inline]
    pub(crate) fn is_negation_of(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Small(a), Small(b)) => a.checked_add(*b) == Some(0),
            _ => (self + other).is_zero(),
        }
    }

    /// How many times dearer arithmetic on this is than on a small number, roughly.
    pub(crate) fn cost(&self) -> usize {
        match &self.0 {
            Small(_) => 1,
            Big(value) => {
                let words = (&**value).unsigned_abs().bit_len() / 64;
                8 * words + words * words / 8
            }
        }
    }

    /// `self += a * b`.
    #[inline]
    pub(crate) fn add_product(&mut self, a: &Self, b: &Self) {
        if let (Small(sum), Small(a), Small(b)) = (&mut self.0, &a.0, &b.0)
            && let Some(result) = a.checked_mul(*b).and_then(|product| sum.checked_add(product))
        {
            *sum = result;
        } else {
            *self = self.slow(&(a * b), |a, b| a + b);
        }
    }

    /// Reads decimal digits.
    pub(crate) fn from_digits(digits: &str) -> Option<Self> {
        digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok().map(Self::from_big))?
    }

    fn from_big(value: IBig) -> Self {
        Self(i64::try_from(&value).map_or_else(|_| Big(Box::new(value)), Small))
    }

    fn to_big(&self) -> IBig {
        match &self.0 {
            Small(value) => IBig::from(*value),
            Big(value) => (**value).clone(),
        }
    }

    #[cold]
    #[inline(never)]
    fn slow(&self, other: &Self, operation: fn(IBig, IBig) -> IBig) -> Self {
        Self::from_big(operation(self.to_big(), other.to_big()))
    }
}

macro_rules! arithmetic {
    ($($Op:ident $op:ident $Assign:ident $assign:ident $checked:ident;)*) => {$(
        impl $Op<&Int> for &Int {
            type Output = Int;
            #[inline]
            fn $op(self, other: &Int) -> Int {
                if let (Small(a), Small(b)) = (&self.0, &other.0) && let Some(result) = a.$checked(*b) {
                    return Int(Small(result));
                }
                self.slow(other, $Op::$op)
            }
        }
        arithmetic!(@forward $Op $op: Int, Int; Int, &Int; &Int, Int);
        impl<T: std::borrow::Borrow<Int>> $Assign<T> for Int {
            #[inline]
            fn $assign(&mut self, other: T) {
                *self = $Op::$op(&*self, other.borrow());
            }
        }
    )*};
    (@forward $Op:ident $op:ident: $($Left:ty, $Right:ty);*) => {$(
        impl $Op<$Right> for $Left {
            type Output = Int;
            #[inline]
            fn $op(self, other: $Right) -> Int {
                <&Int as $Op<&Int>>::$op(&self, &other)
            }
        }
    )*};
}

arithmetic! {
    Add add AddAssign add_assign checked_add;
    Sub sub SubAssign sub_assign checked_sub;
    Mul mul MulAssign mul_assign checked_mul;
}

impl Neg for &Int {
    type Output = Int;
    #[inline]
    fn neg(self) -> Int {
        &Int::ZERO - self
    }
}

impl Neg for Int {
    type Output = Int;
    #[inline]
    fn neg(self) -> Int {
        -&self
    }
}

macro_rules! conversions {
    ($($Type:ty)*) => {$(
        impl From<$Type> for Int {
            #[inline]
            fn from(value: $Type) -> Self {
                i64::try_from(value).map_or_else(|_| Self::from_big(value.into()), |value| Self(Small(value)))
            }
        }
        impl From<&$Type> for Int {
            #[inline]
            fn from(value: &$Type) -> Self {
                (*value).into()
            }
        }
    )*};
}

conversions!(i32 i64 i128 u64 usize);

impl From<&Int> for Int {
    #[inline]
    fn from(value: &Int) -> Self {
        value.clone()
    }
}

impl Default for Int {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Small(a), Small(b)) => a.cmp(b),
            _ => (self - other).signum().cmp(&0),
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq<i64> for Int {
    #[inline]
    fn eq(&self, other: &i64) -> bool {
        self.to_i64() == Some(*other)
    }
}

impl PartialOrd<i64> for Int {
    #[inline]
    fn partial_cmp(&self, other: &i64) -> Option<Ordering> {
        Some(self.cmp(&Self(Small(*other))))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Small(value) => fmt::Display::fmt(value, f),
            Big(value) => fmt::Display::fmt(value, f),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
