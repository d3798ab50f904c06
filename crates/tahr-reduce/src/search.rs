//! The search: each kind of cut is tried in many places at once, then in fewer and fewer, until none makes progress.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::{ControlFlow, Range};

use tahr_ir::{Context, Ir, Module, Op, Traits};

use crate::values::StandIn;
use crate::{attributes, blocks, functions, ops};

/// What a test says of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It still shows the fault. It is the smallest so far, and the search goes on from it.
    Interesting,
    /// It does not.
    Boring,
    /// The search is to end with what it has.
    Stop,
}

/// `true` is interesting.
impl From<bool> for Verdict {
    fn from(is_interesting: bool) -> Self {
        if is_interesting { Self::Interesting } else { Self::Boring }
    }
}

/// One way to make a program smaller at an op.
///
/// Other cuts may have changed the program since it was planned. It gives `None` if it does not apply, and then leaves
/// at most unused values behind. Its result need not verify.
pub(crate) struct Cut {
    op: Op,
    apply: Box<Apply>,
}

type Apply = dyn Fn(&Context, &mut Ir) -> Option<()>;

impl Cut {
    pub fn new(op: Op, apply: impl Fn(&Context, &mut Ir) -> Option<()> + 'static) -> Self {
        Self { op, apply: Box::new(apply) }
    }
}

/// The kinds of cut, with those that gain most first.
const PLANS: &[fn(&Module) -> Vec<Cut>] = &[
    ops::drop_symbols,
    // Dropping ops would take a test for each level of a deep nest.
    |module| if is_deep(module) { ops::hoist_regions(module) } else { Vec::new() },
    |module| ops::drop_ops(module, StandIn::Zero),
    ops::empty_regions,
    blocks::choose_successors,
    blocks::leave_early,
    blocks::merge,
    blocks::drop_arguments,
    ops::hoist_regions,
    |module| ops::drop_ops(module, StandIn::Earlier),
    |module| ops::drop_ops(module, StandIn::One),
    |module| ops::drop_ops(module, StandIn::Argument),
    functions::drop_results,
    functions::drop_arguments,
    functions::inline_only_calls,
    |module| ops::drop_results(module, true),
    |module| ops::drop_results(module, false),
    ops::drop_operands,
    attributes::drop,
    |module| attributes::lessen(module, |_| 0),
    |module| attributes::lessen(module, |_| 1),
    |module| attributes::lessen(module, |number| number / 2),
];

fn is_deep(module: &Module) -> bool {
    module.root.walk(&module.ir).any(|op| op.ancestors(&module.ir).nth(32).is_some())
}

/// Every op but the outermost, with users before what they use, and each op before those inside it.
pub(crate) fn last_to_first(module: &Module) -> impl Iterator<Item = Op> {
    module.root.walk_post_order(&module.ir).collect::<Vec<_>>().into_iter().rev().skip(1)
}

/// Offers the positions below `count` in one piece, then in halves, in quarters, and so on.
pub(crate) fn in_ever_smaller_pieces(
    count: usize,
    mut offer: impl FnMut(Range<usize>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let lengths = std::iter::successors(Some(count.max(1)), |&length| (length > 1).then(|| length.div_ceil(2)));
    let pieces = |length| (0..count).step_by(length).map(move |start| start..count.min(start + length));
    lengths.flat_map(pieces).try_for_each(&mut offer)
}

/// What must fall at each step, so that the search ends. Constants weigh least, as they stand in for what is cut.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Size {
    other_ops: usize,
    blocks: usize,
    operands_and_results: usize,
    constants_and_arguments: usize,
    bytes: usize,
    /// Among texts of one length, this prefers smaller digits.
    text: String,
}

impl Size {
    fn of(module: &Module) -> Self {
        let (ir, text) = (&module.ir, module.to_string());
        let mut size = Self { bytes: text.len(), text, ..Self::default() };
        for op in module.root.walk(ir) {
            if op.has(ir, Traits::ConstantLike) {
                size.constants_and_arguments += 1;
            } else {
                size.other_ops += 1;
                size.operands_and_results += op.operands(ir).len() + op.results(ir).len();
            }
            for block in op.regions(ir).iter().flat_map(|region| region.blocks(ir)) {
                size.blocks += 1;
                size.constants_and_arguments += block.arguments(ir).len();
            }
        }
        size
    }
}

struct Search<'a, Test> {
    context: &'a Context,
    test: Test,
    best: Module,
    size: Size,
    gains: usize,
    hasher: RandomState,
    tested: HashSet<u64>,
}

impl<Test: FnMut(&Module, &str) -> Verdict> Search<'_, Test> {
    fn run(&mut self) -> ControlFlow<()> {
        loop {
            let earlier_gains = self.gains;
            for plan in PLANS {
                self.best.compact();
                let cuts = plan(&self.best);
                in_ever_smaller_pieces(cuts.len(), |piece| self.offer(&cuts[piece]))?;
            }
            if self.gains == earlier_gains {
                return ControlFlow::Continue(());
            }
        }
    }

    fn offer(&mut self, cuts: &[Cut]) -> ControlFlow<()> {
        let Some((candidate, size)) = self.candidate(cuts) else { return ControlFlow::Continue(()) };
        match (self.test)(&candidate, &size.text) {
            Verdict::Interesting => (self.best, self.size, self.gains) = (candidate, size, self.gains + 1),
            Verdict::Boring => {}
            Verdict::Stop => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    }

    /// The best program after `cuts`, if that is valid, smaller, and new.
    fn candidate(&mut self, cuts: &[Cut]) -> Option<(Module, Size)> {
        cuts.iter().find(|cut| !cut.op.is_erased(&self.best.ir))?;
        // A clone has the same handles.
        let (context, mut module) = (self.context, self.best.clone());
        let ir = &mut module.ir;
        let applied = cuts.iter().filter(|cut| !cut.op.is_erased(ir) && (cut.apply)(context, ir).is_some()).count();
        if applied == 0 || module.verify(context).is_err() {
            return None;
        }
        let size = Size::of(&module);
        let is_worth_testing = size < self.size
            && self.tested.insert(self.hasher.hash_one(&size.text))
            && Module::parse(context, &size.text, "candidate").is_ok();
        is_worth_testing.then_some((module, size))
    }
}

/// The smallest program that was found by cutting `module`, which must verify, and that `test` finds interesting.
///
/// `test` gets only programs that verify and are smaller than the best so far, each once, with their text.
/// The search is the same from run to run.
pub fn reduce(context: &Context, module: Module, test: impl FnMut(&Module, &str) -> Verdict) -> Module {
    let (size, hasher, tested) = (Size::of(&module), RandomState::new(), HashSet::new());
    let mut search = Search { context, test, best: module, size, gains: 0, hasher, tested };
    _ = search.run();
    search.best
}
