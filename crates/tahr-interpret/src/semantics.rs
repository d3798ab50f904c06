//! How ops get their meaning.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use tahr_ir::{Block, Ir, Op};

use crate::representation::filled;
use crate::{Datum, Eval, Machine};

/// What happens after an op.
#[derive(Debug)]
#[non_exhaustive]
pub enum Flow {
    /// It has this one result, and the next op follows.
    Value(Datum),
    /// It has these results, and the next op follows.
    Values(Vec<Datum>),
    /// A block of the same region follows, with these arguments.
    Jump(Block, Vec<Datum>),
    /// The region ends, and hands these values to its op.
    Yield(Vec<Datum>),
}

/// The interface of an op that can be interpreted. List it under `interfaces` in the op's definition.
///
/// ```
/// use tahr_interpret::{Datum, Flow, Interpret};
///
/// const DOUBLE: Interpret = Interpret(|machine, op| {
///     let number = machine.operand(op, 0).as_int()?;
///     Ok(Flow::Value(Datum::int(number.width(), number.signed() * 2)))
/// });
/// ```
pub struct Interpret(pub fn(&mut Machine<'_>, Op) -> Eval<Flow>);

pub(crate) type Evaluator = dyn Fn(&mut Machine<'_>, Op) -> Eval<Flow> + Send + Sync;

/// Meanings for ops whose definitions do not have [`Interpret`], by name. The default has those of Tahr's dialects.
#[derive(Clone)]
pub struct Semantics(Arc<FxHashMap<&'static str, Arc<Evaluator>>>);

impl Default for Semantics {
    fn default() -> Self {
        static STANDARD: LazyLock<Semantics> = LazyLock::new(|| {
            let mut semantics = Semantics(Arc::default());
            crate::dialects::define(&mut semantics);
            semantics
        });
        STANDARD.clone()
    }
}

impl Semantics {
    /// Gives a meaning to the ops in `names`, which has spaces between them. It replaces any that they had.
    pub fn define(
        &mut self,
        names: &'static str,
        evaluate: impl Fn(&mut Machine<'_>, Op) -> Eval<Flow> + Send + Sync + 'static,
    ) {
        let evaluate: Arc<Evaluator> = Arc::new(evaluate);
        Arc::make_mut(&mut self.0).extend(names.split_whitespace().map(|name| (name, evaluate.clone())));
    }

    /// The names of the ops that have a meaning here, in no order.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    pub(crate) fn of(&self, op: Op, ir: &Ir) -> Option<&Evaluator> {
        let own = || op.interface::<Interpret>(ir).map(|interface| &interface.0 as &Evaluator);
        self.0.get(op.name(ir)).map(Arc::as_ref).or_else(own)
    }

    pub(crate) fn value(
        &mut self,
        names: &'static str,
        evaluate: impl Fn(&mut Machine<'_>, Op) -> Eval<Datum> + Send + Sync + 'static,
    ) {
        self.define(names, move |m, op| evaluate(m, op).map(Flow::Value));
    }

    pub(crate) fn values(
        &mut self,
        names: &'static str,
        evaluate: impl Fn(&mut Machine<'_>, Op) -> Eval<Vec<Datum>> + Send + Sync + 'static,
    ) {
        self.define(names, move |m, op| evaluate(m, op).map(Flow::Values));
    }

    pub(crate) fn effect(
        &mut self,
        names: &'static str,
        evaluate: impl Fn(&mut Machine<'_>, Op) -> Eval + Send + Sync + 'static,
    ) {
        self.values(names, move |m, op| evaluate(m, op).map(|()| Vec::new()));
    }

    /// For ops that may be speculated: an operand that is poison makes the results poison, and is no fault.
    pub(crate) fn pure(
        &mut self,
        names: &'static str,
        evaluate: impl Fn(&mut Machine<'_>, Op) -> Eval<Flow> + Send + Sync + 'static,
    ) {
        self.define(names, move |m, op| {
            let Some(poison) = op.operands(m.ir).iter().map(|&value| m.get(value)).find(|value| value.is_poison())
            else {
                return evaluate(m, op);
            };
            let results = op.results(m.ir).iter().map(|result| filled(result.ty(m.ir), &mut |_| Ok(poison.clone())));
            results.collect::<Eval<_>>().map(Flow::Values)
        });
    }
}
