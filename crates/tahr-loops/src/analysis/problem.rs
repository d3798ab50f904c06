//! Stating questions about one or two accesses as systems of constraints.

use smallvec::SmallVec;
use tahr_ir::Value;
use tahr_presburger::{Conjunction, Int, Relation, Space};

use super::Nest;
use super::domain::Formula;
use super::form::{Form, Meaning, Var};

/// Whose iteration a form is read in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Source,
    Sink,
}

/// How the iterations of two accesses relate: they agree in the first `shared` loops, and if `is_carried`, the sink's
/// is later in the next.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    pub(super) shared: usize,
    pub(super) is_carried: bool,
}

/// What a symbol of a set stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symbol {
    /// A value that does not change in the nest.
    Value(Value),
    /// The size of a memref along a dimension.
    Size(Value, usize),
    /// Something else that does not change, such as a product of two symbols.
    Other,
}

/// A set or a relation, with the meaning of its symbols. Within one nest, equal names are the same symbol.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Polyhedra {
    /// The set or the relation.
    pub points: Relation,
    /// What its symbols stand for.
    pub symbols: Vec<Symbol>,
}

/// A sum of multiples of columns.
#[derive(Clone, Default)]
pub(super) struct Row {
    pub(super) terms: SmallVec<[(usize, Int); 4]>,
    pub(super) constant: Int,
}

impl Row {
    pub(super) fn difference(high: usize, low: usize, constant: i64) -> Self {
        Self { terms: [(high, 1.into()), (low, (-1).into())].into_iter().collect(), constant: constant.into() }
    }
}

/// Rows that must all hold, each with whether it is an equality.
type Constraints = Vec<(Row, bool)>;

/// A column that is no dimension.
struct Column {
    /// A free symbol has none.
    variable: Option<Var>,
    side: Side,
    /// The dividend and the divisor.
    quotient: Option<(Row, i64)>,
}

/// The columns are the dimensions, and then the variables in the order in which they turn up.
pub(super) struct Problem<'a> {
    nest: &'a Nest,
    /// How many dimensions each side has.
    dimensions: [usize; 2],
    /// Variables up to this level are the same on both sides.
    shared: usize,
    variables: Vec<Column>,
    rows: Constraints,
    /// Of each list of alternatives, one must hold.
    choices: Vec<Vec<Constraints>>,
}

impl<'a> Problem<'a> {
    pub(super) fn new(nest: &'a Nest, dimensions: [usize; 2], shared: usize) -> Self {
        Self { nest, dimensions, shared, variables: Vec::new(), rows: Vec::new(), choices: Vec::new() }
    }

    /// The iterations of two accesses that are in `order`. With `must_meet`, their subscripts are equal.
    pub(super) fn of_pair(nest: &'a Nest, source: usize, sink: usize, order: Order, must_meet: bool) -> Self {
        let (source, sink) = (&nest.accesses[source], &nest.accesses[sink]);
        let mut problem = Self::new(nest, [source.loops.len(), sink.loops.len()], order.shared);
        let ours = problem.add_domain(source.scope, Side::Source, &[]);
        // A scope in the loops that stand still says the same for both.
        let is_shared = |scope: &usize| nest.scopes[*scope].loops.len() <= order.shared;
        problem.add_domain(sink.scope, Side::Sink, &ours.into_iter().filter(is_shared).collect::<Vec<_>>());
        for depth in 0..order.shared + usize::from(order.is_carried) {
            let is_equal = depth < order.shared;
            problem.add(Row::difference(problem.counter(Side::Sink, depth), depth, i64::from(is_equal) - 1), is_equal);
        }
        let subscripts = source.subscripts.as_ref().zip(sink.subscripts.as_ref()).filter(|_| must_meet);
        for (ours, theirs) in subscripts.into_iter().flat_map(|(ours, theirs)| ours.iter().zip(theirs)) {
            let mut row = problem.row(ours, Side::Source);
            problem.add_to(&mut row, theirs, Side::Sink, -1);
            problem.add(row, true);
        }
        problem
    }

    /// Adds the constraints of a scope and those around it, apart from `known`, and gives the scopes.
    pub(super) fn add_domain(&mut self, scope: usize, side: Side, known: &[usize]) -> SmallVec<[usize; 8]> {
        let scopes: SmallVec<[usize; 8]> =
            self.nest.scopes_from(scope).filter(|scope| !known.contains(scope)).collect();
        scopes.iter().rev().for_each(|&scope| self.add_formula(&self.nest.scopes[scope].formula, side));
        scopes
    }

    pub(super) fn add_formula(&mut self, formula: &Formula, side: Side) {
        let mut rows = |piece: &Vec<super::domain::Constraint>| {
            piece.iter().map(|constraint| (self.row(&constraint.form, side), constraint.is_equality)).collect()
        };
        let mut alternatives: Vec<Vec<_>> = formula.pieces.iter().map(&mut rows).collect();
        match &mut alternatives[..] {
            [only] => self.rows.append(only),
            _ => self.choices.push(alternatives),
        }
    }

    pub(super) fn add(&mut self, row: Row, is_equality: bool) {
        self.rows.push((row, is_equality));
    }

    /// The column of a dimension.
    pub(super) fn counter(&self, side: Side, depth: usize) -> usize {
        assert!(depth < self.dimensions[side as usize], "the access has no loop at depth {depth}");
        if side == Side::Sink { self.dimensions[0] + depth } else { depth }
    }

    pub(super) fn row(&mut self, form: &Form, side: Side) -> Row {
        let mut row = Row::default();
        self.add_to(&mut row, form, side, 1);
        row
    }

    pub(super) fn add_to(&mut self, row: &mut Row, form: &Form, side: Side, factor: i64) {
        let scaled = |number: i64| Int::from(number) * Int::from(factor);
        row.terms.extend(form.terms.iter().map(|&(variable, number)| (self.column(variable, side), scaled(number))));
        row.constant += scaled(form.constant);
    }

    /// The column of a symbol of which nothing is known.
    pub(super) fn free_symbol(&mut self) -> usize {
        self.variables.push(Column { variable: None, side: Side::Source, quotient: None });
        self.dimensions[0] + self.dimensions[1] + self.variables.len() - 1
    }

    fn column(&mut self, variable: Var, side: Side) -> usize {
        let (known, first) = (&self.nest.variables[variable], self.dimensions[0] + self.dimensions[1]);
        let side = if known.level <= self.shared { Side::Source } else { side };
        if let Meaning::Counter(_) = known.meaning {
            return self.counter(side, known.level - 1);
        } else if let Some(position) =
            self.variables.iter().position(|own| (own.variable, own.side) == (Some(variable), side))
        {
            return first + position;
        }
        let quotient = match &known.meaning {
            Meaning::Quotient(dividend, divisor) => Some((self.row(dividend, side), *divisor)),
            _ => None,
        };
        let column = first + self.variables.len();
        self.variables.push(Column { variable: Some(variable), side, quotient });
        if let Meaning::Lane(_, count) = known.meaning {
            let bound = |sign: i64, constant: i64| {
                (Row { terms: [(column, sign.into())].into_iter().collect(), constant: constant.into() }, false)
            };
            self.rows.extend(std::iter::once(bound(1, 0)).chain(count.map(|count| bound(-1, count - 1))));
        }
        column
    }

    fn is_symbol(&self, position: usize) -> bool {
        let Column { variable, quotient, .. } = &self.variables[position];
        quotient.is_none() && variable.is_none_or(|variable| self.nest.variables[variable].level == 0)
    }

    /// The variables that are symbols, in the order of their columns.
    pub(super) fn symbols(&self) -> impl Iterator<Item = Option<Var>> {
        (0..self.variables.len()).filter(|&at| self.is_symbol(at)).map(|at| self.variables[at].variable)
    }

    /// The space with the dimensions of the source as its domain and those of the sink as its range.
    pub(super) fn space(&self) -> Space {
        Space::relation(self.dimensions[0], self.dimensions[1], self.symbols().count())
    }

    pub(super) fn relation(&self, space: Space) -> Relation {
        let mut relation = Relation::empty(space.clone());
        self.pieces(space).into_iter().for_each(|piece| relation.add_part(piece));
        relation
    }

    /// The conjunctions whose union is the problem. The dimensions keep their columns.
    pub(super) fn pieces(&self, space: Space) -> Vec<Conjunction> {
        let first = self.dimensions[0] + self.dimensions[1];
        let (mut base, mut places, mut next_symbol) = (Conjunction::universe(space), Vec::from_iter(0..first), first);
        let dense = |row: &Row, places: &[usize], columns: usize| {
            let mut entries = vec![Int::default(); columns];
            row.terms.iter().for_each(|(column, factor)| entries[places[*column]] += factor);
            entries[columns - 1] = row.constant.clone();
            entries
        };
        for (position, Column { quotient, .. }) in self.variables.iter().enumerate() {
            places.push(match quotient {
                Some((dividend, divisor)) => base.add_floordiv(dense(dividend, &places, base.columns()), *divisor),
                None if self.is_symbol(position) => {
                    next_symbol += 1;
                    next_symbol - 1
                }
                None => base.add_local(),
            });
        }
        let with = |mut piece: Conjunction, rows: &[(Row, bool)]| {
            for (row, is_equality) in rows {
                let entries = dense(row, &places, piece.columns());
                if *is_equality { piece.add_equality(entries) } else { piece.add_inequality(entries) }
            }
            piece
        };
        self.choices.iter().fold(vec![with(base, &self.rows)], |pieces, alternatives| {
            pieces.iter().flat_map(|piece| alternatives.iter().map(|rows| with(piece.clone(), rows))).collect()
        })
    }
}
