//! The model as integer sets and relations.

use tahr_presburger::{Space, VarKind};

use super::form::{Meaning, Var};
use super::problem::{Order, Polyhedra, Problem, Side, Symbol};
use super::{Dependence, Nest, query};

impl Nest {
    /// The iterations in which an access runs: a set with a dimension for each loop around it.
    pub fn domain(&self, access: usize) -> Polyhedra {
        let access = &self.accesses[access];
        let mut problem = Problem::new(self, [access.loops.len(), 0], 0);
        problem.add_domain(access.scope, Side::Source, &[]);
        self.export(&problem, None, self.counter_names(&access.loops, "").collect())
    }

    /// The relation from the counters around an access to the elements of its target that it touches, whether or not
    /// it runs. If those are unknown, the relation has no range.
    pub fn subscripts(&self, access: usize) -> Polyhedra {
        self.access_relation(access, false)
    }

    /// The same relation, for just the iterations in which the access runs.
    pub fn footprint(&self, access: usize) -> Polyhedra {
        self.access_relation(access, true)
    }

    /// The relation from each source iteration of a dependence to its sink iterations.
    pub fn iterations(&self, dependence: &Dependence) -> Polyhedra {
        self.pair_relation(&query::problem_of(self, dependence), dependence.source, dependence.sink)
    }

    /// The relation from each iteration of one access to those of another that follow in `order` and have equal
    /// subscripts. It may be empty. These are the problems that [`dependences`](Self::dependences) solves.
    pub(super) fn coincidences(&self, source: usize, sink: usize, order: Order) -> Polyhedra {
        self.pair_relation(&Problem::of_pair(self, source, sink, order, true), source, sink)
    }

    fn pair_relation(&self, problem: &Problem, source: usize, sink: usize) -> Polyhedra {
        let (ours, theirs) = (&self.accesses[source].loops, &self.accesses[sink].loops);
        self.export(
            problem,
            Some(ours.len()),
            self.counter_names(ours, "").chain(self.counter_names(theirs, "'")).collect(),
        )
    }

    fn access_relation(&self, access: usize, with_domain: bool) -> Polyhedra {
        let access = &self.accesses[access];
        let subscripts = access.subscripts.as_deref().unwrap_or_default();
        let mut problem = Problem::new(self, [access.loops.len(), subscripts.len()], 0);
        if with_domain {
            problem.add_domain(access.scope, Side::Source, &[]);
        }
        for (dimension, subscript) in subscripts.iter().enumerate() {
            let mut row = problem.row(subscript, Side::Source);
            row.terms.push((problem.counter(Side::Sink, dimension), (-1).into()));
            problem.add(row, true);
        }
        let elements = (0..subscripts.len()).map(|dimension| format!("d{dimension}"));
        self.export(&problem, Some(access.loops.len()), self.counter_names(&access.loops, "").chain(elements).collect())
    }

    pub(super) fn counter_name(&self, position: usize) -> String {
        self.counter_names[position].map_or_else(|| format!("i{}", self.loops[position].depth), identifier)
    }

    fn counter_names(&self, loops: &[usize], suffix: &str) -> impl Iterator<Item = String> {
        loops.iter().map(move |&position| self.counter_name(position) + suffix)
    }

    /// `names` has one for each dimension. A relation has the first `domain` of them as its domain.
    fn export(&self, problem: &Problem, domain: Option<usize>, mut names: Vec<String>) -> Polyhedra {
        let (dimensions, variables) = (names.len(), Vec::from_iter(problem.symbols().flatten()));
        let space = match domain {
            Some(domain) => Space::relation(domain, dimensions - domain, variables.len()),
            None => Space::set(dimensions, variables.len()),
        };
        names.extend(variables.iter().map(|&variable| self.symbol_name(variable)));
        let space = space.with_names(names);
        let symbol = |&variable: &Var| match self.variables[variable].meaning {
            Meaning::Value(value) => Symbol::Value(value),
            Meaning::Size(memref, dimension) => Symbol::Size(memref, dimension),
            _ => Symbol::Other,
        };
        Polyhedra { points: problem.relation(space), symbols: variables.iter().map(symbol).collect() }
    }

    fn symbol_name(&self, variable: Var) -> String {
        self.variables[variable].name.map_or_else(|| format!("s{}", self.variables[variable].rank), identifier)
    }
}

/// A name that isl can read.
pub(super) fn identifier(name: &str) -> String {
    name.chars().map(|character| if character.is_ascii_alphanumeric() { character } else { '_' }).collect()
}

impl Polyhedra {
    /// The same, with a name for the domain or the range.
    pub(super) fn named(self, kind: VarKind, name: &str) -> Self {
        let space = self.points.space().clone().with_tuple_name(kind, name);
        Self { points: self.points.with_space(space), ..self }
    }
}
