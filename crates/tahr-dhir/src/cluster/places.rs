//! Where the keys and elements of a JSON text stand, which `serde_json` does not tell.

use rustc_hash::FxHashMap;
use tahr_ir::{Diagnostic, Location, Result};

/// The place of each key and each array element, by its path. `text` must be valid JSON.
pub(super) fn places(text: &str, file: &str) -> Result<FxHashMap<Vec<String>, Location>> {
    let (mut found, mut path, mut previous) = (FxHashMap::default(), Vec::<String>::new(), b' ');
    // For each open bracket, how many elements it has had if it is an array's.
    let mut open: Vec<Option<usize>> = Vec::new();
    let (mut bytes, mut line, mut line_start) = (text.bytes().enumerate(), 1, 0);
    while let Some((start, byte)) = bytes.next() {
        if byte.is_ascii_whitespace() {
            (line, line_start) = if byte == b'\n' { (line + 1, start + 1) } else { (line, line_start) };
            continue;
        }
        let mut is_escaped = false;
        let closes = |&(_, byte): &(usize, u8)| {
            let is_end = byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            is_end
        };
        let end = if byte == b'"' { bytes.find(closes).map_or(start, |quote| quote.0) } else { start };
        if matches!(previous, b'{' | b'[' | b',') && !matches!(byte, b'}' | b']') {
            path.truncate(open.len() - 1);
            path.push(match open.last_mut() {
                Some(Some(count)) => std::mem::replace(count, *count + 1).to_string(),
                _ => serde_json::from_str(&text[start..=end]).unwrap_or_default(),
            });
            let place = Location::file(file, line, (start - line_start + 1) as u32);
            if let Some(first) = found.insert(path.clone(), place) {
                let error = Diagnostic::error(place, format_args!("'{}' is given twice", path.join(".")));
                return Err(error.with_note(first, "it is first given here"));
            }
        }
        match byte {
            b'{' | b'[' => open.push((byte == b'[').then_some(0)),
            b'}' | b']' => _ = open.pop(),
            _ => {}
        }
        previous = byte;
    }
    Ok(found)
}
