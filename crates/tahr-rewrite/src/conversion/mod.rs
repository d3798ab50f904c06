//! Dialect conversion: replacing ops one by one while their types change.
//!
//! There is no rollback. The IR is whole after every pattern, because wherever an old value meets a new one an
//! `unrealized_conversion_cast` stands between them. A pattern that asks for a converted operand is given what is behind
//! such a cast, so most casts die before the conversion ends. The rest show what is still to be converted.

mod casts;
mod converter;
mod retype;

pub use casts::reconcile_casts;
pub use converter::Converter;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use tahr_ir::{Builder, Op, OpDef, OpView, Result, Type, Value};

use crate::Job;

/// A short list of types.
pub type Types = SmallVec<[Type; 2]>;
/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

type Rewrite<'p> = Box<dyn Fn(Op, &mut Builder, &mut Converter) -> Option<()> + 'p>;

/// How often the ops that a pattern made may be converted in turn, before the patterns count as going in circles.
const MAX_GENERATIONS: u32 = 1000;

/// A type converter and the patterns that go with it.
pub struct Conversion<'p> {
    types: Box<dyn Fn(Type) -> Option<Types> + 'p>,
    patterns: FxHashMap<&'static OpDef, Vec<Rewrite<'p>>>,
    illegal: FxHashSet<&'static OpDef>,
}

impl Default for Conversion<'_> {
    /// A conversion that keeps every type.
    fn default() -> Self {
        Self::new(Some)
    }
}

impl<'p> Conversion<'p> {
    /// A conversion in which each type becomes one type, or `None` if it cannot be converted.
    pub fn new(types: impl Fn(Type) -> Option<Type> + 'p) -> Self {
        Self::one_to_many(move |ty| Some(smallvec![types(ty)?]))
    }

    /// A conversion in which a type may become any number of types.
    pub fn one_to_many(types: impl Fn(Type) -> Option<Types> + 'p) -> Self {
        Self { types: Box::new(types), patterns: Default::default(), illegal: Default::default() }
    }

    /// Adds a pattern for the op `T`; an op's patterns are tried in order. The builder stands before the op.
    ///
    /// A pattern gives `None` if it does not apply. It must then have changed nothing that was there, but may have
    /// created ops, which are erased. The ops that a pattern creates are converted in turn.
    pub fn add<T: OpView>(
        &mut self,
        pattern: impl Fn(T, &mut Builder, &mut Converter) -> Option<()> + 'p,
    ) -> &mut Self {
        self.add_for(T::DEF, move |op, b, c| pattern(T::wrap(op), b, c))
    }

    /// The same for an op that is known only at run time, as in a table of ops that are converted alike.
    pub fn add_for(
        &mut self,
        def: &'static OpDef,
        pattern: impl Fn(Op, &mut Builder, &mut Converter) -> Option<()> + 'p,
    ) -> &mut Self {
        self.patterns.entry(def).or_default().push(Box::new(pattern));
        self
    }

    /// Makes it an error if no pattern applies to one of these ops. Others are left as they are.
    pub fn forbid(&mut self, ops: impl IntoIterator<Item = &'static OpDef>) -> &mut Self {
        self.illegal.extend(ops);
        self
    }

    /// Converts all inside the job's op, each op before those inside it.
    pub fn run(&self, job: &mut Job) -> Result {
        let concerns = |def: &OpDef| self.patterns.contains_key(def) || self.illegal.contains(def);
        let mut pending: Vec<_> =
            job.root.walk(job.ir).skip(1).filter(|op| concerns(op.def(job.ir))).map(|op| (op, 0)).collect();
        pending.reverse();
        let (start, mut converter) = (job.ir.op_capacity(), Converter::new(&*self.types));
        while let Some((op, generation)) = pending.pop() {
            if op.is_erased(job.ir) || op.block(job.ir).is_none() {
                continue;
            }
            if generation == MAX_GENERATIONS {
                return Err(op.error(job.ir, format_args!("is still not converted after {MAX_GENERATIONS} steps")));
            }
            let capacity = job.ir.op_capacity();
            if self.convert(job, op, &mut converter)? {
                job.trace(op, "converted");
                let created = job.ir.ops_since(capacity).rev().filter(|new| concerns(new.def(job.ir)));
                pending.extend(created.map(|new| (new, generation + 1)));
            }
        }
        casts::reconcile(job.ir, job.ir.ops_since(start).collect());
        Ok(())
    }

    fn convert(&self, job: &mut Job, op: Op, converter: &mut Converter) -> Result<bool> {
        for pattern in self.patterns.get(op.def(job.ir)).into_iter().flatten() {
            let capacity = job.ir.op_capacity();
            let applied = pattern(op, &mut Builder::before(job.ir, op), converter).is_some();
            converter.take_failure()?;
            if applied {
                return Ok(true);
            }
            // Declarations stay, since the symbol tables know of them.
            let is_litter = |new: &Op| new.symbol_name(job.ir).is_none() && new.block(job.ir) == op.block(job.ir);
            let litter: Vec<_> = job.ir.ops_since(capacity).rev().filter(is_litter).collect();
            for new in litter {
                if new.is_unused(job.ir) {
                    job.ir.erase(new);
                }
            }
        }
        if self.illegal.contains(op.def(job.ir)) {
            let signature = Type::function(&job.ir.types(op.operands(job.ir)), &job.ir.types(op.results(job.ir)));
            return Err(
                op.error(job.ir, format_args!("of type {signature} cannot be converted by --{}", job.pass.name))
            );
        }
        Ok(false)
    }
}
