//! Numbers as C prints them.

use super::Arguments;
use crate::{Eval, Fault, Machine};

/// The widest field and the most digits that `printf` is asked for.
const MOST_COLUMNS: usize = 4096;

fn not_finite(number: f64) -> Option<String> {
    let word = if number.is_nan() { "nan" } else { "inf" };
    (!number.is_finite()).then(|| format!("{}{word}", if number.is_sign_negative() { "-" } else { "" }))
}

/// The digits of `%e`, and the exponent.
fn scientific(number: f64, decimals: usize) -> (String, i32) {
    let text = format!("{number:.decimals$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

/// `%g` with `digits` significant digits.
pub(crate) fn general(number: f64, digits: usize) -> String {
    let trimmed = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    not_finite(number).unwrap_or_else(|| match scientific(number, digits - 1) {
        (_, exponent) if (-4..digits as i32).contains(&exponent) => {
            trimmed(&format!("{number:.*}", (digits as i32 - 1 - exponent) as usize))
        }
        (digits, exponent) => format!("{}e{exponent:+03}", trimmed(&digits)),
    })
}

/// What stands between a `%` and its letter.
#[derive(Default)]
struct Conversion {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    bits: u32,
}

impl Conversion {
    fn float(&self, letter: u8, number: f64) -> String {
        let digits = self.precision.unwrap_or(6);
        not_finite(number).unwrap_or_else(|| match letter {
            b'f' => format!("{number:.digits$}"),
            b'g' => general(number, digits.max(1)),
            _ => {
                let (digits, exponent) = scientific(number, digits);
                format!("{digits}e{exponent:+03}")
            }
        })
    }

    fn integer(&self, letter: u8, number: u64) -> String {
        let (unused, digits) = (64 - self.bits, self.precision.unwrap_or(1));
        let (signed, unsigned) = ((number << unused) as i64 >> unused, number << unused >> unused);
        let prefix = |text| if self.flags.contains(&b'#') && unsigned != 0 { text } else { "" };
        match letter {
            _ if digits == 0 && unsigned == 0 => String::new(),
            b'u' => format!("{unsigned:0digits$}"),
            b'x' => format!("{}{unsigned:0digits$x}", prefix("0x")),
            b'o' => format!("{}{unsigned:0digits$o}", prefix("0")),
            _ => format!("{}{:0digits$}", if signed < 0 { "-" } else { "" }, signed.unsigned_abs()),
        }
    }

    /// Adds the sign and the padding that the flags ask for.
    fn finish(&self, letter: u8, mut text: Vec<u8>) -> Vec<u8> {
        let (has, is_float) = (|flag| self.flags.contains(&flag), b"feg".contains(&letter));
        if (is_float || b"di".contains(&letter)) && text.first() != Some(&b'-') && (has(b'+') || has(b' ')) {
            text.insert(0, if has(b'+') { b'+' } else { b' ' });
        }
        let takes_zeros = if is_float {
            text.iter().any(u8::is_ascii_digit)
        } else {
            b"diuxo".contains(&letter) && self.precision.is_none()
        };
        let (at, fill) = match () {
            () if has(b'-') => (text.len(), b' '),
            () if !has(b'0') || !takes_zeros => (0, b' '),
            () if text.starts_with(b"0x") => (2, b'0'),
            () => (usize::from(text.first().is_some_and(|first| b"+- ".contains(first))), b'0'),
        };
        text.splice(at..at, vec![fill; self.width.saturating_sub(text.len())]);
        text
    }
}

/// What `printf` writes.
pub(super) fn printf(m: &mut Machine, arguments: Arguments) -> Eval<Vec<u8>> {
    let mut format = m.c_string(arguments.number(0)?, usize::MAX)?.into_iter().peekable();
    let (mut output, mut used) = (Vec::new(), 0);
    let mut next = || {
        used += 1;
        arguments.get(used)
    };
    while let Some(byte) = format.next() {
        if byte != b'%' || format.next_if_eq(&b'%').is_some() {
            output.push(byte);
            continue;
        }
        let mut conversion = Conversion { bits: 32, ..Conversion::default() };
        conversion.flags.extend(std::iter::from_fn(|| format.next_if(|flag| b"-+ #0".contains(flag))));
        for is_precision in [false, true] {
            if is_precision && format.next_if_eq(&b'.').is_none() {
                break;
            }
            let digits = std::iter::from_fn(|| format.next_if(u8::is_ascii_digit));
            let written =
                digits.fold(0i64, |number, digit| number.saturating_mul(10).saturating_add((digit - b'0').into()));
            let number = if format.next_if_eq(&b'*').is_some() { next()?.as_i64()? } else { written };
            if number.unsigned_abs() > MOST_COLUMNS as u64 {
                return Err(Fault::unsupported(format_args!("print a field of more than {MOST_COLUMNS} characters")));
            } else if is_precision {
                conversion.precision = usize::try_from(number).ok();
            } else {
                conversion.width = number.unsigned_abs() as usize;
                conversion.flags.extend((number < 0).then_some(b'-'));
            }
        }
        while let Some(length) = format.next_if(|length| b"hlzjt".contains(length)) {
            conversion.bits = if length == b'h' { (conversion.bits / 2).max(8) } else { 64 };
        }
        let given = format.next().unwrap_or(b'?');
        let letter = if b"XEFG".contains(&given) { given.to_ascii_lowercase() } else { given };
        let text = match letter {
            b'd' | b'i' | b'u' | b'x' | b'o' => conversion.integer(letter, next()?.as_i64()? as u64).into_bytes(),
            b'f' | b'e' | b'g' if !conversion.flags.contains(&b'#') => {
                conversion.float(letter, next()?.as_f64()?).into_bytes()
            }
            b'c' => vec![next()?.as_u64()? as u8],
            b's' => m.c_string(next()?.as_u64()?, conversion.precision.unwrap_or(usize::MAX))?,
            b'p' => next()?
                .as_u64()
                .map(|address| if address == 0 { "(nil)".into() } else { format!("{address:#x}") })?
                .into_bytes(),
            _ => return Err(Fault::unsupported(format_args!("print this form of '%{}'", char::from(given)))),
        };
        let text = conversion.finish(letter, text);
        output.extend(if letter == given { text } else { text.to_ascii_uppercase() });
    }
    Ok(output)
}
