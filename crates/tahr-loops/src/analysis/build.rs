//! Making the model of a nest.

use rustc_hash::FxHashMap;
use tahr_dialects::{memref, scf, vector};
use tahr_ir::interfaces::{Loop as Repeats, RegionFlow};
use tahr_ir::{Block, Ir, Op, Traits, Value};

use super::access::Touch;
use super::alias::Buffer;
use super::domain::{Formula, MOST_PIECES, Scope};
use super::form::{Form, Meaning};
use super::raise::Raiser;
use super::{Access, Loop, MAX_DEPTH, Nest, Target, reduction};

/// How many ops around the nest give constraints on its symbols.
const MOST_SURROUNDINGS: usize = 8;

struct Modeller<'a> {
    raiser: Raiser<'a>,
    loops: Vec<Loop>,
    accesses: Vec<Access>,
    scopes: Vec<Scope>,
    unentered: Vec<Op>,
    /// The first value that names each global.
    globals: FxHashMap<tahr_ir::Attr, Value>,
}

pub(super) fn build(ir: &Ir, roots: &[Op]) -> Nest {
    let mut raiser = Raiser { ir, variables: Default::default(), levels: FxHashMap::default() };
    let formula = roots.first().map_or_else(Formula::always, |&root| surroundings(&mut raiser, root));
    let when_empty = if let [root] = roots { when_empty(&mut raiser, *root) } else { None };
    let block = roots.first().and_then(|root| root.block(ir));
    let scopes = vec![Scope { block, parent: None, formula, loops: Vec::new(), pieces: 1, is_exact: true }];
    let (loops, accesses, unentered, globals) = Default::default();
    let mut modeller = Modeller { raiser, loops, accesses, scopes, unentered, globals };
    roots.iter().for_each(|&root| modeller.op(root, 0, 0));
    let Modeller { mut raiser, loops, mut accesses, scopes, unentered, .. } = modeller;
    mark_updates(ir, &mut accesses);
    raiser.variables.keep_distinct_names();
    let (variables, counter_names) = (raiser.variables, loops.iter().map(|own| own.counter?.source_name(ir)).collect());
    Nest {
        roots: roots.to_vec(),
        loops,
        accesses,
        scopes,
        variables,
        counter_names,
        unentered,
        when_empty,
        dependences: Default::default(),
    }
}

/// What the loops and conditions around `root` say, in one piece.
fn surroundings(raiser: &mut Raiser, root: Op) -> Formula {
    let (ir, mut known) = (raiser.ir, Formula::always());
    for inner in std::iter::once(root).chain(root.ancestors(ir)).take(MOST_SURROUNDINGS) {
        let outer = inner.parent(ir).filter(|outer| !outer.has(ir, Traits::IsolatedFromAbove));
        let Some((outer, region)) = outer.zip(inner.parent_region(ir)) else { break };
        let formulas = match (region.arguments(ir).len() <= MAX_DEPTH).then(|| raiser.bounds(outer)).flatten() {
            Some(dimensions) => dimensions.iter().map(|bounds| raiser.range(bounds)).collect(),
            None => vec![raiser.guard(outer, region)],
        };
        known = formulas.into_iter().filter(|formula| formula.pieces.len() == 1).fold(known, Formula::and);
    }
    known
}

fn when_empty(raiser: &mut Raiser, op: Op) -> Option<Formula> {
    let dimensions = raiser.bounds(op)?;
    let each = dimensions.iter().map(|bounds| Formula::all_ordered(&bounds.lower, &bounds.upper, 1, false));
    Some(each.fold(Formula::never(), Formula::or))
}

/// Whether the op does nothing but run its regions, each of one block, where the model can follow.
fn is_structured(ir: &Ir, op: Op) -> bool {
    let is_known = op.interface::<Repeats>(ir).is_some()
        || op.interface::<RegionFlow>(ir).is_some()
        || op.is::<memref::AllocaScope>(ir)
        || op.is::<vector::Mask>(ir)
        || op.is::<scf::Reduce>(ir);
    is_known
        && op.has(ir, Traits::RecursiveEffects)
        && !op.has(ir, Traits::ReinterpretsBody)
        && op.regions(ir).iter().all(|region| region.is_empty(ir) || region.single_block(ir).is_some())
}

impl Modeller<'_> {
    /// `nesting` counts the regions around the op, which bounds the recursion.
    fn op(&mut self, op: Op, scope: usize, nesting: usize) {
        let (ir, depth) = (self.raiser.ir, self.scopes[scope].loops.len());
        let is_function_of_operands = op.regions(ir).is_empty() && op.has(ir, Traits::NoMemoryEffect);
        let deepest_operand = op.operands(ir).iter().map(|&operand| self.raiser.level(operand)).max().unwrap_or(0);
        for &result in op.results(ir) {
            // A memref counts as changing where it is made, since no test before the nest could measure it.
            let follows = is_function_of_operands && (!result.ty(ir).is_memref() || op.is::<memref::GetGlobal>(ir));
            self.raiser.levels.insert(result, if follows { deepest_operand } else { depth });
        }
        if is_function_of_operands {
            return;
        }
        for touch in self.raiser.touches(op) {
            self.access(op, touch, scope);
        }
        let counters = op.regions(ir).first().map_or(0, |region| region.arguments(ir).len());
        let counters = counters.saturating_sub(op.results(ir).len()).max(1);
        if op.regions(ir).is_empty() {
        } else if is_structured(ir, op) && nesting < MAX_DEPTH && depth + counters <= MAX_DEPTH {
            self.regions(op, scope, nesting + 1);
        } else {
            self.unentered.push(op);
            if op.has(ir, Traits::RecursiveEffects) && !op.has(ir, Traits::NoMemoryEffect) {
                self.access(op, Touch::ANYTHING, scope);
            }
        }
    }

    fn regions(&mut self, op: Op, scope: usize, nesting: usize) {
        let (ir, first_loop) = (self.raiser.ir, self.loops.len());
        let mut loops = self.scopes[scope].loops.clone();
        let range = op.interface::<Repeats>(ir).map(|_| self.counters(op, &mut loops));
        let own_loops = first_loop..self.loops.len();
        for (region, block) in op.regions(ir).iter().filter_map(|&region| Some((region, region.entry(ir)?))) {
            self.raiser.levels.extend(block.arguments(ir).iter().map(|&argument| (argument, loops.len())));
            let formula = range.clone().unwrap_or_else(|| self.raiser.guard(op, region));
            let inner = self.scope(block, scope, formula, loops.clone());
            block.ops(ir).for_each(|op| self.op(op, inner, nesting));
        }
        self.loops[own_loops].iter_mut().for_each(|own| own.accesses.end = self.accesses.len());
    }

    /// Adds the dimensions of a loop op to the nest and to `loops`, and gives their ranges.
    fn counters(&mut self, op: Op, loops: &mut Vec<usize>) -> Formula {
        let Some(dimensions) = self.raiser.bounds(op) else {
            let number = self.counter(op, None, loops);
            return Formula::ordered(&0.into(), &number, 0).and(Formula::unknown());
        };
        dimensions.iter().fold(Formula::always(), |so_far, bounds| {
            let form = self.counter(op, Some(bounds.counter), loops);
            self.raiser.variables.of_values.insert(bounds.counter, form);
            so_far.and(self.raiser.range(bounds))
        })
    }

    fn counter(&mut self, op: Op, counter: Option<Value>, loops: &mut Vec<usize>) -> Form {
        let (ir, position, start) = (self.raiser.ir, self.loops.len(), self.accesses.len());
        let (depth, parent, carried) = (loops.len(), loops.last().copied(), reduction::carried(ir, op));
        self.loops.push(Loop { op, counter, depth, parent, accesses: start..start, carried });
        loops.push(position);
        self.raiser.variables.add(Meaning::Counter(position), depth + 1, None).into()
    }

    fn scope(&mut self, block: Block, parent: usize, mut formula: Formula, loops: Vec<usize>) -> usize {
        let outer = &self.scopes[parent];
        if outer.pieces * formula.pieces.len() > MOST_PIECES {
            formula = Formula::unknown();
        }
        let is_linear =
            formula.pieces.iter().flatten().all(|constraint| self.raiser.variables.is_exact(&constraint.form));
        let (pieces, is_exact) = (outer.pieces * formula.pieces.len(), outer.is_exact && formula.is_exact && is_linear);
        self.scopes.push(Scope { block: Some(block), parent: Some(parent), formula, loops, pieces, is_exact });
        self.scopes.len() - 1
    }

    fn access(&mut self, op: Op, mut touch: Touch, scope: usize) {
        let ir = self.raiser.ir;
        let own_limits = self.limits(&touch);
        self.raiser.look_through_views(&mut touch);
        let mut buffer = Buffer::default();
        if let Target::Memref(mut memref) = touch.target {
            if let Some(name) = memref.defined_by::<memref::GetGlobal>(ir).and_then(|global| global.attr(ir, "name")) {
                memref = *self.globals.entry(name).or_insert(memref);
            }
            (touch.target, buffer) = (Target::Memref(memref), Buffer::of(ir, memref, |value| self.raiser.level(value)));
        }
        let is_linear = touch.subscripts.iter().flatten().all(|subscript| self.raiser.variables.is_exact(subscript));
        let Touch { target, is_write, subscripts, is_exact } = touch;
        let (loops, is_exact) =
            (self.scopes[scope].loops.clone(), is_exact && is_linear && self.scopes[scope].is_exact);
        let update = None;
        self.accesses.push(Access {
            op,
            target,
            is_write,
            loops,
            is_exact,
            update,
            subscripts,
            own_limits,
            buffer,
            scope,
        });
    }

    /// Each subscript with the size that it must stay below.
    fn limits(&mut self, touch: &Touch) -> Vec<(Form, Form)> {
        let (Target::Memref(memref), Some(subscripts)) = (touch.target, &touch.subscripts) else { return Vec::new() };
        let limit =
            |(dimension, subscript): (usize, &Form)| Some((subscript.clone(), self.raiser.size(memref, dimension)?));
        subscripts.iter().enumerate().map(limit).collect::<Option<_>>().unwrap_or_default()
    }
}

/// Finds the loads whose value only goes through a reduction into a store of the same element.
fn mark_updates(ir: &Ir, accesses: &mut [Access]) {
    let is_plain = |access: &Access| access.is_plain(ir);
    let stores = accesses.iter().enumerate().filter(|(_, access)| access.is_write && is_plain(access));
    let stores: FxHashMap<Op, usize> = stores.map(|(position, access)| (access.op, position)).collect();
    for position in 0..accesses.len() {
        let load = &accesses[position];
        let is_stored = |user, operand| operand == 0 && stores.contains_key(&user);
        if !load.is_write
            && is_plain(load)
            && let Some((reduction, _, store)) = reduction::follow(ir, load.op.result(ir), is_stored)
            && load.place() == accesses[stores[&store]].place()
        {
            let update = Some((stores[&store], reduction));
            (accesses[position].update, accesses[stores[&store]].update) = (update, update);
        }
    }
}

impl Access {
    /// Whether it only loads its result, or stores its first operand, at known subscripts.
    pub(crate) fn is_plain(&self, ir: &Ir) -> bool {
        let name = self.op.name(ir).split_once('.').unwrap_or_default();
        self.subscripts.is_some()
            && matches!(name, ("affine" | "memref" | "vector", "load" | "store" | "vector_load" | "vector_store"))
    }

    /// Two accesses of the same place touch the same elements in one iteration of the loops around both.
    pub(crate) fn place(&self) -> (Target, Option<&[Form]>) {
        (self.target, self.subscripts.as_deref())
    }
}

impl Nest {
    /// The blocks around an access up to that of the roots, the innermost first.
    pub(crate) fn blocks_around(&self, access: usize) -> impl Iterator<Item = Block> {
        self.scopes_from(self.accesses[access].scope).filter_map(|scope| self.scopes[scope].block)
    }

    pub(super) fn scopes_from(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }
}
