//! The interfaces that the core asks about.
//!
//! An interface is a plain struct, usually of functions. An op lists a value of it under `interfaces`, and a pass finds
//! that with [`Op::interface`]. Any crate can define more in the same way. Types, attributes and dialects have
//! interfaces too: see [`Type::interface`], [`Attr::interface`] and [`DialectDef::interface`](crate::DialectDef::interface).

use std::any::Any;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::{Attr, Block, Builder, Effect, Ir, Op, Region, Result, Type, Value};

/// The interfaces that something implements: one value of each.
pub type Interfaces = &'static [&'static (dyn Any + Sync)];

#[inline]
pub(crate) fn find<I: Any>(interfaces: Interfaces) -> Option<&'static I> {
    interfaces.iter().find_map(|&interface| (interface as &dyn Any).downcast_ref())
}

/// Gives effects that depend on the op's types or properties, or `None` if they are unknown.
pub struct DynamicEffects(pub fn(Op, &Ir) -> Option<Vec<Effect>>);

/// Says whether this op cannot trap or loop forever, where that depends on its operands.
pub struct Speculation(pub fn(Op, &Ir) -> bool);

/// A check that runs after the op's `verify` and may look at any op of its function, all of which fit their tables.
/// What it learns there it can keep for later ops, so that following chains of values stays linear.
pub struct VerifyWithMemo(pub fn(Op, &Ir, &mut Memo) -> Result);

/// What checks remember during one verification.
#[derive(Default)]
pub struct Memo(Vec<Box<dyn Any>>);

impl Memo {
    /// The one value of type `T`, which starts as the default.
    pub fn get<T: Any + Default>(&mut self) -> &mut T {
        let position = self.0.iter().position(|entry| entry.is::<T>()).unwrap_or_else(|| {
            self.0.push(Box::new(T::default()));
            self.0.len() - 1
        });
        self.0[position].downcast_mut().expect("the entry was found by its type")
    }
}

/// Something for each successor of a branch, in their order.
pub type PerSuccessor<T> = SmallVec<[T; 2]>;

/// A terminator that passes operands to the arguments of its successors. It answers for all of them at once, since a
/// switch finds the operands of one case only by counting those before it.
pub struct Branch {
    /// Which operands go to each successor.
    pub operands: fn(Op, &Ir) -> PerSuccessor<Range<usize>>,
    /// Changes the values that go to each successor.
    pub set_operands: fn(Op, &mut Ir, &[Vec<Value>]),
    /// The position of the successor that is taken, if the operands that are constant decide it.
    pub taken: fn(Op, &Ir, &[Option<Attr>]) -> Option<usize>,
}

impl Branch {
    /// For a branch with one successor, which gets all its operands.
    pub const UNCONDITIONAL: Self = Self {
        operands: |op, ir| std::iter::once(0..op.operands(ir).len()).collect(),
        set_operands: |op, ir, values| ir.set_operands(op, &values[0]),
        taken: |_, _, _| Some(0),
    };

    /// For a branch whose named operands are an `i1`, the first successor's values and the second's.
    pub const CONDITIONAL: Self = Self {
        operands: |op, ir| smallvec![op.operand_range(ir, 1), op.operand_range(ir, 2)],
        set_operands: |op, ir, values| {
            (1..).zip(values).for_each(|(group, sent)| ir.set_operand_group(op, group, sent))
        },
        taken: |_, _, constants| Some(usize::from(!constants[0]?.as_bool()?)),
    };
}

impl Op {
    /// The values that a branch passes to each of its successors; none if it does not say.
    pub fn all_successor_operands(self, ir: &Ir) -> PerSuccessor<&[Value]> {
        let Some(branch) = self.interface::<Branch>(ir) else { return smallvec![&[][..]; self.successors(ir).len()] };
        (branch.operands)(self, ir).into_iter().map(|range| self.operands(ir).get(range).unwrap_or_default()).collect()
    }

    /// The values that a branch passes to its successor at `position`, or `None` if it does not say. This takes as long
    /// as [`all_successor_operands`](Self::all_successor_operands).
    pub fn successor_operands(self, ir: &Ir, position: usize) -> Option<&[Value]> {
        self.interface::<Branch>(ir)?;
        self.all_successor_operands(ir).get(position).copied()
    }
}

/// An op that calls a function.
pub struct Call {
    /// The symbol that it calls, unless the call is indirect.
    pub callee: fn(Op, &Ir) -> Option<Attr>,
    /// Which operands are the arguments.
    pub arguments: fn(Op, &Ir) -> Range<usize>,
}

/// An op that runs regions over and over.
pub struct Loop {
    /// The regions that repeat.
    pub regions: fn(Op, &Ir) -> Vec<Region>,
}

impl Loop {
    /// For a loop that repeats all its regions.
    pub const ALL_REGIONS: Self = Self { regions: |op, ir| op.regions(ir).to_vec() };
}

/// A function whose body may be copied to its calls.
pub struct Inlinable {
    /// Whether a copy of this function's body does what a call of it would.
    pub allows: fn(Op, &Ir) -> bool,
    /// Creates the branch that replaces a return when the body has several blocks.
    pub branch: fn(&mut Builder, Block, &[Value]),
}

/// A way into one of an op's regions, or out of the op, and the values that go along.
pub struct RegionEdge<'a> {
    /// The region that runs next; `None` if the op is done.
    pub target: Option<Region>,
    /// The values that are handed over.
    pub sent: &'a [Value],
}

/// An op whose regions hand values to one another and to its results.
///
/// The values of an edge become the *last* arguments of its region, or the last results of the op. Nothing is known of
/// those before them, such as a loop's counter.
pub struct RegionFlow {
    /// Where control can go from `from`, which is the op itself as it starts, or a terminator without successors in one
    /// of its regions. `constants` has the operands of `from` that are constant.
    pub edges: Edges,
}

type Edges = for<'a> fn(op: Op, ir: &'a Ir, from: Op, constants: &[Option<Attr>]) -> Vec<RegionEdge<'a>>;

impl RegionFlow {
    /// For an op that runs at most one of its regions once, and gives what that yields.
    pub const ANY_REGION: Self = Self { edges: |op, ir, from, _| choose(op, ir, from, None) };

    /// The same where the first operand, an `i1`, chooses between two regions.
    pub const CONDITIONAL: Self = Self {
        edges: |op, ir, from, constants| {
            choose(op, ir, from, constants.first().and_then(|&flag| Some(usize::from(!flag?.as_bool()?))))
        },
    };

    /// For a loop of one region whose last operands are the first values of what it carries to its results.
    pub const CARRYING_LOOP: Self = Self {
        edges: |op, ir, from, _| {
            let operands = from.operands(ir);
            let sent = &operands[operands.len().saturating_sub(op.results(ir).len())..];
            vec![RegionEdge { target: Some(op.regions(ir)[0]), sent }, RegionEdge { target: None, sent }]
        },
    };

    /// For a loop whose first region ends by testing an `i1`, and hands its other operands to the second or out.
    pub const TESTING_LOOP: Self = Self {
        edges: |op, ir, from, constants| {
            let (test, body) = (op.regions(ir)[0], op.regions(ir)[1]);
            if from.parent_region(ir) != Some(test) {
                return vec![RegionEdge { target: Some(test), sent: from.operands(ir) }];
            }
            let (known, sent) = (constants[0].and_then(Attr::as_bool), &from.operands(ir)[1..]);
            let open = [(Some(body), true), (None, false)].into_iter().filter(|way| known != Some(!way.1));
            open.map(|(target, _)| RegionEdge { target, sent }).collect()
        },
    };
}

fn choose(op: Op, ir: &Ir, from: Op, only: Option<usize>) -> Vec<RegionEdge<'_>> {
    if from != op {
        return vec![RegionEdge { target: None, sent: from.operands(ir) }];
    }
    let regions = only.map_or(op.regions(ir), |position| &op.regions(ir)[position..=position]);
    regions.iter().map(|&region| RegionEdge { target: Some(region), sent: &[] }).collect()
}

/// An op whose result is memory in its function's stack frame.
pub struct StackSlot {
    /// About how many bytes it takes, if that is known before it runs.
    pub bytes: fn(Op, &Ir) -> Option<u64>,
    /// The type of its contents, if they are one value.
    pub single_value: fn(Op, &Ir) -> Option<Type>,
    /// Creates what reading such a value gives before anything is written.
    pub undefined: fn(&mut Builder, Type) -> Value,
}

/// Says what an op does with the [`StackSlot`] of one value that is its operand at a position. `None` stands for
/// anything else, which keeps the slot in memory.
pub struct SlotUse(pub fn(Op, &Ir, usize) -> Option<SlotAccess>);

/// The answer of a [`SlotUse`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotAccess {
    /// Its result is the slot's value.
    Load,
    /// Its operand at this position becomes the slot's value.
    Store(usize),
    /// It has no results and only says something about the slot, so it can go when the slot does.
    Note,
}
