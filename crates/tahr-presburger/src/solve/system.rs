//! A matrix of constraints, and the local steps that keep its integer points.

use crate::Int;
use crate::row::{self, Row};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct System {
    pub variables: usize,
    pub equalities: Vec<Row>,
    pub inequalities: Vec<Row>,
}

/// How the inequalities bound one variable.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub lower: usize,
    pub upper: usize,
    /// How many of each have a coefficient other than 1 or -1.
    pub steep_lower: usize,
    pub steep_upper: usize,
}

impl Usage {
    /// How many rows the system gains when the variable is eliminated.
    pub fn growth(self) -> isize {
        (self.lower * self.upper) as isize - (self.lower + self.upper) as isize
    }
}

impl System {
    pub fn new(variables: usize) -> Self {
        Self { variables, equalities: Vec::new(), inequalities: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.equalities.len() + self.inequalities.len()
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.equalities.iter().chain(&self.inequalities)
    }

    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.equalities.iter_mut().chain(&mut self.inequalities)
    }

    /// All constraints as inequalities: two for each equality.
    pub fn half_spaces(&self) -> impl Iterator<Item = Row> {
        self.equalities.iter().map(|row| row::negated(row)).chain(self.rows().cloned())
    }

    pub fn extend(&mut self, other: Self) {
        self.equalities.extend(other.equalities);
        self.inequalities.extend(other.inequalities);
    }

    pub fn with_inequality(&self, row: Row) -> Self {
        let mut result = self.clone();
        result.inequalities.push(row);
        result
    }

    /// Divides rows by their common factors, keeps the tightest of parallel inequalities, and joins opposite ones that
    /// meet into an equality. Rows keep their order. False if that shows a contradiction.
    pub fn tidy(&mut self) -> bool {
        let mut feasible = true;
        self.equalities.retain_mut(|row| {
            feasible &= normalize_equality(row);
            !row::is_zero(row)
        });
        self.inequalities.retain_mut(|row| {
            let divisor = row::gcd(row::coefficients(row));
            row::divide(row, &divisor);
            feasible &= !(divisor.is_zero() && row::constant(row).is_negative());
            !divisor.is_zero()
        });
        feasible && self.merge_parallel()
    }

    fn merge_parallel(&mut self) -> bool {
        let rows = &mut self.inequalities;
        if rows.len() < 2 {
            return true;
        }
        let mut order: Vec<(u64, usize)> = rows.iter().map(|row| direction_hash(row)).zip(0..).collect();
        order.sort_unstable();
        // A dropped row is left with no entries until the end.
        for group in order.chunk_by(|a, b| a.0 == b.0) {
            for (position, &(_, first)) in group.iter().enumerate() {
                for &(_, second) in &group[position + 1..] {
                    let Ok([a, b]) = rows.get_disjoint_mut([first, second]) else { continue };
                    if a.is_empty() {
                        break;
                    } else if b.is_empty() {
                        continue;
                    } else if row::coefficients(a) == row::coefficients(b) {
                        if row::constant(b) < row::constant(a) {
                            std::mem::swap(a, b);
                        }
                        b.clear();
                    }
                }
            }
            for (position, &(_, first)) in group.iter().enumerate() {
                if rows[first].is_empty() {
                    continue;
                }
                for &(_, second) in &group[position + 1..] {
                    let (a, b) = (&rows[first], &rows[second]);
                    if !b.is_empty() && row::are_opposite(row::coefficients(a), b) {
                        let gap = row::constant(a) + row::constant(b);
                        if gap.is_negative() {
                            rows.retain(|row| !row.is_empty());
                            return false;
                        } else if gap.is_zero() {
                            rows[second].clear();
                            self.equalities.push(std::mem::take(&mut rows[first]));
                        }
                        break;
                    }
                }
            }
        }
        rows.retain(|row| !row.is_empty());
        true
    }

    pub fn usage(&self, column: usize) -> Usage {
        let mut usage = Usage::default();
        for entry in self.inequalities.iter().map(|row| &row[column]).filter(|entry| !entry.is_zero()) {
            let steep = usize::from(!entry.is_unit());
            if entry.is_positive() {
                usage.lower += 1;
                usage.steep_lower += steep;
            } else {
                usage.upper += 1;
                usage.steep_upper += steep;
            }
        }
        usage
    }

    /// Whether [`eliminate`](Self::eliminate) keeps just the points over which an integer lies: each pair of bounds has
    /// a unit coefficient, or is a constant distance apart that always holds an integer.
    pub fn eliminates_exactly(&self, column: usize, usage: Usage) -> bool {
        let steep = |sign| self.inequalities.iter().filter(move |r| r[column].signum() == sign && !r[column].is_unit());
        let holds_integer = |lower: &Row, upper: &Row| {
            row::are_opposite(row::coefficients(lower), upper)
                && row::constant(lower) + row::constant(upper) + Int::ONE >= lower[column]
        };
        usage.steep_lower == 0
            || usage.steep_upper == 0
            || steep(1).all(|lower| steep(-1).all(|upper| holds_integer(lower, upper)))
    }

    /// Fourier-Motzkin elimination of a variable that no equality mentions. Gives the rows that bounded it.
    pub fn eliminate(&mut self, column: usize) -> Vec<Row> {
        let bounds: Vec<Row> = self.inequalities.extract_if(.., |row| !row[column].is_zero()).collect();
        for lower in bounds.iter().filter(|row| row[column].is_positive()) {
            for upper in bounds.iter().filter(|row| row[column].is_negative()) {
                let mut combined = lower.clone();
                row::cancel(&mut combined, column, upper);
                self.inequalities.push(combined);
            }
        }
        bounds
    }
}

/// Divides by the common factor of the coefficients. False if no integers can satisfy the equality.
pub(crate) fn normalize_equality(row: &mut [Int]) -> bool {
    let divisor = row::gcd(row::coefficients(row));
    if divisor.is_zero() {
        return row::constant(row).is_zero();
    }
    let solvable = divisor == 1 || row::constant(row).mod_floor(&divisor).is_zero();
    if solvable {
        row::divide(row, &divisor);
    }
    solvable
}

/// The same for rows whose coefficients are equal or opposite.
fn direction_hash(row: &[Int]) -> u64 {
    let mut hash = 0i64;
    for entry in row::coefficients(row) {
        // `i64::MIN` is small but its negation is not, so it must count like a big number.
        let small = entry.to_i64().filter(|&value| value != i64::MIN).unwrap_or_else(|| entry.signum());
        hash = hash.wrapping_add(small).wrapping_mul(0x2545_f491_4f6c_dd1d);
    }
    hash.unsigned_abs()
}
