//! Rewrites the members of a System V `ar` archive, keeping its symbol index right.

use std::collections::HashMap;
use std::ops::Range;

const MAGIC: &[u8] = b"!<arch>\n";
const HEADER_LENGTH: usize = 60;
const SIZE_FIELD: Range<usize> = 48..58;
/// The start of the header of the symbol index, which is the first member.
const INDEX_NAME: &[u8] = b"/ ";

/// Replaces each member for which `rewrite` gives new contents.
///
/// Returns `None` for anything but a well-formed archive with a 32-bit System V index.
pub(crate) fn map_members(archive: &[u8], rewrite: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Option<Vec<u8>> {
    if !archive.strip_prefix(MAGIC)?.starts_with(INDEX_NAME) {
        return None;
    }
    let mut output = MAGIC.to_vec();
    let mut new_positions = HashMap::new();
    let mut position = MAGIC.len();
    while position < archive.len() {
        let (header, rest) = archive[position..].split_at_checked(HEADER_LENGTH)?;
        let size: usize = str::from_utf8(&header[SIZE_FIELD]).ok()?.trim_end().parse().ok()?;
        let contents = rest.get(..size)?;
        let rewritten = rewrite(contents);
        let contents = rewritten.as_deref().unwrap_or(contents);

        new_positions.insert(u32::try_from(position).ok()?, u32::try_from(output.len()).ok()?);
        output.extend_from_slice(&header[..SIZE_FIELD.start]);
        output.extend_from_slice(format!("{:<10}", contents.len()).as_bytes());
        output.extend_from_slice(&header[SIZE_FIELD.end..]);
        output.extend_from_slice(contents);
        output.resize(output.len().next_multiple_of(2), b'\n');
        position += HEADER_LENGTH + size.next_multiple_of(2);
    }

    // The index is a count, then for each symbol the position of its member, all big-endian.
    let (words, _) = output[MAGIC.len() + HEADER_LENGTH..].as_chunks_mut::<4>();
    let (count, entries) = words.split_first_mut()?;
    for entry in entries.get_mut(..u32::from_be_bytes(*count) as usize)? {
        *entry = new_positions.get(&u32::from_be_bytes(*entry))?.to_be_bytes();
    }
    Some(output)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An archive of two members, whose index points at the second.
    fn archive(first: &[u8], second_position: u8) -> Vec<u8> {
        let index = [0, 0, 0, 1, 0, 0, 0, second_position, b'f', 0];
        let mut bytes = MAGIC.to_vec();
        for (name, contents) in [("/", &index[..]), ("a.o/", first), ("b.o/", b"kept")] {
            bytes.extend(format!("{name:<48}{:<10}`\n", contents.len()).bytes());
            bytes.extend(contents);
            bytes.resize(bytes.len().next_multiple_of(2), b'\n');
        }
        bytes
    }

    #[test]
    fn index_follows_moved_members() {
        let shorten = |contents: &[u8]| (contents == b"lengthy").then(|| b"x".to_vec());
        assert_eq!(map_members(&archive(b"lengthy", 146), shorten), Some(archive(b"x", 140)));
    }

    #[test]
    fn other_formats_are_declined() {
        assert_eq!(map_members(b"!<arch>\n#1/20   ", |_| None), None);
        assert_eq!(map_members(&archive(b"x", 140)[..150], |_| None), None);
        assert_eq!(map_members(&archive(b"x", 7), |_| None), None);
    }
}
