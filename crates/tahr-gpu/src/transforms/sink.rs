//! Repeating cheap ops inside a launch, so that their results need not be passed to its kernel.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::{arith, memref};
use tahr_ir::{Builder, InsertPoint, Ir, Mapping, Op, Traits, Value, with_stack};
use tahr_rewrite::PassDef;

use super::captured_values;
use crate::gpu::Launch;

pub(crate) static PASS: PassDef = PassDef::new(
    "gpu-launch-sink-index-computations",
    "Copies constants, sizes, comparisons and selects into the launches that use them",
    |job| {
        let launches: Vec<Launch> = job.root.walk(job.ir).filter_map(|op| op.cast(job.ir)).collect();
        launches.into_iter().for_each(|launch| sink(launch, job.ir));
        Ok(())
    },
);

struct Choice {
    captured: FxHashSet<Value>,
    verdicts: FxHashMap<Op, bool>,
}

impl Choice {
    /// Whether `op` can be repeated in the launch without making it capture more.
    fn sinks(&mut self, op: Op, ir: &Ir) -> bool {
        let is_cheap = op.has(ir, Traits::ConstantLike)
            || op.is::<memref::Dim>(ir)
            || op.is::<arith::Select>(ir)
            || op.is::<arith::CmpI>(ir);
        if let Some(&verdict) = self.verdicts.get(&op) {
            return verdict;
        }
        self.verdicts.insert(op, false);
        let mut is_available =
            |value: &Value| value.op(ir).is_some_and(|op| self.sinks(op, ir)) || self.captured.contains(value);
        let verdict = is_cheap && with_stack(|| op.operands(ir).iter().all(&mut is_available));
        self.verdicts.insert(op, verdict);
        verdict
    }

    /// Copies the op that defines `value`, after those that it needs, if it was chosen.
    fn copy(&self, value: Value, b: &mut Builder, copies: &mut Mapping) {
        if let Some(op) = value.op(b).filter(|op| self.verdicts.get(op) == Some(&true) && copies.get(value).is_none()) {
            with_stack(|| op.operands(b).to_vec().into_iter().for_each(|operand| self.copy(operand, b, copies)));
            b.copy(op, copies);
        }
    }
}

fn sink(launch: Launch, ir: &mut Ir) {
    let captured = captured_values(launch, ir);
    let mut choice = Choice { captured: captured.iter().copied().collect(), verdicts: FxHashMap::default() };
    for op in captured.iter().filter_map(|value| value.op(ir)) {
        choice.sinks(op, ir);
    }
    let (users, mut copies): (Vec<Op>, _) = (launch.walk(ir).skip(1).collect(), Mapping::default());
    let (start, location) = (InsertPoint::start(ir, launch.body(ir)), launch.location(ir));
    captured.iter().for_each(|&value| choice.copy(value, &mut Builder::new(ir, start, location), &mut copies));
    super::remap_operands(&users, ir, &copies);
}
