//! One system of affine constraints.

use crate::row::{self, Row};
use crate::solve::System;
use crate::{Budget, Int, Optimum, OutOfBudget, Space};

/// The integer points that satisfy some equalities and inequalities: isl's basic set and basic map.
///
/// A constraint is a row with the columns *domain, range, symbols, locals, constant*, and means `row = 0` or
/// `row >= 0`. Locals are existentially quantified. A row that is handed in may leave out the last locals, so it stays
/// valid when more are added. Any other length is a panic.
///
/// ```
/// use tahr_presburger::{Budget, Conjunction, Int, Optimum, Space};
///
/// // 0 <= i < N <= 10, and i is a multiple of 4.
/// let mut set = Conjunction::universe(Space::set(1, 1));
/// set.add_inequality([1, 0, 0]);
/// set.add_inequality([-1, 1, -1]);
/// set.add_inequality([0, -1, 10]);
/// set.add_local();
/// set.add_equality([1, 0, -4, 0]);
/// assert_eq!(set.maximum([1, 0, 0], &mut Budget::default()), Ok(Optimum::Finite(Int::from(8))));
/// ```
#[derive(Clone)]
pub struct Conjunction {
    pub(crate) space: Space,
    pub(crate) system: System,
    /// For each local, a value that the constraints force on it. Forgetting one never changes the set.
    pub(crate) divisions: Vec<Option<Division>>,
}

/// `floor(numerator / denominator)`: the value of a local, or a bound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Division {
    pub(crate) numerator: Row,
    pub(crate) denominator: Int,
}

impl Division {
    /// A row with all the columns of the conjunction.
    pub fn numerator(&self) -> &[Int] {
        &self.numerator
    }

    /// A positive number.
    pub fn denominator(&self) -> &Int {
        &self.denominator
    }

    /// The two inequalities which say that the variable in `column` has this value.
    pub(crate) fn bounds(&self, column: usize) -> [Row; 2] {
        let mut remainder = self.numerator.clone();
        remainder[column] -= &self.denominator;
        let mut room = row::violated(&remainder);
        *row::constant_mut(&mut room) += &self.denominator;
        [remainder, room]
    }
}

impl Conjunction {
    /// Every point of `space`.
    pub fn universe(space: Space) -> Self {
        Self { system: System::new(space.variables()), space, divisions: Vec::new() }
    }

    /// No point of `space`.
    pub fn empty(space: Space) -> Self {
        let mut result = Self::universe(space);
        result.system.inequalities.push(row::violated(&row::zero(result.columns())));
        result
    }

    /// A conjunction with `locals` local variables and the given constraints.
    pub fn from_rows(
        space: Space,
        locals: usize,
        equalities: impl IntoIterator<Item: IntoIterator<Item: Into<Int>>>,
        inequalities: impl IntoIterator<Item: IntoIterator<Item: Into<Int>>>,
    ) -> Self {
        let mut result = Self { system: System::new(space.variables() + locals), space, divisions: vec![None; locals] };
        equalities.into_iter().for_each(|row| result.add_equality(row));
        inequalities.into_iter().for_each(|row| result.add_inequality(row));
        result
    }

    /// The variables other than locals.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// Reads the same columns as another space: to name them, or to move the borders between the kinds.
    /// Panics if the number of variables differs.
    #[must_use]
    pub fn with_space(mut self, space: Space) -> Self {
        assert_eq!(space.variables(), self.space.variables(), "the spaces differ in their number of variables");
        self.space = space;
        self
    }

    /// The number of local variables.
    pub fn locals(&self) -> usize {
        self.divisions.len()
    }

    /// The length of a row: all variables, the locals and the constant.
    pub fn columns(&self) -> usize {
        self.system.variables + 1
    }

    /// The rows that are 0.
    pub fn equalities(&self) -> impl ExactSizeIterator<Item = &[Int]> + Clone {
        self.system.equalities.iter().map(Vec::as_slice)
    }

    /// The rows that are at least 0.
    pub fn inequalities(&self) -> impl ExactSizeIterator<Item = &[Int]> + Clone {
        self.system.inequalities.iter().map(Vec::as_slice)
    }

    /// The value of the local with this index among the locals, if it is known to be a division.
    pub fn division(&self, local: usize) -> Option<&Division> {
        self.divisions[local].as_ref()
    }

    /// Demands `row = 0`.
    pub fn add_equality(&mut self, row: impl IntoIterator<Item: Into<Int>>) {
        let row = self.full_row(row);
        self.system.equalities.push(row);
    }

    /// Demands `row >= 0`.
    pub fn add_inequality(&mut self, row: impl IntoIterator<Item: Into<Int>>) {
        let row = self.full_row(row);
        self.system.inequalities.push(row);
    }

    /// Adds an unconstrained local and gives its column.
    pub fn add_local(&mut self) -> usize {
        let columns = self.columns() + 1;
        self.rows_mut().for_each(|row| row::widen(row, columns));
        self.divisions.push(None);
        self.system.variables += 1;
        columns - 2
    }

    /// Gives the column of a local that equals `floor(numerator / denominator)`, adding one unless it is there already.
    /// Panics unless `denominator` is positive.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Conjunction, Space};
    ///
    /// let mut tile = Conjunction::universe(Space::relation(1, 1, 0));
    /// assert_eq!(tile.add_floordiv([1, 0, 0], 32), 2);
    /// tile.add_equality([0, 1, -1, 0]);
    /// assert_eq!(tile.contains([-1, -1], &mut Budget::default()), Ok(true));
    /// ```
    pub fn add_floordiv(
        &mut self,
        numerator: impl IntoIterator<Item: Into<Int>>,
        denominator: impl Into<Int>,
    ) -> usize {
        let division = Division { numerator: self.full_row(numerator), denominator: denominator.into() };
        assert!(division.denominator.is_positive(), "a denominator must be positive");
        self.add_division(division)
    }

    /// Gives the column of a new local that equals `value mod modulus`, which is in `0..modulus`. It may add a local for
    /// the quotient first. Panics unless `modulus` is positive.
    pub fn add_mod(&mut self, value: impl IntoIterator<Item: Into<Int>>, modulus: impl Into<Int>) -> usize {
        let (mut value, modulus) = (self.full_row(value), modulus.into());
        let quotient = self.add_floordiv(&value, &modulus);
        let remainder = self.add_local();
        row::widen(&mut value, self.columns());
        value[quotient] -= modulus;
        value[remainder] = -Int::ONE;
        self.system.equalities.push(value);
        remainder
    }

    /// Whether there is no integer point, for any value of the symbols.
    pub fn is_empty(&self, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        self.system.clone().is_empty(budget)
    }

    /// Some point: a value for each variable of the space, symbols included.
    pub fn sample(&self, budget: &mut Budget) -> Result<Option<Vec<Int>>, OutOfBudget> {
        let mut point = self.system.clone().sample(budget)?;
        point.iter_mut().for_each(|point| point.truncate(self.space.variables()));
        Ok(point)
    }

    /// Whether `point` belongs. Panics unless it has a value for each variable of the space, symbols included.
    pub fn contains(
        &self,
        point: impl IntoIterator<Item: Into<Int>>,
        budget: &mut Budget,
    ) -> Result<bool, OutOfBudget> {
        let point: Row = point.into_iter().map(Into::into).collect();
        assert_eq!(point.len(), self.space.variables(), "a point needs one value for each variable");
        let fix = |row: &Row| {
            let mut rest = row[point.len()..].to_vec();
            *row::constant_mut(&mut rest) += row::dot(row, &point);
            rest
        };
        let locals = System {
            variables: self.locals(),
            equalities: self.system.equalities.iter().map(fix).collect(),
            inequalities: self.system.inequalities.iter().map(fix).collect(),
        };
        Ok(!locals.is_empty(budget)?)
    }

    /// The least value of `expression` at an integer point, over all values of the symbols.
    pub fn minimum(
        &self,
        expression: impl IntoIterator<Item: Into<Int>>,
        budget: &mut Budget,
    ) -> Result<Optimum, OutOfBudget> {
        self.system.clone().minimum(self.full_row(expression), budget)
    }

    /// The greatest value of `expression` at an integer point, over all values of the symbols.
    pub fn maximum(
        &self,
        expression: impl IntoIterator<Item: Into<Int>>,
        budget: &mut Budget,
    ) -> Result<Optimum, OutOfBudget> {
        Ok(self.minimum(expression.into_iter().map(|entry| -entry.into()), budget)?.map(|value| -value))
    }

    /// The points of both. The locals of `other` come after those of `self`. Panics if the spaces differ.
    #[must_use]
    pub fn intersect(&self, other: &Self) -> Self {
        assert_eq!(self.space, other.space, "the spaces differ");
        let mut result = self.clone();
        result.add_constraints(other, Some);
        result
    }

    /// Adds all constraints of `other`, a conjunction of any space. `place` gives the column of `self` for each
    /// variable of that space, or `None` to make it a new local. The locals of `other` become new locals too.
    ///
    /// ```
    /// use tahr_presburger::{Conjunction, Space};
    ///
    /// let domain = Conjunction::from_rows(Space::set(1, 0), 0, [[0; 2]; 0], [[1, 0]]);
    /// let mut pairs = Conjunction::universe(Space::relation(1, 1, 0));
    /// pairs.add_constraints(&domain, |_| Some(0));
    /// pairs.add_constraints(&domain, |_| Some(1));
    /// assert_eq!(pairs.to_string(), "{ [i0] -> [o0] : i0 >= 0 and o0 >= 0 }");
    /// ```
    pub fn add_constraints(&mut self, other: &Self, mut place: impl FnMut(usize) -> Option<usize>) {
        let (old, mut next) = (self.system.variables, self.system.variables);
        let mut places = Vec::with_capacity(other.columns());
        for column in 0..other.system.variables {
            let given = if column < other.space.variables() { place(column) } else { None };
            assert!(given.is_none_or(|column| column < old), "no such column");
            places.push(given.unwrap_or(next));
            next += usize::from(given.is_none());
        }
        places.push(next);
        if next > old {
            self.rows_mut().for_each(|row| row::widen(row, next + 1));
            self.system.variables = next;
        }
        let moved = |row: &Row| {
            let mut result = row::zero(next + 1);
            row.iter().zip(&places).filter(|(entry, _)| !entry.is_zero()).for_each(|(entry, &to)| result[to] += entry);
            result
        };
        self.system.equalities.extend(other.system.equalities.iter().map(moved));
        self.system.inequalities.extend(other.system.inequalities.iter().map(moved));
        self.divisions.resize(next - self.space.variables() - other.locals(), None);
        self.divisions.extend(other.divisions.iter().map(|division| {
            division.as_ref().map(|d| Division { numerator: moved(&d.numerator), denominator: d.denominator.clone() })
        }));
    }

    pub(crate) fn add_division(&mut self, mut division: Division) -> usize {
        if let Some(local) = self.divisions.iter().position(|known| known.as_ref() == Some(&division)) {
            return self.space.variables() + local;
        }
        let column = self.add_local();
        row::widen(&mut division.numerator, self.columns());
        self.system.inequalities.extend(division.bounds(column));
        self.divisions[column - self.space.variables()] = Some(division);
        column
    }

    /// Gives the value of `floor(numerator / denominator)` as a row, adding a local in normal form if one is needed.
    pub(crate) fn quotient(&mut self, mut numerator: Row, denominator: Int) -> Row {
        row::widen(&mut numerator, self.columns());
        let mut division = Division { numerator, denominator };
        let mut value = division.split_off_whole_part();
        if division.denominator != 1 {
            let column = self.add_division(division);
            row::widen(&mut value, self.columns());
            value[column] += Int::ONE;
        }
        value
    }

    /// Whether every local is a division of the space's variables and of earlier locals.
    pub(crate) fn has_only_divisions(&self) -> bool {
        let is_ready = |column: usize, d: &Division| row::is_zero(&row::coefficients(&d.numerator)[column..]);
        (self.space.variables()..).zip(&self.divisions).all(|(c, d)| d.as_ref().is_some_and(|d| is_ready(c, d)))
    }

    /// Adds the locals of `other`, which must [have only divisions](Self::has_only_divisions). That leaves the set as it
    /// is. Gives the constraints of `other` in the columns of `self`.
    pub(crate) fn adopt_divisions(&mut self, other: &Self) -> System {
        let mut places: Vec<usize> = (0..self.space.variables()).collect();
        let moved = |row: &Row, places: &[usize], columns: usize| {
            let mut result = row::zero(columns);
            row.iter().zip(places).for_each(|(entry, &to)| result[to] += entry);
            result[columns - 1] = row::constant(row).clone();
            result
        };
        for Division { numerator, denominator } in other.divisions.iter().flatten() {
            let numerator = moved(numerator, &places, self.columns());
            places.push(self.add_division(Division { numerator, denominator: denominator.clone() }));
        }
        let all = |rows: &[Row]| rows.iter().map(|row| moved(row, &places, self.columns())).collect();
        System {
            variables: self.system.variables,
            equalities: all(&other.system.equalities),
            inequalities: all(&other.system.inequalities),
        }
    }

    /// Pays for a copy.
    pub(crate) fn pay(&self, budget: &mut Budget) -> Result<(), OutOfBudget> {
        budget.spend_rows((self.system.len() + self.locals()) * (2 + self.locals() / 2), self.columns())
    }

    /// Everything that has a column for each variable.
    pub(crate) fn rows_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.system.rows_mut().chain(self.divisions.iter_mut().flatten().map(|division| &mut division.numerator))
    }

    pub(crate) fn full_row(&self, entries: impl IntoIterator<Item: Into<Int>>) -> Row {
        let mut row = Vec::with_capacity(self.columns());
        row.extend(entries.into_iter().map(Into::into));
        let (least, most) = (self.space.variables() + 1, self.columns());
        assert!((least..=most).contains(&row.len()), "a row of {} entries, where {least} to {most} fit", row.len());
        row::widen(&mut row, most);
        row
    }
}
