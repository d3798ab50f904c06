//! The constraint-matrix form: one row on each line.

use crate::Conjunction;

impl Conjunction {
    /// One line for each constraint, like `-1 0 1 -1 >= 0`: the equalities, then the inequalities, each in the order in
    /// which they were added.
    pub fn to_matrix(&self) -> String {
        let equalities = self.equalities().map(|row| (row, "= 0\n"));
        let rows = equalities.chain(self.inequalities().map(|row| (row, ">= 0\n")));
        rows.flat_map(|(row, end)| row.iter().map(|entry| format!("{entry} ")).chain([end.to_owned()])).collect()
    }
}
