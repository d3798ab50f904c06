//! Which lines a pass changed.

use imara_diff::{Algorithm, Diff, Token};
use rustc_hash::FxHashMap;

/// Lines that went and lines that came in their place: the start and end of each, counted from 0.
pub(crate) type Hunk = [u32; 4];

/// A line without what shifts when other lines come and go: its indentation, and the numbers of values and aliases.
fn essence(line: &str) -> String {
    let (mut kept, mut is_in_name, mut is_in_string) = (String::new(), false, false);
    for next in line.trim_start().chars() {
        is_in_name &= next.is_ascii_alphanumeric() || next == '_';
        is_in_string ^= next == '"';
        if !(is_in_name && (next.is_ascii_digit() || next == '_')) {
            kept.push(next);
        }
        is_in_name |= !is_in_string && matches!(next, '%' | '^' | '#');
    }
    kept
}

/// Compares steps whose lines are positions in one growing list of texts.
#[derive(Default)]
pub(crate) struct Differ {
    essences: FxHashMap<String, Token>,
    /// The token of each text.
    tokens: Vec<Token>,
}

impl Differ {
    pub fn hunks(&mut self, texts: &[impl AsRef<str>], before: &[u32], after: &[u32]) -> Vec<Hunk> {
        for text in &texts[self.tokens.len()..] {
            let fresh = Token(self.essences.len() as u32);
            self.tokens.push(*self.essences.entry(essence(text.as_ref())).or_insert(fresh));
        }
        let [before, after]: [Vec<_>; 2] =
            [before, after].map(|lines| lines.iter().map(|&line| self.tokens[line as usize]).collect());
        let mut diff = Diff::default();
        diff.compute_with(Algorithm::Myers, &before, &after, self.essences.len() as u32);
        diff.hunks().map(|hunk| [hunk.before.start, hunk.before.end, hunk.after.start, hunk.after.end]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Differ;

    #[test]
    fn renumbered_and_indented_lines_are_unchanged() {
        let texts = ["%0 = a %cst_1", "%1 = b %0, ^bb2", "  %0 = b %arg0, ^bb1", "  %0 = b %arg3, ^bb1"];
        assert_eq!(Differ::default().hunks(&texts, &[0, 2], &[3]), [[0, 1, 0, 0]]);
        assert_eq!(Differ::default().hunks(&texts, &[1], &[2]), [[0, 1, 0, 1]]);
    }

    #[test]
    fn constants_and_strings_count() {
        let texts = ["%c1 = constant 1", "%c2 = constant 2", "print \"%1\"", "print \"%2\""];
        assert_eq!(Differ::default().hunks(&texts, &[0], &[1]), [[0, 1, 0, 1]]);
        assert_eq!(Differ::default().hunks(&texts, &[2], &[3]), [[0, 1, 0, 1]]);
    }
}
