//! Affine expressions as rows: a coefficient for each variable, then the constant.

use crate::Int;

pub(crate) type Row = Vec<Int>;

pub(crate) fn zero(columns: usize) -> Row {
    vec![Int::ZERO; columns]
}

/// The expression that is the variable in `column`.
pub(crate) fn unit(columns: usize, column: usize) -> Row {
    let mut row = zero(columns);
    row[column] = Int::ONE;
    row
}

pub(crate) fn coefficients(row: &[Int]) -> &[Int] {
    &row[..row.len() - 1]
}

pub(crate) fn constant(row: &[Int]) -> &Int {
    &row[row.len() - 1]
}

pub(crate) fn constant_mut(row: &mut [Int]) -> &mut Int {
    &mut row[row.len() - 1]
}

pub(crate) fn is_zero(entries: &[Int]) -> bool {
    entries.iter().all(Int::is_zero)
}

pub(crate) fn negated(row: &[Int]) -> Row {
    row.iter().map(|entry| -entry).collect()
}

/// The inequality that holds just where `row >= 0` does not.
pub(crate) fn violated(row: &[Int]) -> Row {
    let mut result = negated(row);
    *constant_mut(&mut result) -= Int::ONE;
    result
}

pub(crate) fn are_opposite(a: &[Int], b: &[Int]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.is_negation_of(b))
}

pub(crate) fn gcd(entries: &[Int]) -> Int {
    let mut result = Int::ZERO;
    for entry in entries.iter().filter(|entry| !entry.is_zero()) {
        if entry.is_unit() {
            return Int::ONE;
        }
        result = entry.gcd(&result);
        if result == 1 {
            break;
        }
    }
    result
}

pub(crate) fn scale(row: &mut [Int], factor: &Int) {
    if *factor != 1 {
        row.iter_mut().filter(|entry| !entry.is_zero()).for_each(|entry| *entry *= factor);
    }
}

/// Divides each entry, rounding down.
pub(crate) fn divide(row: &mut [Int], divisor: &Int) {
    if *divisor > 1 {
        row.iter_mut().filter(|entry| !entry.is_zero()).for_each(|entry| *entry = entry.div_floor(divisor));
    }
}

/// Divides out the factor that all entries share.
pub(crate) fn reduce(row: &mut [Int]) {
    let divisor = gcd(row);
    divide(row, &divisor);
}

/// `row += factor * other`.
pub(crate) fn add_multiple(row: &mut [Int], factor: &Int, other: &[Int]) {
    for (entry, other) in row.iter_mut().zip(other) {
        if !other.is_zero() {
            entry.add_product(factor, other);
        }
    }
}

/// Replaces the variable in `column` by `value`, which may mention that column again.
pub(crate) fn substitute(row: &mut [Int], column: usize, value: &[Int]) {
    if !row[column].is_zero() {
        let factor = std::mem::take(&mut row[column]);
        add_multiple(row, &factor, value);
    }
}

/// Clears `column` by adding a multiple of `pivot` to a positive multiple of `row`, and gives the latter factor.
pub(crate) fn cancel(row: &mut [Int], column: usize, pivot: &[Int]) -> Int {
    if row[column].is_zero() {
        return Int::ONE;
    }
    let common = row[column].gcd(&pivot[column]);
    let own = pivot[column].abs().div_floor(&common);
    let other = row[column].div_floor(&common) * Int::from(-pivot[column].signum());
    scale(row, &own);
    add_multiple(row, &other, pivot);
    own
}

pub(crate) fn dot(a: &[Int], b: &[Int]) -> Int {
    let mut sum = Int::ZERO;
    a.iter().zip(b).for_each(|(a, b)| sum.add_product(a, b));
    sum
}

pub(crate) fn evaluate(row: &[Int], point: &[Int]) -> Int {
    dot(coefficients(row), point) + constant(row)
}

/// Adds variables with coefficient 0 before the constant, until the row has `columns` entries.
pub(crate) fn widen(row: &mut Row, columns: usize) {
    let last = row.len() - 1;
    row.resize(columns, Int::ZERO);
    row.swap(last, columns - 1);
}

/// One round of Euclid's algorithm on the entries of `row` in `columns`, as a change of variables that keeps the
/// integer points: the column with the least entry, and what to substitute for it. `None` if at most one is left.
pub(crate) fn euclid_step(row: &[Int], columns: std::ops::Range<usize>) -> Option<(usize, Row)> {
    let used = columns.filter(|&column| !row[column].is_zero());
    used.clone().nth(1)?;
    let least = used.clone().min_by_key(|&column| row[column].abs())?;
    let mut value = unit(row.len(), least);
    for column in used.filter(|&column| column != least) {
        value[column] = -row[column].div_nearest(&row[least]);
    }
    Some((least, value))
}

/// The value that `equality` gives to the variable in `column`, whose coefficient is 1 or -1.
pub(crate) fn solve_for(mut equality: Row, column: usize) -> Row {
    let sign = -std::mem::take(&mut equality[column]);
    scale(&mut equality, &sign);
    equality
}
