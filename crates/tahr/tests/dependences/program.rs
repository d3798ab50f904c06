//! Random loop nests, as text and as the list of accesses that running them makes.

use std::fmt::Write;

use fastrand::Rng;

/// The values that the symbol takes.
pub const SYMBOL: std::ops::Range<i64> = 0..4;

/// `(constant + factors · variables) operator divisor`. Variable 0 is the symbol, and the others are the counters.
#[derive(Clone)]
pub struct Expr {
    factors: Vec<i64>,
    constant: i64,
    division: Option<(&'static str, i64)>,
}

impl Expr {
    fn random(rng: &mut Rng, variables: usize, constants: std::ops::Range<i64>) -> Self {
        let mut factors = vec![0; variables];
        for _ in 0..[0, 1, 1, 1, 2][rng.usize(..5)] {
            factors[rng.usize(..variables)] += [1, 1, 1, 1, -1, 2, 3][rng.usize(..7)];
        }
        let division = (rng.u8(..6) == 0).then(|| (["floordiv", "ceildiv", "mod"][rng.usize(..3)], rng.i64(2..5)));
        Self { factors, constant: rng.i64(constants), division }
    }

    fn value(&self, point: &[i64]) -> i64 {
        let sum = self.constant + self.factors.iter().zip(point).map(|(factor, value)| factor * value).sum::<i64>();
        match self.division {
            None => sum,
            Some(("mod", divisor)) => sum.rem_euclid(divisor),
            Some(("floordiv", divisor)) => sum.div_euclid(divisor),
            Some((_, divisor)) => -(-sum).div_euclid(divisor),
        }
    }

    fn text(&self, prefix: &str) -> String {
        let terms = self.factors.iter().enumerate().filter(|term| *term.1 != 0);
        let sum = terms.fold(self.constant.to_string(), |sum, (at, factor)| format!("{sum} + {prefix}{at} * {factor}"));
        self.division.map_or(sum.clone(), |(operator, divisor)| format!("({sum}) {operator} {divisor}"))
    }
}

pub enum Statement {
    Loop {
        lower: Vec<Expr>,
        upper: Vec<Expr>,
        step: i64,
        body: Vec<Statement>,
    },
    /// Each condition is an expression, with whether it must be 0 rather than at least 0.
    If {
        conditions: Vec<(Expr, bool)>,
        branches: [Vec<Statement>; 2],
    },
    Access {
        number: usize,
        array: usize,
        subscripts: [Expr; 2],
        is_write: bool,
        lanes: i64,
    },
}

/// One execution of an access.
pub struct Event {
    pub access: usize,
    pub is_write: bool,
    /// The counters around it.
    pub iteration: Vec<i64>,
    /// The array and the subscripts.
    pub element: [i64; 3],
}

pub struct Program {
    root: Statement,
    /// For each access, a number for each loop around it.
    pub loops_around: Vec<Vec<usize>>,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    around: Vec<usize>,
    loops: usize,
    loops_around: Vec<Vec<usize>>,
    /// Places that were used, so that they come again.
    places: Vec<(usize, [Expr; 2])>,
}

impl Generator<'_> {
    fn expr(&mut self, constants: std::ops::Range<i64>) -> Expr {
        Expr::random(self.rng, self.around.len() + 1, constants)
    }

    fn block(&mut self, room: usize) -> Vec<Statement> {
        let known = self.places.len();
        let statement = |this: &mut Self| match this.rng.u8(..8) {
            0 | 1 if room > 0 => this.repetition(room - 1),
            2 if room > 0 => {
                let conditions = (0..this.rng.u8(1..3)).map(|_| (this.expr(-3..2), this.rng.u8(..4) == 0)).collect();
                Statement::If { conditions, branches: [this.block(room - 1), this.block(0)] }
            }
            _ => this.access(),
        };
        let block = (0..self.rng.u8(1..4)).map(|_| statement(self)).collect();
        self.places.truncate(known);
        block
    }

    fn repetition(&mut self, room: usize) -> Statement {
        let [lower, upper] = [-2..2, 2..6]
            .map(|constants| (0..1 + self.rng.u8(..5) / 4).map(|_| self.expr(constants.clone())).collect::<Vec<_>>());
        self.around.push(self.loops);
        self.loops += 1;
        let (step, body) = ([1, 1, 1, 2, 3][self.rng.usize(..5)], self.block(room));
        self.around.pop();
        Statement::Loop { lower, upper, step, body }
    }

    fn access(&mut self) -> Statement {
        let (array, subscripts) = match self.rng.choice(&self.places).filter(|_| self.rng.u8(..3) == 0) {
            Some(place) => place.clone(),
            None => (self.rng.usize(..2), [self.expr(0..2), self.expr(-1..2)]),
        };
        self.places.push((array, subscripts.clone()));
        self.loops_around.push(self.around.clone());
        let (number, lanes) = (self.loops_around.len() - 1, if self.rng.u8(..8) == 0 { 2 } else { 1 });
        Statement::Access { number, array, subscripts, is_write: self.rng.bool(), lanes }
    }
}

impl Program {
    /// A nest that makes some accesses, but not too many to compare in pairs.
    pub fn random(rng: &mut Rng) -> Self {
        loop {
            let mut generator = Generator { rng, around: vec![], loops: 0, loops_around: vec![], places: vec![] };
            let program = Self { root: generator.repetition(2), loops_around: generator.loops_around };
            if (4..600).contains(&SYMBOL.map(|symbol| program.run(symbol).len()).sum::<usize>()) {
                return program;
            }
        }
    }

    pub fn run(&self, symbol: i64) -> Vec<Event> {
        let mut events = Vec::new();
        run(&self.root, &mut vec![symbol], &mut events);
        events
    }

    /// The function `name` of two square arrays, with the nest inside a loop over the symbol. `shift` is added to every
    /// subscript.
    pub fn text(&self, name: &str, shift: i64, is_scf: bool) -> String {
        let mut printer = Printer { text: String::new(), values: 0, shift, is_scf };
        printer.statement(&self.root, 1, &mut "%seed".into());
        let (start, end, nest) = (SYMBOL.start, SYMBOL.end, printer.text);
        format!(
            "func.func @{name}(%m0: {ARRAY}, %m1: {ARRAY}, %seed: i32) {{
             affine.for %v0 = {start} to {end} {{\n{nest}}}\nreturn\n}}\n"
        )
    }
}

fn run(statement: &Statement, point: &mut Vec<i64>, events: &mut Vec<Event>) {
    match statement {
        Statement::Loop { lower, upper, step, body } => {
            let from = lower.iter().map(|bound| bound.value(point)).max().unwrap();
            for counter in (from..upper.iter().map(|bound| bound.value(point)).min().unwrap()).step_by(*step as usize) {
                point.push(counter);
                body.iter().for_each(|inner| run(inner, point, events));
                point.pop();
            }
        }
        Statement::If { conditions, branches } => {
            let holds = |(expr, is_zero): &(Expr, bool)| expr.value(point) == 0 || (!is_zero && expr.value(point) > 0);
            branches[usize::from(!conditions.iter().all(holds))].iter().for_each(|inner| run(inner, point, events));
        }
        &Statement::Access { number, array, ref subscripts, is_write, lanes } => {
            let [row, column] = subscripts.each_ref().map(|subscript| subscript.value(point));
            let event = |lane| Event {
                access: number,
                is_write,
                iteration: point[1..].to_vec(),
                element: [array as i64, row, column + lane],
            };
            events.extend((0..lanes).map(event));
        }
    }
}

pub const ARRAY: &str = "memref<?x?xi32>";

struct Printer {
    text: String,
    values: usize,
    shift: i64,
    is_scf: bool,
}

impl Printer {
    fn define(&mut self, op: String) -> String {
        self.values += 1;
        _ = writeln!(self.text, "%t{} = {op}", self.values);
        format!("%t{}", self.values)
    }

    /// `last` is a value that depends on the loads before.
    fn block(&mut self, header: String, block: &[Statement], variables: usize, last: &str) {
        _ = writeln!(self.text, "{header} {{");
        let mut last = last.to_owned();
        block.iter().for_each(|inner| self.statement(inner, variables, &mut last));
        self.text += "}\n";
    }

    fn statement(&mut self, statement: &Statement, variables: usize, last: &mut String) {
        let list = |prefix| (0..variables).map(|at| format!("{prefix}{at}")).collect::<Vec<_>>().join(", ");
        let map = |exprs: &[Expr]| {
            let results: Vec<_> = exprs.iter().map(|expr| expr.text("d")).collect();
            format!("affine_map<({}) -> ({})>({})", list("d"), results.join(", "), list("%v"))
        };
        match statement {
            Statement::Loop { lower, upper, step, body } => {
                let mut header =
                    format!("affine.for %v{variables} = max {} to min {} step {step}", map(lower), map(upper));
                if self.is_scf {
                    let from = self.define(format!("affine.max {}", map(lower)));
                    let to = self.define(format!("affine.min {}", map(upper)));
                    let step = self.define(format!("arith.constant {step} : index"));
                    header = format!("scf.for %v{variables} = {from} to {to} step {step}");
                }
                self.block(header, body, variables + 1, last);
            }
            Statement::If { conditions, branches } => {
                let one = |(expr, is_zero): &(Expr, bool)| {
                    format!("{} {}= 0", expr.text("d"), if *is_zero { "=" } else { ">" })
                };
                let set = conditions.iter().map(one).collect::<Vec<_>>().join(", ");
                let mut header = format!("affine.if affine_set<({}) : ({set})>({})", list("d"), list("%v"));
                if self.is_scf {
                    let zero = self.define("arith.constant 0 : index".into());
                    let mut all = self.define("arith.constant true".into());
                    for (expr, is_zero) in conditions {
                        let value = self.define(format!("affine.apply {}", map(std::slice::from_ref(expr))));
                        let predicate = if *is_zero { "eq" } else { "sge" };
                        let holds = self.define(format!("arith.cmpi {predicate}, {value}, {zero} : index"));
                        all = self.define(format!("arith.andi {all}, {holds} : i1"));
                    }
                    header = format!("scf.if {all}");
                }
                self.block(header, &branches[0], variables, last);
                self.block("else".into(), &branches[1], variables, last);
            }
            &Statement::Access { number, array, ref subscripts, is_write, lanes } => {
                let [row, column] = subscripts.each_ref().map(|subscript| match (self.is_scf, self.shift) {
                    (false, shift) => format!("{} + {shift}", subscript.text("%v")),
                    (true, shift) => {
                        let sum = format!("({}) -> ({} + {shift})", list("d"), subscript.text("d"));
                        self.define(format!("affine.apply affine_map<{sum}>({})", list("%v")))
                    }
                });
                let dialect = [["affine.", "affine.vector_"], ["memref.", "vector."]][usize::from(self.is_scf)]
                    [lanes as usize - 1];
                let place =
                    format!("%m{array}[{row}, {column}] : {ARRAY}{}", if lanes > 1 { ", vector<2xi32>" } else { "" });
                if is_write {
                    let own = self.define(format!("arith.constant {} : i32", 2 * number + 3));
                    let mut value = self.define(format!("arith.muli {last}, {own} : i32"));
                    if lanes > 1 {
                        value = self.define(format!("vector.broadcast {value} : i32 to vector<2xi32>"));
                    }
                    _ = writeln!(self.text, "{dialect}store {value}, {place}");
                } else {
                    let mut value = self.define(format!("{dialect}load {place}"));
                    if lanes > 1 {
                        value = self.define(format!("vector.reduction <add>, {value} : vector<2xi32> into i32"));
                    }
                    *last = self.define(format!("arith.addi {last}, {value} : i32"));
                }
            }
        }
    }
}
