//! Turning the bytes of a file into text.

use std::fmt::Write;

/// Reads UTF-8 or UTF-16, with or without a byte-order mark. Where only carriage returns end lines, they become
/// line feeds.
///
/// A byte that is not UTF-8 becomes the escape `\XX`. So it keeps its value in a string, does no harm in a comment,
/// and gets a located error anywhere else.
///
/// ```
/// assert_eq!(tahr_ir::decode(b"\xff\xfeh\0i\0".to_vec()), "hi");
/// assert_eq!(tahr_ir::decode(b"\"caf\xe9\"".to_vec()), r#""caf\E9""#);
/// ```
pub fn decode(bytes: Vec<u8>) -> String {
    let mut text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..0x80, 0, _, 0, ..] => from_utf16(&bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..0x80, 0, ..] => from_utf16(&bytes, u16::from_be_bytes),
        _ => String::from_utf8(bytes).unwrap_or_else(|error| with_escapes(error.as_bytes())),
    };
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if text.contains('\n') { text } else { text.replace('\r', "\n") }
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let (pairs, odd_byte) = bytes.as_chunks();
    let characters = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok);
    characters.chain(odd_byte.iter().map(|_| None)).map(|next| next.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

fn with_escapes(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\{byte:02X}"));
    }
    text
}
