//! Shrinking text in a language that is not IR.

use std::ops::ControlFlow;

use crate::Verdict;
use crate::search::in_ever_smaller_pieces;

/// The most lines that are tried together from every line on, for the sake of statements that take several.
const LONGEST_STATEMENT: usize = 8;

/// `text` with as few of its lines as were found to keep `test` interested. Whether a text is valid is for `test` to say.
///
/// ```
/// let small = tahr_reduce::reduce_lines("a\nb\nc\nd\n", |text| (text.contains('b') && text.contains('d')).into());
/// assert_eq!(small, "b\nd\n");
/// ```
pub fn reduce_lines(text: &str, mut test: impl FnMut(&str) -> Verdict) -> String {
    let (mut best, mut widens) = (text.to_owned(), false);
    loop {
        let mut lines: Vec<&str> = best.split_inclusive('\n').collect();
        let count = lines.len();
        // From the end, since a line may need those before it.
        let mut offer = |piece: std::ops::Range<usize>| {
            let piece = count - piece.end..count - piece.start;
            if lines[piece.clone()].iter().any(|line| !line.is_empty()) {
                match test(&[&lines[..piece.start], &lines[piece.end..]].concat().concat()) {
                    Verdict::Interesting => lines[piece].fill(""),
                    Verdict::Boring => {}
                    Verdict::Stop => return ControlFlow::Break(()),
                }
            }
            ControlFlow::Continue(())
        };
        let windows = |length| (length..=count).map(move |end| end - length..end);
        let flow = match widens {
            true => (2..=LONGEST_STATEMENT).flat_map(windows).try_for_each(&mut offer),
            false => in_ever_smaller_pieces(count, &mut offer),
        };
        let smaller = lines.concat();
        let is_stuck = smaller.len() == best.len();
        if flow.is_break() || (is_stuck && widens) {
            return smaller;
        }
        (best, widens) = (smaller, is_stuck);
    }
}
