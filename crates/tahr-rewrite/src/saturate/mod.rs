//! Equality saturation: rewriting that keeps every equal form it finds, and then picks the cheapest.
//!
//! The greedy rewriter commits to each step, so it cannot pass through a worse program on the way to a better one.
//! Here a block is cut into windows of a few dozen pure ops. Each window goes into an e-graph, rules add to that within
//! a budget, and the cheapest program in it replaces the window if it costs less. `docs/saturation.md` defines the rule
//! language; a dialect brings its rules and costs in its [`Algebra`](tahr_ir::algebra::Algebra).
//!
//! A pass with rules of its own, one of which asks a function written in Rust:
//!
//! ```
//! use tahr_ir::algebra::{RuleFunction, RuleSet};
//! use tahr_ir::{Attr, Context, DialectDef, Module, constraints::SIGNLESS};
//! use tahr_rewrite::saturate::{Rules, Saturation};
//! use tahr_rewrite::{PassDef, PassManager, Pipeline, Report};
//!
//! static DIALECT: DialectDef = DialectDef::new("toy").ops(&[OPS]);
//! tahr_ir::ops! {
//!     /// The bytes in the other order.
//!     op Swap = "toy.swap" {
//!         operands: { input: SIGNLESS },
//!         results: { result: SIGNLESS },
//!         traits: [Pure, SameOperandsAndResultType],
//!         format: "$input attr-dict `:` type($result)",
//!     }
//!     /// Holds ops.
//!     op Body = "toy.body" { regions: { body }, traits: [NoTerminator], format: "$body attr-dict" }
//! }
//!
//! static RULES: RuleSet = RuleSet::new(
//!     "toy.rules",
//!     "rule swap_twice: toy.swap(toy.swap(%x)) -> %x
//!      rule swap_byte:  toy.swap(%x) -> %x  if is_byte(%x)",
//! )
//! .functions(&[RuleFunction { name: "is_byte", arity: 1, call: |x| Some(Attr::bool(x[0].as_type()?.width()? == 8)) }]);
//!
//! static SIMPLIFY: PassDef = PassDef::new("toy-simplify", "Removes idle swaps", |job| {
//!     let mut rules = Rules::default();
//!     rules.add(job.context, &RULES)?;
//!     Saturation::new(rules).run(job);
//!     Ok(())
//! });
//!
//! let mut context = Context::new();
//! context.register(&DIALECT);
//! let mut module = Module::parse(&context, "toy.body { ^start(%x: i8): %y = toy.swap %x : i8 }", "toy.mlir")?;
//! let mut pipeline = Pipeline::default();
//! pipeline.add(&SIMPLIFY, "")?;
//! PassManager::new(&context).run(&pipeline, &mut module, &mut Report::default())?;
//! assert!(!module.to_string().contains("toy.swap"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod example;
mod extract;
mod graph;
mod grow;
mod heads;
mod index;
mod instance;
mod language;
mod matcher;
mod pass;
mod plan;
mod sweep;
mod window;

use std::cmp::Reverse;
use std::collections::BTreeSet;

pub use example::{Example, Samples};
pub use language::{Rule, Rules};
pub use pass::SATURATE;
use rustc_hash::FxHashMap;
use sweep::{Ledger, Sweep};
use tahr_ir::{Block, Ir, Op, OpDef, Traits};

use crate::Job;

/// Rules, and how hard to apply them.
#[derive(Clone)]
#[non_exhaustive]
pub struct Saturation {
    /// The rules.
    pub rules: Rules,
    /// The most nodes to which a window's e-graph grows. A window of cheap ops gets fewer.
    pub max_nodes: usize,
    /// The most rounds of matching in a window.
    pub max_iterations: usize,
    /// The most steps in the whole run, if there is a limit. A window that takes long to run brings steps of its own.
    pub max_steps: Option<usize>,
}

impl Saturation {
    /// These rules, with the limits that `--saturate` has by default.
    pub fn new(rules: Rules) -> Self {
        Self { rules, max_nodes: 10_000, max_iterations: 16, max_steps: None }
    }

    /// Rewrites all inside the job's op, with a remark for each window that it changes.
    pub fn run(&self, job: &mut Job) {
        let mentioned = self.rules.iter().flat_map(|rule| rule.pattern.walk()).filter_map(|term| term.def());
        let flag_slots: FxHashMap<&OpDef, _> = mentioned.map(|def| (def, language::fast_math_slot(def))).collect();
        let (mut sweeps, mut ledger) = (FxHashMap::default(), Ledger::new(self.max_steps));
        for block in blocks(job.root, job.ir) {
            // One sweep for each set of fastmath flags in the block, the boldest first.
            let (mut spellings, mut all_flags) = (Vec::new(), BTreeSet::new());
            for op in block.ops(job.ir) {
                let Some(slot) = flag_slots.get(op.def(job.ir)) else { continue };
                let spelling = slot.and_then(|slot| op.properties(job.ir)[slot]);
                if !spellings.contains(&spelling) {
                    let flags = heads::fast_math(op, job.ir).unwrap_or(0);
                    all_flags.insert((Reverse(flags.count_ones()), flags));
                    spellings.push(spelling);
                }
            }
            for (_, flags) in all_flags {
                let sweep = sweeps.entry(flags).or_insert_with(|| Sweep::new(self, job.context, flags));
                sweep.run(block, job, &mut ledger);
            }
        }
        ledger.report(&self.rules, job);
    }
}

/// The blocks whose ops run in order and mean what they say. The deepest come first, since they are likely to run most.
fn blocks(root: Op, ir: &Ir) -> Vec<Block> {
    let (mut blocks, mut holders) = (Vec::new(), vec![root]);
    while !holders.is_empty() {
        let level = holders.iter().flat_map(|op| op.regions(ir));
        let means_it = |op: &&Op| !op.has(ir, Traits::ReinterpretsBody);
        let regions =
            holders.iter().filter(means_it).flat_map(|op| op.regions(ir)).filter(|region| !region.is_graph(ir));
        blocks.push(regions.flat_map(|region| region.blocks(ir)).collect::<Vec<_>>());
        holders = level.flat_map(|region| region.ops(ir)).filter(|op| !op.regions(ir).is_empty()).collect();
    }
    blocks.into_iter().rev().flatten().collect()
}
