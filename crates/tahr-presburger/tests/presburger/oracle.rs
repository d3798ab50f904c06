//! Random parametric problems, solved here and by isl. Most of the sets are unbounded.

use std::collections::BTreeMap;

use fastrand::Rng;
use tahr_presburger::{Budget, Optimum, OutOfBudget, Relation, VarKind};

use crate::formula::{Generator, Term};
use crate::isl::{Isl, Object};
use crate::seeds;

/// Some random problems are too hard for either side. Those are counted, and do not count as compared.
const ISL_OPERATIONS: u64 = 30_000;
const STEPS: u64 = 500_000;

const OPERATIONS: [&str; 20] = [
    "print",
    "read",
    "empty",
    "sample",
    "optimum",
    "intersect",
    "union",
    "subtract",
    "complement",
    "then",
    "inverse",
    "apply",
    "project",
    "deltas",
    "subset",
    "equal",
    "lexmin",
    "lexmax",
    "coalesce",
    "divisions",
];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Undecided {
    ByIsl,
    ByTahr,
}

impl From<OutOfBudget> for Undecided {
    fn from(_: OutOfBudget) -> Self {
        Self::ByTahr
    }
}

struct Problem<'a> {
    isl: &'a Isl,
    generator: Generator,
    symbols: usize,
    budget: Budget,
}

impl<'a> Problem<'a> {
    /// Variables are numbered from the symbols on.
    fn names(&self, start: usize, count: usize) -> String {
        (start..start + count).map(|index| format!("v{index}")).collect::<Vec<_>>().join(", ")
    }

    fn given<T>(&self, value: Option<T>) -> Result<T, Undecided> {
        value.filter(|_| !self.isl.has_failed()).ok_or(Undecided::ByIsl)
    }

    /// A random relation, or a set if there is no domain. A `side` of `>=` or `<=` bounds most of its range.
    fn operand(
        &mut self,
        domain: Option<usize>,
        range: usize,
        side: &str,
    ) -> Result<(Relation, Object<'a>), Undecided> {
        let first = self.symbols + domain.unwrap_or(0);
        let from = domain.map_or(String::new(), |count| format!("[{}] -> ", self.names(self.symbols, count)));
        let mut condition = self.generator.formula(first + range, 3).to_string();
        for column in (first..first + range).filter(|_| !side.is_empty()) {
            if self.generator.rng.u8(..8) > 0 {
                condition += &format!(" and v{column} {side} {}", self.generator.linear(column));
            }
        }
        let text =
            format!("[{}] -> {{ {from}[{}] : {condition} }}", self.names(0, self.symbols), self.names(first, range));
        println!("{text}");
        let theirs = self.read(&text, domain.is_some())?;
        match Relation::parse(&text, &mut self.budget) {
            Err(_) if self.budget.remaining() == 0 => Err(Undecided::ByTahr),
            ours => Ok((ours.unwrap(), theirs)),
        }
    }

    fn read(&self, text: &str, is_relation: bool) -> Result<Object<'a>, Undecided> {
        let object = if is_relation { self.isl.map(text) } else { self.isl.set(text) };
        // Once at its limit, isl cannot even read the simplest set.
        assert!(object.is_some() || self.isl.set("{ [] }").is_none(), "isl cannot read {text}");
        self.given(object)
    }

    /// Lets isl judge whether the results are the same.
    fn same(&self, ours: &Relation, theirs: Option<Object<'a>>) -> Result<(), Undecided> {
        let theirs = self.given(theirs)?;
        self.isl.allow(ISL_OPERATIONS);
        let read = self.read(&ours.to_string(), ours.space().is_relation())?;
        assert!(self.given(read.compare("isl_map_is_equal", &theirs))?, "ours: {ours}\nisl's: {:?}", theirs.text());
        Ok(())
    }

    fn solve(&mut self, operation: &str) -> Result<(), Undecided> {
        let (domain, range) = (self.generator.rng.usize(0..=2), self.generator.rng.usize(1..=2));
        let (a, x) = match operation {
            "empty" | "sample" | "optimum" => return self.solve_dense(operation),
            "lexmin" => self.operand(Some(domain.min(1)), range, ">=")?,
            "lexmax" => self.operand(Some(domain.min(1)), range, "<=")?,
            "deltas" => self.operand(Some(range), range, "")?,
            _ => self.operand(Some(domain), range, "")?,
        };
        let (ours, theirs) = match operation {
            "print" => (a, Some(x)),
            "read" => {
                let text = self.given(x.unary("isl_map_compute_divs").and_then(|explicit| explicit.text()))?;
                (text.parse().unwrap_or_else(|error| panic!("{error} in {text}")), Some(x))
            }
            "complement" => (a.complement(&mut self.budget)?, x.unary("isl_map_complement")),
            "inverse" => (a.inverse(), x.unary("isl_map_reverse")),
            "deltas" => (a.deltas(), x.unary("isl_map_deltas")),
            "divisions" => (a.with_divisions(&mut self.budget)?, Some(x)),
            "project" => (a.project_out(VarKind::Range, 0..1).with_divisions(&mut self.budget)?, x.project_out(0)),
            "lexmin" | "lexmax" => return self.solve_lexicographic(operation == "lexmin", &a, &x),
            "then" => {
                let (b, y) = self.operand(Some(range), 1, "")?;
                (a.then(&b, &mut self.budget)?, x.binary("isl_map_apply_range", &y))
            }
            "apply" => {
                let (b, y) = self.operand(None, domain, "")?;
                (a.apply(&b, &mut self.budget)?, y.binary("isl_set_apply", &x))
            }
            _ => {
                let (b, y) = self.operand(Some(domain), range, "")?;
                let budget = &mut self.budget;
                match operation {
                    "intersect" => (a.intersect(&b, budget)?, x.binary("isl_map_intersect", &y)),
                    "union" => (a.union(&b), x.binary("isl_map_union", &y)),
                    "subtract" => (a.subtract(&b, budget)?, x.binary("isl_map_subtract", &y)),
                    "coalesce" => (a.union(&b).coalesce(budget)?, x.binary("isl_map_union", &y)),
                    "subset" => {
                        let ours = a.is_subset(&b, budget)?;
                        assert_eq!(ours, self.given(x.compare("isl_map_is_subset", &y))?);
                        return Ok(());
                    }
                    _ => {
                        let ours = a.union(&b).is_equal(&b, budget)?;
                        let union = self.given(x.binary("isl_map_union", &y))?;
                        assert_eq!(ours, self.given(union.compare("isl_map_is_equal", &y))?);
                        return Ok(());
                    }
                }
            }
        };
        self.same(&ours, theirs)
    }

    fn solve_lexicographic(&mut self, least: bool, a: &Relation, x: &Object<'a>) -> Result<(), Undecided> {
        let ours = match if least { a.lexmin(&mut self.budget)? } else { a.lexmax(&mut self.budget)? } {
            Optimum::Finite(relation) => relation,
            Optimum::Empty => Relation::empty(a.space().clone()),
            Optimum::Unbounded => {
                // isl has only an error for this. So ask it whether somewhere each point is beaten by another.
                let n = a.space().count(VarKind::Range);
                let order = Relation::lexicographically_less(n);
                let order = self.read(&if least { order } else { order.inverse() }.to_string(), true)?;
                let best =
                    x.binary("isl_map_apply_range", &order).and_then(|worse| x.binary("isl_map_subtract", &worse));
                let (all, served) = (x.unary("isl_map_domain"), self.given(best)?.unary("isl_map_domain"));
                assert!(!self.given(self.given(all)?.compare("isl_set_is_subset", &self.given(served)?))?);
                return Ok(());
            }
        };
        self.same(&ours, x.unary(if least { "isl_map_lexmin" } else { "isl_map_lexmax" }))
    }

    /// These need many more constraints to be hard.
    fn solve_dense(&mut self, operation: &str) -> Result<(), Undecided> {
        let dimensions = self.generator.rng.usize(1..=4);
        let variables = self.symbols + dimensions;
        let mut condition = self.generator.formula(variables, variables).to_string();
        for _ in 0..self.generator.rng.usize(..=variables) {
            let (slab, width) = (self.generator.linear(variables), self.generator.rng.i128(0..=self.generator.large));
            condition += &format!(" and 0 <= {slab} <= {width}");
        }
        let head = format!("[{}] -> {{ [{}]", self.names(0, self.symbols), self.names(self.symbols, dimensions));
        let text = format!("{head} : {condition} }}");
        println!("{text}");
        let (a, x) =
            (Relation::parse(&text, &mut self.budget).map_err(|_| Undecided::ByTahr)?, self.read(&text, false)?);
        if operation == "optimum" {
            let objective = self.generator.linear(variables);
            let Term::Linear(factors, constant) = &objective else { unreachable!() };
            let row = [&factors[self.symbols..], &factors[..self.symbols], &[*constant]].concat();
            let ours = match a.minimum(row, &mut self.budget)? {
                Optimum::Empty => "NaN".to_owned(),
                Optimum::Unbounded => "-infty".to_owned(),
                Optimum::Finite(value) => value.to_string(),
            };
            let expression = format!("{head} -> [({objective})] }}");
            assert_eq!(ours, self.given(x.optimum("isl_set_min_val", &expression))?, "{expression}");
        } else if operation == "empty" {
            assert_eq!(a.is_empty(&mut self.budget)?, self.given(x.is_empty())?);
        } else if let Some(point) = a.sample(&mut self.budget)? {
            let values = point
                .iter()
                .enumerate()
                .map(|(column, value)| format!("v{} = {value}", (column + self.symbols) % variables));
            let point = self.read(&format!("{head} : {} }}", values.collect::<Vec<_>>().join(" and ")), false)?;
            assert!(!self.given(self.given(point.binary("isl_set_intersect", &x))?.is_empty())?);
        } else {
            assert!(self.given(x.is_empty())?);
        }
        Ok(())
    }
}

#[test]
#[ignore = "needs isl"]
fn oracle_random_problems_agree_with_isl() {
    let (isl, seeds) = (Isl::load(), seeds(10_600));
    let (mut compared, mut undecided) = (BTreeMap::new(), BTreeMap::new());
    for seed in seeds.clone() {
        let operation = OPERATIONS[seed as usize % OPERATIONS.len()];
        println!("seed {seed}: {operation}");
        let mut rng = Rng::with_seed(seed);
        let (small, large) = match rng.u8(..20) {
            0 => (1, 1 << 70),
            1..3 => (1, 1 << 33),
            3..6 => (1, 100),
            6..9 => (2, 8),
            _ => (rng.i128(1..=2), 2),
        };
        let (symbols, budget) = (rng.usize(1..=2), Budget::new(STEPS));
        isl.allow(ISL_OPERATIONS);
        let generator = Generator { rng, small, large, bounded: false };
        match (Problem { isl: &isl, generator, symbols, budget }).solve(operation) {
            Ok(()) => *compared.entry(operation).or_insert(0) += 1,
            Err(reason) => {
                println!("undecided {reason:?}");
                *undecided.entry(reason).or_insert(0) += 1;
            }
        }
    }
    let (tried, total) = (seeds.end - seeds.start, compared.values().sum::<u64>());
    println!("compared {total} of {tried}: {compared:?}; undecided: {undecided:?}");
    assert!(total * 106 >= tried * 100, "too few were compared");
    assert!(compared.len() == OPERATIONS.len() && compared.values().all(|count| count * 30 >= tried));
}
