//! `vprintf`. As with CUDA, the host's C library formats each conversion.

use std::ffi::{c_char, c_int, c_longlong};

use super::builtin::Reader;
use crate::error::{Result, bail};
use crate::types::{Kind, Type};

const WIDEST_FIELD: i64 = 1 << 16;

enum Argument {
    Character(c_int),
    Integer(c_longlong),
    Float(f64),
    /// With its zero byte.
    String(Vec<u8>),
}

/// The arguments in device memory, each aligned to its size.
struct Arguments {
    next: u64,
    count: u64,
}

impl Arguments {
    fn take(&mut self, reader: &mut Reader, size: usize) -> Result<u64> {
        let address = self.next.checked_next_multiple_of(size as u64).unwrap_or(0);
        (self.next, self.count) = (address.wrapping_add(size as u64), self.count + 1);
        reader.number(address, size)
    }

    /// A width or a precision: digits, or `*` for an argument.
    fn field(&mut self, reader: &mut Reader, rest: &mut &[u8]) -> Result<i64> {
        let value = if take_while(rest, |byte| byte == b'*').is_empty() {
            let digits = take_while(rest, |byte| byte.is_ascii_digit());
            digits.iter().fold(0i64, |value, digit| value.saturating_mul(10).saturating_add((digit - b'0').into()))
        } else {
            (self.take(reader, 4)? as i32).into()
        };
        if value.abs() > WIDEST_FIELD {
            bail!(Undefined, "printf cannot pad to {value} characters");
        }
        Ok(value)
    }
}

fn take_while<'a>(rest: &mut &'a [u8], test: impl Fn(u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|&&byte| test(byte)).count());
    taken
}

/// The text, and the number of arguments in it.
pub(super) fn format(reader: &mut Reader, format: u64, buffer: u64) -> Result<(Vec<u8>, u64)> {
    let format = reader.string(format, usize::MAX)?;
    let (mut rest, mut text, mut arguments) = (&format[..], Vec::new(), Arguments { next: buffer, count: 0 });
    loop {
        text.extend(take_while(&mut rest, |byte| byte != b'%'));
        let start = rest;
        if rest.split_off_first().is_none() {
            return Ok((text, arguments.count));
        }
        let flags = take_while(&mut rest, |byte| b"-+ #0".contains(&byte));
        let width = arguments.field(reader, &mut rest)?;
        let has_precision = !take_while(&mut rest, |byte| byte == b'.').is_empty();
        let precision = if has_precision { arguments.field(reader, &mut rest)? } else { -1 };
        let bits = match take_while(&mut rest, |byte| b"hlzjt".contains(&byte)) {
            b"" => 32,
            b"h" => 16,
            b"hh" => 8,
            _ => 64,
        };
        let letter = rest.split_off_first().copied().unwrap_or(0);
        let (conversion, argument): (&[u8], _) = match letter {
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                let ty = Type { kind: if matches!(letter, b'd' | b'i') { Kind::Signed } else { Kind::Unsigned }, bits };
                let value = ty.extend(arguments.take(reader, ty.bytes().max(4))?);
                (&[b'l', b'l', letter], Argument::Integer(value as c_longlong))
            }
            b'p' => (b"#llx", Argument::Integer(arguments.take(reader, 8)? as c_longlong)),
            b'c' => (b"c", Argument::Character(arguments.take(reader, 4)? as c_int)),
            b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'a' | b'A' => {
                (&[letter], Argument::Float(f64::from_bits(arguments.take(reader, 8)?)))
            }
            b's' => {
                let mut string = match arguments.take(reader, 8)? {
                    0 => b"(null)".to_vec(),
                    address => reader.string(address, usize::try_from(precision).unwrap_or(usize::MAX))?,
                };
                string.push(0);
                (b"s", Argument::String(string))
            }
            // What is not a conversion is printed as it stands.
            _ => {
                text.extend(if letter == b'%' { b"%" } else { &start[..start.len() - rest.len()] });
                continue;
            }
        };
        let (flag, conversion) = conversion.split_at(usize::from(letter == b'p'));
        let specification = [b"%", flags, flag, b"*.*", conversion, b"\0"].concat();
        text.extend(convert(&specification, width as c_int, precision as c_int, &argument));
    }
}

/// `specification` is one conversion that fits `argument`, with `*` for its width and its precision.
fn convert(specification: &[u8], width: c_int, precision: c_int, argument: &Argument) -> Vec<u8> {
    let print = |buffer: &mut [u8]| {
        let (start, size, format) = (buffer.as_mut_ptr().cast(), buffer.len(), specification.as_ptr().cast());
        // SAFETY: the buffer has that size, both strings end in zero, and `format` builds a specification that takes
        // exactly these three arguments.
        let length = unsafe {
            match argument {
                Argument::Character(value) => libc::snprintf(start, size, format, width, precision, *value),
                Argument::Integer(value) => libc::snprintf(start, size, format, width, precision, *value),
                Argument::Float(value) => libc::snprintf(start, size, format, width, precision, *value),
                Argument::String(bytes) => {
                    libc::snprintf(start, size, format, width, precision, bytes.as_ptr().cast::<c_char>())
                }
            }
        };
        usize::try_from(length).unwrap_or(0)
    };
    let mut buffer = vec![0; print(&mut []) + 1];
    let length = print(&mut buffer);
    buffer.truncate(length);
    buffer
}
