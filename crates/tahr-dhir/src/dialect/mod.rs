//! The ops. `docs/dhir.md` shows their syntax.

mod part;
mod syntax;

pub(crate) use part::{Mode, Part, parts_of, set_parts};
use tahr_dialects::func::is_dictionary_list;
use tahr_ir::constraints::ANY;
use tahr_ir::interfaces::Loop;
use tahr_ir::{
    Attr, Block, Builder, Custom, CustomDef, DialectDef, FlatSymbol, FunctionType, InsertPoint, Ir, Op, OpDef, OpState,
    OpView, Parser, Printer, Result, SymbolName, SymbolTables, Type, TypeConstraint, ensure, function, ops,
};

use crate::cluster::MOST_NODES;

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("dhir")
    .summary("Tasks on the nodes of a cluster.")
    .ops(&[OPS])
    .types(&[CustomDef::ty::<TaskRef>()]);

/// `!dhir.taskref`: a task that others can wait for.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TaskRef;

impl Custom for TaskRef {
    const NAME: &str = "dhir.taskref";

    fn parse(_: &mut Parser) -> Result<Self> {
        Ok(Self)
    }

    fn print(&self, _: &mut Printer) {}
}

const TASK: TypeConstraint = TypeConstraint::new("!dhir.taskref", |ty| ty.downcast::<TaskRef>().is_some());

ops! {
    /// A function that all ranks run together.
    ///
    /// ```mlir
    /// dhir.schedule @main() {
    ///   %t = dhir.task on 1 {}
    /// }
    /// ```
    op Schedule = "dhir.schedule" {
        properties: {
            sym_name: SymbolName,
            function_type: &'static FunctionType,
            sym_visibility?: &'static str,
            arg_attrs?: &'static [Attr] where ("a list of dictionaries", is_dictionary_list),
            res_attrs?: &'static [Attr] where ("a list of dictionaries", is_dictionary_list),
        },
        regions: { body },
        traits: [FunctionLike, AffineScope, AllocationScope, NonEmptyRegions],
        parse: syntax::parse_schedule,
        print: function::print,
        verify: verify_schedule,
    }

    /// Calls a schedule.
    op Call = "dhir.call" {
        operands: { arguments*: ANY },
        results: { outputs*: ANY },
        properties: { callee: FlatSymbol },
        format: "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)",
        verify_symbols: verify_call,
    }

    family Wrapper {
        regions: { region },
        traits: [SingleBlock, NonEmptyRegions, NoRegionArguments],
        parse: syntax::parse,
        print: syntax::print,
    }

    /// Runs its region on one node, or with no `node` on each, once that has the parts of arrays which it reads. All
    /// nodes get what it yields. Tasks act as if in the order of the text; those of one `group` are known not to conflict.
    ///
    /// ```mlir
    /// %t, %x = dhir.task on 0 after(%earlier) reads(%buffer[0 to 4] : memref<8xf32>) -> f32 {
    ///   %value = affine.load %buffer[3] : memref<8xf32>
    ///   dhir.yield %value : f32
    /// }
    /// ```
    op Task = "dhir.task": Wrapper {
        operands: { after*: TASK, arrays*: ANY },
        results: { done: TASK, outputs*: ANY },
        properties: { parts: &'static [Attr], node?: i64, group?: i64 },
        verify: verify_task,
    }

    /// An `affine.for` whose iterations are independent, to be split among the nodes. The first two symbols of each of
    /// its parts are the first and the last counter of a node's share.
    ///
    /// ```mlir
    /// dhir.replicate {
    ///   affine.for %i = 0 to 8 {
    ///     affine.store %x, %buffer[%i] : memref<8xf32>
    ///   }
    /// }
    /// ```
    op Replicate = "dhir.replicate": Wrapper {
        operands: { arrays*: ANY },
        results: { outputs*: ANY },
        properties: { parts: &'static [Attr] },
        verify: |op: Replicate, ir| part::verify(*op, ir),
        verify_regions: verify_replicate,
    }

    /// A loop that all nodes run in step, and whose tasks exchange data on every trip.
    ///
    /// ```mlir
    /// dhir.converge {
    ///   affine.for %step = 0 to 20 {
    ///     %t = dhir.task on 0 {}
    ///   }
    /// }
    /// ```
    op Converge = "dhir.converge": Wrapper {
        results: { outputs*: ANY },
        verify_regions: |op: Converge, ir| verify_loop(*op, ir),
    }

    /// Ends a region, and hands values to the op around it.
    op Yield = "dhir.yield" {
        operands: { values*: ANY },
        traits: [Pure, ReturnLike],
        parents: ["dhir.schedule", "dhir.task", "dhir.replicate", "dhir.converge"],
        format: "attr-dict ($values^ `:` type($values))?",
        verify: verify_yield,
    }
}

impl Task {
    /// The node that runs it, or `None` if each does.
    pub fn target(self, ir: &Ir) -> Option<usize> {
        self.node(ir).map(|node| node as usize)
    }

    pub(crate) fn place(self, ir: &mut Ir, node: Option<usize>) {
        ir.set_attr(self, "node", node.map(|node| Attr::integer(Type::i64(), node)));
    }

    pub(crate) fn around(ir: &mut Ir, op: Op, node: Option<usize>, parts: &[Part]) -> Self {
        let task = Self(wrap(ir, op, Self::DEF, parts));
        task.place(ir, node);
        task
    }
}

/// The block of a task, a replicate or a converge.
pub(crate) fn body(op: Op, ir: &Ir) -> Block {
    op.regions(ir)[0].entry(ir).expect("the region is not empty")
}

/// Puts a task, a replicate or a converge around `op`, which hands on its results.
pub(crate) fn wrap(ir: &mut Ir, op: Op, def: &'static OpDef, parts: &[Part]) -> Op {
    let (mut state, results) = (OpState::new(def, op.location(ir)), op.results(ir).to_vec());
    if def == Task::DEF {
        state.result_types.push(Type::custom(TaskRef));
        state.set_segments([0, 0]);
    }
    state.result_types.extend(ir.types(&results));
    let region = ir.create_region();
    state.regions.push(region);
    let b = &mut Builder::before(ir, op);
    let (wrapper, block) = (b.build(state), b.new_block(region, &[]));
    let outputs = wrapper.results(b).to_vec();
    results.iter().rev().zip(outputs.iter().rev()).for_each(|(&old, &new)| b.replace_uses(old, new));
    b.detach(op);
    b.insert(op, InsertPoint::End(block));
    Yield::build(&mut b.at_end(block), &results);
    if def != Converge::DEF {
        set_parts(b, wrapper, parts);
    }
    wrapper
}

/// Puts the ops of a task or a converge in its place. Nothing may wait for the task.
pub(crate) fn unwrap(ir: &mut Ir, wrapper: Op) {
    let (block, outputs) = (body(wrapper, ir), wrapper.results(ir).to_vec());
    let end = block.last(ir).expect("a yield ends the block");
    let yielded = end.operands(ir).to_vec();
    outputs.iter().rev().zip(yielded.iter().rev()).for_each(|(&old, &new)| ir.replace_uses(old, new));
    ir.erase(end);
    ir.inline_block(block, InsertPoint::Before(wrapper), &[]);
    ir.erase(wrapper);
}

fn verify_schedule(op: Schedule, ir: &Ir) -> Result {
    let signature = op.function_type(ir);
    function::verify_signature(*op, ir, &signature.inputs, &signature.results)
}

fn verify_call(op: Call, ir: &Ir, tables: &mut SymbolTables) -> Result {
    let name = op.callee(ir).0;
    let callee = tables.lookup(ir, *op, name).and_then(|callee| callee.cast::<Schedule>(ir));
    let callee =
        callee.ok_or_else(|| op.error(ir, format_args!("refers to @{name}, but there is no such schedule")))?;
    let FunctionType { inputs, results } = callee.function_type(ir);
    let fits = ir.types(op.arguments(ir)) == *inputs && ir.types(op.outputs(ir)) == *results;
    ensure!(fits, op, ir, "does not have the type of @{name}, which is {}", Type::function(inputs, results));
    Ok(())
}

fn verify_task(op: Task, ir: &Ir) -> Result {
    let is_rank = op.node(ir).is_none_or(|node| (0..MOST_NODES as i64).contains(&node));
    ensure!(is_rank, op, ir, "needs a node from 0 to {}", MOST_NODES - 1);
    let is_only_awaited = op.done(ir).users(ir).all(|user| user.is::<Task>(ir));
    ensure!(is_only_awaited, op, ir, "gives a !dhir.taskref that only the 'after' of another task may use");
    ensure!(body(*op, ir).last(ir).is_some_and(|end| end.is::<Yield>(ir)), op, ir, "must end with 'dhir.yield'");
    part::verify(*op, ir)
}

fn verify_loop(op: Op, ir: &Ir) -> Result {
    let holds_loop = match body(op, ir).ops(ir).take(3).collect::<Vec<_>>()[..] {
        [inner, end] => {
            inner.interface::<Loop>(ir).is_some() && end.is::<Yield>(ir) && end.operands(ir) == inner.results(ir)
        }
        _ => false,
    };
    ensure!(holds_loop, op, ir, "must hold one loop, and yield its results");
    Ok(())
}

fn verify_replicate(op: Replicate, ir: &Ir) -> Result {
    let is_affine = body(*op, ir).first(ir).is_some_and(|inner| inner.is::<tahr_dialects::affine::For>(ir));
    ensure!(is_affine, op, ir, "must hold an 'affine.for'");
    verify_loop(*op, ir)
}

fn verify_yield(op: Yield, ir: &Ir) -> Result {
    let Some(parent) = op.parent(ir) else { return Ok(()) };
    let wanted = match parent.cast::<Schedule>(ir) {
        Some(schedule) => schedule.function_type(ir).results.to_vec(),
        None => ir.types(&parent.results(ir)[usize::from(parent.is::<Task>(ir))..]),
    };
    let given = ir.types(op.values(ir));
    ensure!(given == wanted, op, ir, "yields {given:?}, but its '{}' has the results {wanted:?}", parent.name(ir));
    Ok(())
}
