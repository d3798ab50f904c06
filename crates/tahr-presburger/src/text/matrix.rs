//! The constraint-matrix form: one row on each line.

use super::ParseError;
use crate::{Conjunction, Int, Space};

impl Conjunction {
    /// One line for each constraint, like `-1 0 1 -1 >= 0`: the equalities, then the inequalities, each in the order in
    /// which they were added.
    pub fn to_matrix(&self) -> String {
        let equalities = self.equalities().map(|row| (row, "= 0\n"));
        let rows = equalities.chain(self.inequalities().map(|row| (row, ">= 0\n")));
        rows.flat_map(|(row, end)| row.iter().map(|entry| format!("{entry} ")).chain([end.to_owned()])).collect()
    }

    /// Reads what [`to_matrix`](Self::to_matrix) writes. Columns beyond those of `space` and the constant are locals.
    /// Blank lines are skipped, and `#` starts a comment.
    ///
    /// ```
    /// use tahr_presburger::{Conjunction, Space};
    ///
    /// let matrix = "1 0 0 >= 0\n-1 1 -1 >= 0\n";
    /// let set = Conjunction::from_matrix(Space::set(1, 1).with_names(["i", "N"]), matrix)?;
    /// assert_eq!(set.to_string(), "[N] -> { [i] : 0 <= i < N }");
    /// assert_eq!(set.to_matrix(), matrix);
    /// # Ok::<(), tahr_presburger::ParseError>(())
    /// ```
    pub fn from_matrix(space: Space, text: &str) -> Result<Self, ParseError> {
        let error = |word: &str, message| ParseError::new(text, word.as_ptr().addr() - text.as_ptr().addr(), message);
        let (mut equalities, mut inequalities, mut width) = (Vec::new(), Vec::new(), None);
        for line in text.lines() {
            let words: Vec<&str> = line.split('#').next().unwrap_or(line).split_whitespace().collect();
            let (entries, rows) = match words[..] {
                [] => continue,
                [ref entries @ .., "=" | "==", "0"] => (entries, &mut equalities),
                [ref entries @ .., ">=", "0"] => (entries, &mut inequalities),
                [.., last] => return Err(error(last, "a row must end in `= 0` or `>= 0`".to_owned())),
            };
            let expected = *width.get_or_insert(entries.len().max(space.variables() + 1));
            if entries.len() != expected {
                return Err(error(words[0], format!("expected {expected} numbers, found {}", entries.len())));
            }
            let number = |word: &&str| {
                let value = match word.strip_prefix('-') {
                    Some(digits) => Int::from_digits(digits).map(|value| -value),
                    None => Int::from_digits(word),
                };
                value.ok_or_else(|| error(word, format!("expected a number, found `{word}`")))
            };
            rows.push(entries.iter().map(number).collect::<Result<Vec<Int>, _>>()?);
        }
        let locals = width.map_or(0, |width| width - space.variables() - 1);
        Ok(Self::from_rows(space, locals, equalities, inequalities))
    }
}
