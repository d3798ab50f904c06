//! Applying folds and patterns until nothing changes.
//!
//! A round gathers the constants at the top of each function, then works through all ops from the top down. The arena's
//! journal says which ops a rewrite touched, and those are taken next. A pattern that looks further than an op's
//! neighbours gets its chance in the following round.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tahr_ir::{
    Attr, Block, Builder, Folded, InsertPoint, Ir, Op, OpDef, OpView, Pattern, Step, Traits, Type, Value, Walk,
};

use crate::regions::simplify_regions;
use crate::{Job, Values};

/// A set of patterns, and how hard to apply them. Folding and the removal of dead ops are always on.
#[derive(Clone)]
#[non_exhaustive]
pub struct Greedy {
    patterns: FxHashMap<&'static OpDef, Vec<Pattern>>,
    /// Whether each op's own canonicalisation patterns apply.
    pub canonicalize: bool,
    /// Whether unreachable blocks and dead block arguments are removed.
    pub simplify_regions: bool,
    /// The most rounds.
    pub max_rounds: usize,
    /// The most rewrites in a round. `None` allows a hundred for each op, so that patterns that undo each other stop.
    pub max_rewrites: Option<usize>,
}

impl Default for Greedy {
    fn default() -> Self {
        Self {
            patterns: Default::default(),
            canonicalize: false,
            simplify_regions: true,
            max_rounds: 10,
            max_rewrites: None,
        }
    }
}

/// A stack in which no op waits twice.
#[derive(Default)]
struct Worklist {
    stack: Vec<Op>,
    waiting: Vec<bool>,
}

impl Worklist {
    fn push(&mut self, op: Op) {
        if self.waiting.len() <= op.index() {
            self.waiting.resize(op.index() + 1, false);
        }
        if !std::mem::replace(&mut self.waiting[op.index()], true) {
            self.stack.push(op);
        }
    }

    fn pop(&mut self) -> Option<Op> {
        self.stack.pop().inspect(|op| self.waiting[op.index()] = false)
    }
}

/// For ops with regions, an op inside that keeps them alive. Without it, each level of a nest would search the rest.
#[derive(Default)]
struct Witnesses(FxHashMap<Op, Op>);

impl Witnesses {
    fn is_dead(&mut self, op: Op, ir: &Ir) -> bool {
        if op.has(ir, Traits::RecursiveEffects) && op.is_unused(ir) {
            if self.0.get(&op).is_some_and(|witness| !witness.is_erased(ir)) {
                return false;
            }
            if let Some(witness) = op.first_lasting_effect(ir).filter(|&witness| witness != op) {
                let path = witness.ancestors(ir).take_while(|&outer| outer != op).chain([op]);
                self.0.extend(path.map(|outer| (outer, witness)));
                return false;
            }
        }
        op.is_dead(ir)
    }
}

impl Greedy {
    /// Adds a pattern for the op `T`.
    pub fn add<T: OpView>(&mut self, name: &'static str, rewrite: fn(Op, &mut Builder) -> Option<()>) -> &mut Self {
        self.patterns.entry(T::DEF).or_default().push(Pattern { name, rewrite });
        self
    }

    /// Rewrites all inside the job's op, and says whether it came to rest within the limits.
    pub fn run(&self, job: &mut Job) -> bool {
        let mut worklist = Worklist::default();
        (0..self.max_rounds).any(|_| {
            gather_constants(job.ir, job.root).into_iter().rev().for_each(|op| worklist.push(op));
            let rewritten = self.drain(job, &mut worklist);
            let simplified = self.simplify_regions && simplify_regions(job.ir, job.root);
            !rewritten && !simplified
        })
    }

    fn drain(&self, job: &mut Job, worklist: &mut Worklist) -> bool {
        let (limit, mut rewrites) = (self.max_rewrites.unwrap_or(100 * worklist.stack.len() + 1000), 0);
        let mut witnesses = Witnesses::default();
        job.ir.keep_journal(true);
        while let Some(op) = worklist.pop() {
            if rewrites == limit || op == job.root || op.is_erased(job.ir) || op.block(job.ir).is_none() {
                continue;
            }
            if let Some(what) = self.rewrite(job.ir, op, &mut witnesses) {
                rewrites += 1;
                job.trace(op, what);
                job.ir.drain_journal().for_each(|touched| worklist.push(touched));
            }
        }
        job.ir.keep_journal(false);
        rewrites > 0
    }

    /// Makes one change to `op`, and names it.
    fn rewrite(&self, ir: &mut Ir, op: Op, witnesses: &mut Witnesses) -> Option<&'static str> {
        if witnesses.is_dead(op, ir) {
            ir.erase(op);
            return Some("erased as dead");
        }
        let mut b = Builder::before(ir, op);
        if let Some(values) = fold(&mut b, op) {
            b.replace(op, &values);
            return Some("folded");
        }
        if op.has(ir, Traits::Commutative) && move_constant_right(ir, op) {
            return Some("constant moved to the right");
        }
        let own = if self.canonicalize { op.def(ir).patterns } else { &[] };
        let mut patterns = own.iter().chain(self.patterns.get(op.def(ir)).into_iter().flatten());
        patterns
            .find(|pattern| (pattern.rewrite)(op, &mut Builder::before(ir, op)).is_some())
            .map(|pattern| pattern.name)
    }
}

fn move_constant_right(ir: &mut Ir, op: Op) -> bool {
    let is_constant = |value: Value| value.op(ir).is_some_and(|op| op.has(ir, Traits::ConstantLike));
    let &[lhs, rhs] = op.operands(ir) else { return false };
    let is_backwards = is_constant(lhs) && !is_constant(rhs);
    if is_backwards {
        ir.set_operands(op, &[rhs, lhs]);
    }
    is_backwards
}

/// The values that the results of `op` equal, if its fold finds any. Constants are created at the builder's place.
pub fn fold(b: &mut Builder, op: Op) -> Option<Values> {
    let hook = op.def(b).fold.filter(|_| !op.has(b, Traits::ConstantLike))?;
    let constants: SmallVec<[Option<Attr>; 4]> = op.operands(b).iter().map(|operand| operand.constant(b)).collect();
    let folded = hook(op, b, &constants).filter(|folded| folded.results().len() == op.results(b).len())?;
    let (capacity, mut values) = (b.op_capacity(), Values::new());
    for (position, result) in folded.results().iter().enumerate() {
        let ty = op.results(b)[position].ty(b);
        let value = match *result {
            Folded::Value(value) => Some(value),
            Folded::Attr(attr) => b.constant_of(op.def(b).dialect, attr, ty),
            Folded::Many(_) => None,
        };
        // In a graph region an op can be its own operand.
        let Some(value) = value.filter(|value| value.ty(b) == ty && value.op(b) != Some(op)) else {
            b.ops_since(capacity).rev().collect::<Vec<_>>().into_iter().for_each(|unused| b.erase(unused));
            return None;
        };
        values.push(value);
    }
    Some(values)
}

/// Whether the constants inside `op` must not move out of it.
pub(crate) fn keeps_constants(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::IsolatedFromAbove) || !op.def(ir).is_registered()
}

/// Moves each constant to the top of its function, keeps one of each, and gives all ops that are left, in order.
fn gather_constants(ir: &mut Ir, root: Op) -> Vec<Op> {
    let (mut walk, mut ops, mut constants) = (Walk::new(root), Vec::new(), Vec::new());
    // For each op that the walk is inside: the block that constants in its regions go to, unless it is their own.
    let mut homes: Vec<Option<Block>> = Vec::new();
    while let Some(step) = walk.next(ir) {
        let Step::Enter(op) = step else {
            homes.pop();
            continue;
        };
        let home = homes.last().and_then(|home| home.or_else(|| op.parent_region(ir)?.entry(ir)));
        homes.push(home.filter(|_| !keeps_constants(ir, op)));
        ops.push(op);
        if let (Some(home), [result]) = (home, op.results(ir)) {
            constants.extend(result.constant(ir).map(|value| (op, home, value)));
        }
    }
    let mut known: FxHashMap<(Block, &OpDef, Attr, Type), Value> = FxHashMap::default();
    let mut gathered = FxHashSet::default();
    for (op, home, value) in constants {
        let result = op.result(ir);
        let first = *known.entry((home, op.def(ir), value, result.ty(ir))).or_insert(result);
        if first != result {
            ir.replace(op, &[first]);
            continue;
        }
        if op.block(ir) != Some(home) || op.prev(ir).is_some_and(|before| !gathered.contains(&before)) {
            ir.insert(op, InsertPoint::start(ir, home));
        }
        gathered.insert(op);
    }
    ops
}
