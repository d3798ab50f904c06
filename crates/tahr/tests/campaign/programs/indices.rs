//! Subscripts and loop bounds, written as affine expressions or computed by `arith`.
//! Counters stay from 0 to below the program's extent, and the sizes `%n` and `%m` from -1 to the extent.

use super::Generator;
use super::types::{Scalar, Value};

#[derive(Clone)]
pub enum Index {
    Number(i64),
    /// The counter of the enclosing loop at this depth.
    Counter(usize),
    /// `%n` or `%m`.
    Size(usize),
    Sum(Box<Index>, Box<Index>),
    /// An affine operator, and its constant right side. `computed` takes a negative left side only for `*`.
    Scaled(Box<Index>, &'static str, i64),
}

use Index::{Counter, Number, Size};

impl Index {
    pub fn plus(self, other: Self) -> Self {
        Self::Sum(self.into(), other.into())
    }

    fn by(self, operator: &'static str, number: i64) -> Self {
        Self::Scaled(self.into(), operator, number)
    }

    fn affine(&self, leaf: &impl Fn(&Self) -> String) -> String {
        match self {
            Number(number) => number.to_string(),
            Self::Sum(left, right) => format!("({} + {})", left.affine(leaf), right.affine(leaf)),
            Self::Scaled(left, operator, number) => format!("({} {operator} {number})", left.affine(leaf)),
            _ => leaf(self),
        }
    }
}

const SIZES: [&str; 2] = ["%n", "%m"];

/// The largest of `lower`, the least of `upper`, and the step.
#[derive(Clone)]
pub struct Range {
    pub lower: Vec<Index>,
    pub upper: Vec<Index>,
    pub step: i64,
}

impl Generator {
    fn any_counter(&mut self) -> Index {
        match self.scope.counters.len() {
            0 => Number(self.random.below(self.extent as usize) as i64),
            depth => Counter(self.random.below(depth)),
        }
    }

    /// An index below `size`, which is at least the extent. It mostly follows the loop that is `back` from the innermost.
    pub fn subscript(&mut self, back: usize, size: i64) -> Index {
        let (other, slack) = (self.any_counter(), size - self.extent);
        let own = self.scope.counters.len().checked_sub(back + 1).filter(|_| self.random.percent(75));
        let own = own.map_or_else(|| self.any_counter(), Counter);
        let choices = if self.is_wild() { 9 } else { 1 };
        match self.random.below(choices) {
            1 => own.by("*", -1).plus(Number(size - 1)),
            2 if slack >= self.extent => own.plus(other),
            3 if slack >= self.extent => own.by("*", 2).plus(Number(self.random.below(2) as i64)),
            2 => own.plus(other).by("floordiv", 2),
            3 | 4 => own.by("*", self.random.pick(&[1, 2, 3])).plus(other).by("mod", self.random.pick(&[2, 4, size])),
            5 => own.by(self.random.pick(&["floordiv", "ceildiv"]), self.random.pick(&[2, 3])),
            6 => Number(self.random.below(size as usize) as i64),
            7 if slack > self.extent => own.plus(Size(1)).plus(Number(1)),
            _ => own.plus(Number(self.random.pick(&[0, 1, 1, 1, 1, 2]).min(slack))),
        }
    }

    pub fn range(&mut self) -> Range {
        let (outer, extent) = (self.any_counter(), self.extent);
        let mut range = Range { lower: vec![Number(0)], upper: vec![Size(0)], step: 1 };
        if self.is_wild() {
            let near = outer.clone().plus(Number(self.random.pick(&[-2, 0, 1])));
            range.lower.insert(0, self.random.pick(&[Number(1), Number(3), Size(1), near.clone(), near]));
        }
        if self.is_wild() {
            let near = outer.clone().plus(Number(self.random.pick(&[0, 1, 3])));
            let mirrored = outer.by("*", -1).plus(Number(extent));
            let bound = self.random.pick(&[Size(1), Size(1).plus(Number(-1)), Number(extent - 1), Number(1), mirrored]);
            range.upper = if self.random.percent(40) { vec![near, Size(0)] } else { vec![bound] };
        }
        if self.is_wild() {
            range.step = self.random.pick(&[1, 2, 2, 3, 5]);
        }
        range
    }

    /// An expression that is at least 0, or is 0, in some rounds.
    pub fn constraint(&mut self) -> (Index, bool) {
        let (first, second) = (self.any_counter(), self.any_counter());
        let other = self.random.pick(&[second, Size(1), Number(3)]).by("*", -1);
        let index = if self.random.percent(25) { first.by("mod", 2) } else { first.plus(other) };
        (index, self.random.percent(30))
    }

    /// An index from an affine op, whose divisions may have a negative left side.
    pub fn affine_value(&mut self) -> Value {
        let [first, second] = [(); 2].map(|()| {
            let (counter, factor) = (self.any_counter(), self.random.pick(&[-3, -1, 2]));
            let sum = counter.by("*", factor).plus(self.random.pick(&[Size(1), Number(-4), Number(5)]));
            sum.by(self.word("mod floordiv ceildiv"), self.random.pick(&[1, 2, 3, 4, 7]))
        });
        let (op, results) = match self.word("apply min max") {
            "apply" => ("apply", vec![first.plus(second)]),
            op => (op, vec![first, second]),
        };
        define!(self, Scalar::Index, "affine.{op} {}", self.structure("map", &results, |all| format!("-> ({all})")))
    }

    pub fn computed(&mut self, index: &Index) -> Value {
        match index {
            Number(number) => self.constant(Scalar::Index, number),
            Counter(depth) => self.scope.counters[*depth].clone(),
            Size(which) => Value { name: SIZES[*which].into(), ty: Scalar::Index.into() },
            Index::Sum(left, right) => {
                let (left, right) = (self.computed(left), self.computed(right));
                self.binary("addi", &left, &right)
            }
            Index::Scaled(left, operator, number) => {
                let op = self.word(match *operator {
                    "*" => "muli",
                    "mod" => "remsi remui",
                    "floordiv" => "divsi divui floordivsi",
                    _ => "ceildivsi ceildivui",
                });
                let left = self.computed(left);
                self.with_constant(op, &left, number)
            }
        }
    }

    /// As it stands between the brackets of `affine.load`.
    pub fn inline(&self, index: &Index) -> String {
        index.affine(&|leaf| match leaf {
            Counter(depth) => self.scope.counters[*depth].name.clone(),
            Size(which) => format!("symbol({})", SIZES[*which]),
            _ => unreachable!(),
        })
    }

    /// An `affine_map` or an `affine_set` with its operands. `body` puts it together from the expressions.
    pub fn structure(&self, kind: &str, indices: &[Index], body: impl Fn(String) -> String) -> String {
        let leaf = |leaf: &Index| match leaf {
            Counter(depth) => format!("d{depth}"),
            Size(which) => format!("s{which}"),
            _ => unreachable!(),
        };
        let dimensions = super::joined((0..self.scope.counters.len()).map(|depth| format!("d{depth}")));
        let body = body(super::joined(indices.iter().map(|index| index.affine(&leaf))));
        format!("affine_{kind}<({dimensions})[s0, s1] {body}>({})[%n, %m]", super::joined(&self.scope.counters))
    }
}
