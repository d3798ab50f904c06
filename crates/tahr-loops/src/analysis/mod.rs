//! Exact dependence analysis of loop nests.
//!
//! A [`Nest`] is a model of some ops: their loops, and the memory that each access touches in each iteration. It is a
//! snapshot, which says nothing of changes made after it. A transform tells [`Nest::check`] which dependences it would
//! break, hands the answer to [`version`], and then changes the IR.
//!
//! Depths count from the outermost loop *in the nest*, which has depth 0. The loops around the nest stand still: their
//! counters are symbols. Whatever is not understood is a dependence, so a transform that respects all of them, and the
//! values that loops carry, is safe.
//!
//! ```
//! use tahr_ir::Module;
//! use tahr_loops::analysis::{Condition, Kind, Nest, outermost_loops};
//!
//! let source = "func.func @shift(%A: memref<?xf32>) {
//!     affine.for %i = 0 to 7 {
//!         %a = affine.load %A[%i + 1] : memref<?xf32>
//!         affine.store %a, %A[%i] : memref<?xf32>
//!     }
//!     return
//! }";
//! let module = Module::parse(&tahr_dialects::context(), source, "shift.mlir")?;
//! let nest = Nest::new(&module.ir, outermost_loops(&module.ir, module.root)[0]);
//! let [dependence] = nest.dependences()? else { panic!("there is one") };
//! assert_eq!((dependence.kind, dependence.distances[0].exact()), (Kind::Anti, Some(1)));
//! assert!(nest.parallelism(&module.ir, 0).is_err());
//! // No sink is two or more iterations after its source.
//! assert!(!nest.exists(dependence, &[Condition::at_least(2).sink(0, 1).source(0, -1)]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod alias;
mod bounds;
mod build;
mod call_sites;
mod contact;
mod dependence;
mod describe;
mod domain;
mod form;
pub(crate) mod overlap;
mod problem;
mod query;
mod raise;
mod reduction;
mod regions;
mod report;
mod search;
mod version;

use std::cell::OnceCell;
use std::fmt;
use std::ops::Range;

pub use alias::may_alias;
pub use call_sites::{ASSUME_NO_ALIAS, INFER_NO_ALIAS, assume_no_alias, infer_no_alias};
pub use dependence::{Basis, Condition, Dependence, Direction, Distance, Kind};
pub(crate) use describe::{at, behind_tests, listed, remark};
pub use overlap::Overlap;
pub use problem::{Polyhedra, Symbol};
pub use reduction::{Carried, Reduction};
pub use report::Report;
pub(crate) use search::Search;
use tahr_ir::interfaces::Loop as Repeats;
use tahr_ir::{Ir, Op, Step, Value, Walk};
pub(crate) use version::{Versioner, copy_unless, wrap_in_if};
pub use version::{is_fallback, version};

use self::domain::{Formula, Scope};
use self::form::{Form, Variables};

/// How deep the regions and the loops of a nest may lie. What lies deeper counts as one op with unknown effects.
pub(crate) const MAX_DEPTH: usize = 24;

/// The loops and the accesses in some ops.
pub struct Nest {
    roots: Vec<Op>,
    loops: Vec<Loop>,
    accesses: Vec<Access>,
    /// The first holds what is known from around the nest.
    scopes: Vec<Scope>,
    variables: Variables,
    counter_names: Vec<Option<&'static str>>,
    /// The ops whose regions the model leaves out.
    pub(crate) unentered: Vec<Op>,
    /// If the only root is a counted loop, where it has no iteration.
    when_empty: Option<Formula>,
    dependences: OnceCell<Result<Vec<Dependence>, Obstacle>>,
}

/// One dimension of a loop op of any dialect.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loop {
    /// The op. One with several counters, such as `affine.parallel`, is a loop for each.
    pub op: Op,
    /// `None` for a loop such as `scf.while`, whose iterations are numbered from 0 instead.
    pub counter: Option<Value>,
    /// How many loops of the nest are around it.
    pub depth: usize,
    /// The loop around it, as a position in [`Nest::loops`].
    pub parent: Option<usize>,
    /// The accesses inside it, as positions in [`Nest::accesses`].
    pub accesses: Range<usize>,
    /// The values that an iteration hands to the next. They are not among the dependences.
    pub carried: Vec<Carried>,
}

/// What an access touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Elements of this memref. Casts, transposes and subviews that can be followed exactly are looked through.
    Memref(Value),
    /// What the program prints.
    Output,
    /// Any memory and the output: a call, a check that may fail, an unknown op.
    Anything,
}

/// A read or a write. An op that does both, as `memref.copy` does, is two accesses.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Access {
    /// The op.
    pub op: Op,
    /// What it touches.
    pub target: Target,
    /// Whether it writes. Freeing counts as writing every element.
    pub is_write: bool,
    /// The loops around it, outermost first, as positions in [`Nest::loops`].
    pub loops: Vec<usize>,
    /// Whether the model has just the elements that it touches, in just the iterations in which it runs, and no more.
    pub is_exact: bool,
    /// The update of an element that it is the load or the store of, with the position of that store.
    update: Option<(usize, Reduction)>,
    /// `None` stands for all elements.
    subscripts: Option<Vec<Form>>,
    /// Each subscript as the op has it, with the size of the op's own memref.
    own_limits: Vec<(Form, Form)>,
    buffer: alias::Buffer,
    scope: usize,
}

/// Why a transform must not be done, in words that can end a remark.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Obstacle {
    /// The words.
    pub reason: String,
    /// The dependence that they describe, if one is the cause.
    pub dependence: Option<Dependence>,
}

impl Obstacle {
    /// One that is not a dependence.
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), dependence: None }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

impl std::error::Error for Obstacle {}

impl From<Obstacle> for String {
    fn from(obstacle: Obstacle) -> Self {
        obstacle.reason
    }
}

/// What it takes to run the iterations of a loop in any order, or at once.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Parallelism {
    /// The memrefs that must not overlap.
    pub overlaps: Vec<Overlap>,
    /// The carried values, each of which is a reduction whose order is free.
    pub reductions: Vec<Reduction>,
}

impl Nest {
    /// The model of an op, usually a loop, and all inside it.
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        Self::of_siblings(ir, &[root.into()])
    }

    /// The model of some ops of one block, in the order in which they run. Ops between them are left out.
    ///
    /// Accesses under different roots have no common loop, so their dependences have no distances; ask
    /// [`exists`](Self::exists) about their counters.
    pub fn of_siblings(ir: &Ir, roots: &[Op]) -> Self {
        build::build(ir, roots)
    }

    /// The ops that it was made from.
    pub fn roots(&self) -> &[Op] {
        &self.roots
    }

    /// All loops, each before those inside it.
    pub fn loops(&self) -> &[Loop] {
        &self.loops
    }

    /// The position in [`loops`](Self::loops) of a loop op, or of its first dimension.
    pub fn position_of(&self, op: impl Into<Op>) -> Option<usize> {
        let op = op.into();
        self.loops.iter().position(|candidate| candidate.op == op)
    }

    /// All accesses, in the order of the text.
    pub fn accesses(&self) -> &[Access] {
        &self.accesses
    }

    /// The loops around both of two accesses, outermost first.
    pub fn common_loops(&self, first: usize, second: usize) -> &[usize] {
        let (ours, theirs) = (&self.accesses[first].loops, &self.accesses[second].loops);
        &ours[..ours.iter().zip(theirs).take_while(|(ours, theirs)| ours == theirs).count()]
    }

    /// Every dependence: one for each ordered pair of accesses and each depth that carries some. They are computed once.
    ///
    /// # Errors
    /// If the nest's budget, which is linear in its size, runs out.
    pub fn dependences(&self) -> Result<&[Dependence], Obstacle> {
        self.dependences.get_or_init(|| search::all(self)).as_deref().map_err(Clone::clone)
    }

    /// Whether a transform is legal that breaks just the dependences for which `breaks` holds. If it is, the answer
    /// lists the memrefs that must not overlap, for [`version`].
    ///
    /// # Errors
    /// With a broken dependence that no run-time test could rule out, or if the budget runs out.
    pub fn check(&self, ir: &Ir, mut breaks: impl FnMut(&Dependence) -> bool) -> Result<Vec<Overlap>, Obstacle> {
        let mut overlaps = Vec::new();
        for dependence in self.dependences()?.iter().filter(|dependence| breaks(dependence)) {
            let Basis::Overlap(overlap) = dependence.basis else { return Err(self.obstacle(ir, dependence)) };
            overlaps.push(overlap);
        }
        Ok(Overlap::sorted(overlaps))
    }

    /// Whether some source and sink iterations of `dependence` also meet all `conditions`. It is exact if the
    /// dependence is, and true if the budget runs out.
    ///
    /// # Panics
    /// If a condition names a depth at which its access has no loop.
    pub fn exists(&self, dependence: &Dependence, conditions: &[Condition]) -> bool {
        query::exists(self, dependence, conditions)
    }

    /// The range of the sink's counter at `sink_depth` minus the source's at `source_depth` over the iterations of
    /// `dependence`. The two loops need not be the same, which gives fusion its shift.
    ///
    /// # Panics
    /// If an access has no loop at its depth.
    pub fn distance(&self, dependence: &Dependence, source_depth: usize, sink_depth: usize) -> Distance {
        query::distance(self, dependence, source_depth, sink_depth)
    }

    /// Whether the iterations of the loop at `position` in [`loops`](Self::loops) are independent, while those around
    /// it keep their order. This costs less than all [`dependences`](Self::dependences).
    ///
    /// # Errors
    /// With a dependence or a value that the loop carries.
    pub fn parallelism(&self, ir: &Ir, position: usize) -> Result<Parallelism, Obstacle> {
        search::parallelism(self, ir, position)
    }

    /// `dependence` as a reason to decline.
    pub fn obstacle(&self, ir: &Ir, dependence: &Dependence) -> Obstacle {
        Obstacle { reason: self.describe(ir, dependence), dependence: Some(dependence.clone()) }
    }
}

/// The loops in `root` that are in no other loop, in the order of the text.
pub fn outermost_loops(ir: &Ir, root: Op) -> Vec<Op> {
    let (mut walk, mut found) = (Walk::new(root), Vec::new());
    while let Some(step) = walk.next(ir) {
        if let Step::Enter(op) = step
            && op.interface::<Repeats>(ir).is_some()
        {
            found.push(op);
            walk.skip_children();
        }
    }
    found
}
