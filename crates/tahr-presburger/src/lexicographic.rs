//! Lexicographic minima and maxima.

use crate::VarKind::Range;
use crate::parametric::{self, Piece};
use crate::subtract::is_covered;
use crate::{Budget, Conjunction, Int, Optimum, OutOfBudget, Relation, row};

impl Relation {
    /// Keeps, for each point of the domain and each value of the symbols, the least point of the range in
    /// lexicographic order. It is [`Optimum::Unbounded`] if somewhere there are points but no least one.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Relation};
    ///
    /// let budget = &mut Budget::default();
    /// let writers: Relation = "[N] -> { A[x] -> S[i, j] : x = i + j and 0 <= i, j < N }".parse()?;
    /// let first = writers.lexmin(budget)?.finite().unwrap();
    /// let expected = "[N] -> { A[x] -> S[0, x] : 0 <= x < N; A[x] -> S[x - N + 1, N - 1] : N <= x <= 2N - 2 }";
    /// assert!(first.is_equal(&expected.parse()?, budget)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn lexmin(&self, budget: &mut Budget) -> Result<Optimum<Self>, OutOfBudget> {
        let range = self.space.columns(Range);
        let (mut minima, mut bottomless) = (Vec::new(), Vec::new());
        for part in &self.parts {
            match parametric::minimize(part, range.clone(), budget)? {
                Optimum::Empty => {}
                Optimum::Unbounded => bottomless.push(part.clone()),
                Optimum::Finite(pieces) => minima.push(pieces),
            }
        }
        // All that a part's minimum beats; a tie goes to the earlier part.
        let beaten = |pieces: &[Piece], ties: bool| -> Vec<Conjunction> {
            pieces
                .iter()
                .flat_map(|piece| (0..range.len() + usize::from(ties)).map(|depth| piece.above(range.start, depth)))
                .collect()
        };
        if !bottomless.is_empty() {
            let cover: Vec<_> = minima.iter().flat_map(|pieces| beaten(pieces, false)).collect();
            if !is_covered(&bottomless, &cover, budget)? {
                return Ok(Optimum::Unbounded);
            }
        }
        let mut result = Self::empty(self.space.clone());
        for (index, pieces) in minima.iter().enumerate() {
            let mut own = Self::empty(self.space.clone());
            for piece in pieces {
                let mut graph = piece.above(range.start, range.len());
                graph.simplify();
                own.parts.push(graph);
            }
            for (other, rivals) in minima.iter().enumerate().filter(|&(other, _)| other != index) {
                own =
                    own.subtract(&Self { space: self.space.clone(), parts: beaten(rivals, other < index) }, budget)?;
            }
            result.parts.append(&mut own.parts);
        }
        Ok(if result.parts.is_empty() { Optimum::Empty } else { Optimum::Finite(result) })
    }

    /// Like [`lexmin`](Self::lexmin), for the greatest point.
    pub fn lexmax(&self, budget: &mut Budget) -> Result<Optimum<Self>, OutOfBudget> {
        Ok(self.clone().mirrored().lexmin(budget)?.map(Self::mirrored))
    }

    /// The first point in lexicographic order, where all variables count in the order of their columns, symbols too.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Set};
    ///
    /// let set: Set = "{ [x, y] : 7x = 5y + 1 and y >= 0 }".parse()?;
    /// assert_eq!(set.least_point(&mut Budget::default())?.finite().unwrap(), [3, 4]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn least_point(&self, budget: &mut Budget) -> Result<Optimum<Vec<Int>>, OutOfBudget> {
        self.extreme_point(&Int::ONE, budget)
    }

    /// Like [`least_point`](Self::least_point), for the last point.
    pub fn greatest_point(&self, budget: &mut Budget) -> Result<Optimum<Vec<Int>>, OutOfBudget> {
        self.extreme_point(&-Int::ONE, budget)
    }

    fn extreme_point(&self, sign: &Int, budget: &mut Budget) -> Result<Optimum<Vec<Int>>, OutOfBudget> {
        if self.is_empty(budget)? {
            return Ok(Optimum::Empty);
        }
        let (mut rest, mut point, variables) = (self.clone(), Vec::new(), self.space.variables());
        for column in 0..variables {
            let mut objective = row::zero(variables + 1);
            objective[column] = sign.clone();
            let Optimum::Finite(value) = rest.minimum(&objective, budget)? else { return Ok(Optimum::Unbounded) };
            objective[variables] = -&value;
            rest.parts.iter_mut().for_each(|part| part.add_equality(&objective));
            point.push(value * sign);
        }
        Ok(Optimum::Finite(point))
    }

    /// Negates the range.
    fn mirrored(mut self) -> Self {
        let range = self.space.columns(Range);
        for row in self.parts.iter_mut().flat_map(Conjunction::rows_mut) {
            row::scale(&mut row[range.clone()], &-Int::ONE);
        }
        self
    }
}

impl Piece {
    /// The points that agree with the values before `depth`, and exceed the one there if there is one.
    fn above(&self, first_column: usize, depth: usize) -> Conjunction {
        let mut result = self.context.clone();
        for (position, value) in self.values.iter().enumerate().take(depth + 1) {
            let mut gap = value.clone();
            gap[first_column + position] -= Int::ONE;
            if position < depth { result.add_equality(gap) } else { result.add_inequality(row::violated(&gap)) }
        }
        result
    }
}
