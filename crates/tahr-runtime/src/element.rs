//! The types of values that the runtime prints and compares.

use crate::stdio::Stream;

/// A scalar, or an element of a memref.
pub(crate) trait Element: Copy + PartialEq {
    /// Prints the value as MLIR's runner libraries do.
    fn print(self, stream: Stream);

    /// Whether `verifyMemRef` accepts `self` in place of `expected`.
    fn matches(self, expected: Self) -> bool {
        self == expected
    }
}

/// An `i8` in a memref prints as a character.
impl Element for i8 {
    fn print(self, stream: Stream) {
        stream.write(self.to_ne_bytes());
    }
}

macro_rules! decimal_elements {
    ($($type:ty),*) => {$(
        impl Element for $type {
            fn print(self, stream: Stream) {
                stream.write(self.to_string());
            }
        }
    )*};
}
decimal_elements!(i16, i32, i64, u64);

/// Prints like `%g`. The sign comes apart because widening a NaN need not preserve it.
fn print_float(negative: bool, value: f64, stream: Stream) {
    if value.is_nan() {
        return stream.write(if negative { "-nan" } else { "nan" });
    }
    let mut text = [0u8; 32];
    // SAFETY: the format takes one double, and `snprintf` stays within the given length.
    let length = unsafe { libc::snprintf(text.as_mut_ptr().cast(), text.len(), c"%g".as_ptr(), value) };
    stream.write(&text[..length as usize]);
}

macro_rules! float_elements {
    ($($type:ty: $relative_tolerance:literal),*) => {$(
        impl Element for $type {
            fn print(self, stream: Stream) {
                print_float(self.is_sign_negative(), self.into(), stream);
            }

            fn matches(self, expected: Self) -> bool {
                self.is_finite()
                    && expected.is_finite()
                    && (self - expected).abs() <= $relative_tolerance * expected.abs()
            }
        }
    )*};
}
float_elements!(f32: 1e-6, f64: 1e-12);

/// The bits of an IEEE half-precision number.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub(crate) struct F16(pub(crate) u16);

impl Element for F16 {
    fn print(self, stream: Stream) {
        let negative = self.0 >> 15 == 1;
        let exponent = self.0 >> 10 & 0x1f;
        let fraction = u64::from(self.0 & 0x3ff);
        let smallest = 1.0 / f64::from(1 << 24);
        let magnitude = match exponent {
            0 => fraction as f64 * smallest,
            0x1f if fraction == 0 => f64::INFINITY,
            0x1f => f64::NAN,
            _ => ((0x400 | fraction) << (exponent - 1)) as f64 * smallest,
        };
        print_float(negative, if negative { -magnitude } else { magnitude }, stream);
    }
}

/// The bits of a `bf16`: the upper half of an `f32`.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub(crate) struct BF16(pub(crate) u16);

impl Element for BF16 {
    fn print(self, stream: Stream) {
        f32::from_bits(u32::from(self.0) << 16).print(stream);
    }
}

/// A `complex<T>`.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub(crate) struct Complex<T> {
    real: T,
    imaginary: T,
}

impl<T: Element> Element for Complex<T> {
    fn print(self, stream: Stream) {
        stream.write("(");
        self.real.print(stream);
        stream.write(",");
        self.imaginary.print(stream);
        stream.write(")");
    }
}

/// A `vector<4x4xf32>`.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub(crate) struct Vector4x4([[f32; 4]; 4]);

impl Element for Vector4x4 {
    fn print(self, stream: Stream) {
        // The uneven spacing is MLIR's.
        for (before_row, row) in ["(", ",   ", ",   ", ",  "].into_iter().zip(self.0) {
            stream.write(before_row);
            for (before_value, value) in ["(", ", ", ", ", ", "].into_iter().zip(row) {
                stream.write(before_value);
                value.print(stream);
            }
            stream.write(")");
        }
        stream.write(")");
    }
}
