//! Cheap rewriting of a conjunction, mostly to be rid of locals or to learn their values.

use crate::row::{self, Row};
use crate::{Conjunction, Division, Int};

impl Conjunction {
    /// Normalises the constraints, drops repeated ones, and removes the locals that can go without making the system
    /// larger. The set stays the same. It solves nothing, so it needs no budget and may miss that the set is empty.
    ///
    /// The locals that are left are renumbered: divisions come first, and each refers only to earlier ones.
    pub fn simplify(&mut self) {
        self.try_simplify();
    }

    /// Like `simplify`. False if the set proved empty.
    pub(crate) fn try_simplify(&mut self) -> bool {
        loop {
            if !self.system.tidy() {
                *self = Self::empty(self.space.clone());
                return false;
            }
            let known = self.sort_locals();
            let changed = self.use_equality(known)
                || self.normalize_division(known)
                || self.eliminate_local()
                || self.detect_division(known);
            if !changed {
                self.drop_repeated_equalities();
                return true;
            }
        }
    }

    /// Moves the divisions that can be computed from the space's variables to the front, each after those it needs, and
    /// forgets the others. Gives the first column after them.
    pub(crate) fn sort_locals(&mut self) -> usize {
        let (first, locals) = (self.space.variables(), self.locals());
        let (mut order, mut placed) = (Vec::new(), vec![false; locals]);
        loop {
            let before = order.len();
            for local in 0..locals {
                let ready =
                    |d: &Division| (0..locals).all(|other| placed[other] || d.numerator[first + other].is_zero());
                if !placed[local] && self.divisions[local].as_ref().is_some_and(ready) {
                    placed[local] = true;
                    order.push(local);
                }
            }
            if order.len() == before {
                break;
            }
        }
        let known = order.len();
        order.extend((0..locals).filter(|&local| !placed[local]));
        if !order.is_sorted() {
            self.divisions = order.iter().map(|&local| self.divisions[local].take()).collect();
            for row in self.rows_mut() {
                let moved: Row = order.iter().map(|&local| std::mem::take(&mut row[first + local])).collect();
                row.splice(first..first + locals, moved);
            }
        }
        self.divisions[known..].fill(None);
        first + known
    }

    pub(crate) fn remove_local(&mut self, column: usize) {
        self.divisions.remove(column - self.space.variables());
        self.rows_mut().for_each(|row| drop(row.remove(column)));
        self.system.variables -= 1;
    }

    pub(crate) fn substitute(&mut self, column: usize, value: &[Int]) {
        self.rows_mut().for_each(|row| row::substitute(row, column, value));
    }

    /// Lets an equality remove its last local, or give it a value and take it out of the other constraints.
    fn use_equality(&mut self, known: usize) -> bool {
        let (first, end) = (self.space.variables(), self.system.variables);
        // Equalities that remove a local go first: the others make coefficients grow.
        for index in 0..self.system.equalities.len() {
            let equality = &self.system.equalities[index];
            let last = (first..end).rfind(|&column| !equality[column].is_zero());
            if let Some(column) = (known..end).chain(last).find(|&column| equality[column].is_unit()) {
                let value = row::solve_for(self.system.equalities.remove(index), column);
                self.substitute(column, &value);
                self.remove_local(column);
                return true;
            }
        }
        for index in 0..self.system.equalities.len() {
            let equality = self.system.equalities[index].clone();
            let Some(column) = (first..end).rfind(|&column| !equality[column].is_zero()) else { continue };
            if let Some((column, value)) = row::euclid_step(&equality, known..end) {
                self.substitute(column, &value);
                while let Some((column, value)) = row::euclid_step(&self.system.equalities[index], known..end) {
                    self.substitute(column, &value);
                }
                self.define_by_equality(index, known);
                return true;
            }
            if column >= known {
                self.define_by_equality(index, known);
                return true;
            }
            let mut changed = false;
            for (_, row) in self.system.rows_mut().enumerate().filter(|(i, row)| *i != index && !row[column].is_zero())
            {
                row::cancel(row, column, &equality);
                changed = true;
            }
            if changed {
                return true;
            }
        }
        false
    }

    /// Records the value of the one local of unknown value in an equality.
    fn define_by_equality(&mut self, index: usize, known: usize) {
        let equality = &self.system.equalities[index];
        if let Some(column) = (known..self.system.variables).find(|&column| !equality[column].is_zero()) {
            let mut numerator = if equality[column].is_negative() { equality.clone() } else { row::negated(equality) };
            let denominator = -std::mem::take(&mut numerator[column]);
            self.divisions[column - self.space.variables()] = Some(Division { numerator, denominator });
        }
    }

    /// Brings divisions to a normal form, so that equal ones can be merged.
    fn normalize_division(&mut self, known: usize) -> bool {
        let first = self.space.variables();
        let mut changed = false;
        // A variable with one value is a constant in a numerator.
        for equality in &self.system.equalities {
            let mut used = (0..self.system.variables).filter(|&column| !equality[column].is_zero());
            if let (Some(column), None) = (used.next().filter(|&column| column < first), used.next()) {
                for division in self.divisions.iter_mut().flatten() {
                    row::cancel(&mut division.numerator, column, equality);
                }
            }
        }
        for column in first..known {
            let Some(division) = &mut self.divisions[column - first] else { continue };
            let mut whole = division.split_off_whole_part();
            if !row::is_zero(&whole) {
                whole[column] = Int::ONE;
                self.substitute(column, &whole);
                changed = true;
            }
            let (earlier, rest) = self.divisions.split_at(column - first);
            let mut value = row::zero(self.columns());
            if let Some(twin) = earlier.iter().position(|other| *other == rest[0]) {
                value[first + twin] = Int::ONE;
            } else if rest[0].as_ref().is_some_and(|division| division.denominator != 1) {
                continue;
            }
            // The constraints forced this value only together with the local, so what they become must stay.
            self.substitute(column, &value);
            self.remove_local(column);
            return true;
        }
        changed
    }

    fn eliminate_local(&mut self) -> bool {
        for column in (self.space.variables()..self.system.variables).rev() {
            let numerators = self.divisions.iter().flatten().map(|division| &division.numerator);
            if self.system.equalities.iter().chain(numerators).any(|row| !row[column].is_zero()) {
                continue;
            }
            let usage = self.system.usage(column);
            if usage.growth() <= 0 && self.system.eliminates_exactly(column, usage) {
                self.system.eliminate(column);
                self.remove_local(column);
                return true;
            }
        }
        false
    }

    /// Finds two opposite inequalities that leave room for at most one value of a local.
    fn detect_division(&mut self, known: usize) -> bool {
        let end = self.system.variables;
        for upper in &self.system.inequalities {
            let mut unknown = (known..end).filter(|&column| !upper[column].is_zero());
            let (Some(column), None) = (unknown.next(), unknown.next()) else { continue };
            let denominator = -&upper[column];
            let is_close = |lower: &Row| {
                row::are_opposite(row::coefficients(lower), upper) && &lower[end] + &upper[end] < denominator
            };
            if denominator.is_positive() && self.system.inequalities.iter().any(is_close) {
                let mut numerator = upper.clone();
                numerator[column] = Int::ZERO;
                self.divisions[column - self.space.variables()] = Some(Division { numerator, denominator });
                return true;
            }
        }
        false
    }

    fn drop_repeated_equalities(&mut self) {
        let mut kept: Vec<Row> = Vec::new();
        for row in std::mem::take(&mut self.system.equalities) {
            if !kept.iter().any(|other| *other == row || row::are_opposite(other, &row)) {
                kept.push(row);
            }
        }
        self.system.equalities = kept;
    }
}

impl Division {
    /// Makes the numerator as small as can be, and gives the affine expression that must be added to make up for it.
    pub(crate) fn split_off_whole_part(&mut self) -> Row {
        let mut whole: Row = self.numerator.iter().map(|entry| entry.div_nearest(&self.denominator)).collect();
        *row::constant_mut(&mut whole) = row::constant(&self.numerator).div_floor(&self.denominator);
        row::add_multiple(&mut self.numerator, &-&self.denominator, &whole);
        let common = row::gcd(row::coefficients(&self.numerator)).gcd(&self.denominator);
        row::divide(&mut self.numerator, &common);
        self.denominator = self.denominator.div_floor(&common);
        whole
    }
}
