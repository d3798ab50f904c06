//! Changing a function together with its calls.

use rustc_hash::FxHashMap;
use tahr_ir::interfaces::Call;
use tahr_ir::{Attr, Context, FunctionType, InsertPoint, Ir, Module, Op, Traits, Type, Value};

use crate::search::{Cut, last_to_first};
use crate::values::{release, remove_operand, remove_result};

/// The type of a function, if it is the builtin kind.
fn signature(ir: &Ir, function: Op) -> Option<&'static FunctionType> {
    function.attr(ir, "function_type").filter(|_| function.has(ir, Traits::FunctionLike))?.as_type()?.as_function()
}

fn set_signature(ir: &mut Ir, function: Op, inputs: &[Type], results: &[Type]) {
    ir.set_attr(function, "function_type", Some(Type::function(inputs, results).into()));
}

/// Keeps `arg_attrs` or `res_attrs` in step with the signature.
fn edit_list(ir: &mut Ir, op: Op, name: &str, edit: impl FnOnce(&mut Vec<Attr>)) {
    if let Some(mut list) = op.attr(ir, name).and_then(Attr::as_array).map(<[_]>::to_vec) {
        edit(&mut list);
        ir.set_attr(op, name, Some(Attr::array(list)));
    }
}

fn without<T: Copy>(items: &[T], position: usize) -> Vec<T> {
    items.iter().enumerate().filter(|item| item.0 != position).map(|item| *item.1).collect()
}

/// A new last argument of the function around `op`. That leaves its calls invalid, if it has any.
pub(crate) fn add_argument(ir: &mut Ir, op: Op, ty: Type) -> Option<Value> {
    let function = op.ancestors(ir).find(|outer| outer.has(ir, Traits::IsolatedFromAbove))?;
    let (old, entry) = (signature(ir, function)?, function.regions(ir)[0].entry(ir)?);
    set_signature(ir, function, &[&old.inputs[..], &[ty]].concat(), &old.results);
    edit_list(ir, function, "arg_attrs", |list| list.push(Attr::dictionary([])));
    Some(ir.add_argument(entry, ty, op.location(ir)))
}

/// Each function with its direct calls.
fn functions(module: &Module) -> Vec<(Op, Vec<Op>)> {
    let (ir, mut symbols, mut calls) =
        (&module.ir, tahr_ir::SymbolTables::default(), FxHashMap::<_, Vec<_>>::default());
    for op in module.root.walk(ir) {
        let callee = op.interface::<Call>(ir).and_then(|call| (call.callee)(op, ir));
        calls.entry(callee.and_then(|callee| symbols.resolve(ir, op, callee))).or_default().push(op);
    }
    let functions = last_to_first(module).filter(|op| op.has(ir, Traits::FunctionLike));
    functions.map(|function| (function, calls.remove(&Some(function)).unwrap_or_default())).collect()
}

type DropAt = fn(&Context, &mut Ir, Op, &[Op], usize) -> Option<()>;

fn at_each_position(module: &Module, count: fn(&FunctionType) -> usize, apply: DropAt) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for (function, calls) in functions(module) {
        let calls = std::rc::Rc::<[Op]>::from(calls);
        for position in (0..signature(&module.ir, function).map_or(0, count)).rev() {
            let calls = calls.clone();
            cuts.push(Cut::new(function, move |context, ir| {
                // An earlier cut has replaced the calls; the next round finds the new ones.
                calls.iter().all(|call| !call.is_erased(ir)).then(|| apply(context, ir, function, &calls, position))?
            }));
        }
    }
    cuts
}

/// An argument, with what the calls pass for it.
pub(crate) fn drop_arguments(module: &Module) -> Vec<Cut> {
    at_each_position(module, |signature| signature.inputs.len(), drop_argument)
}

fn drop_argument(context: &Context, ir: &mut Ir, function: Op, calls: &[Op], position: usize) -> Option<()> {
    let old = signature(ir, function).filter(|old| position < old.inputs.len())?;
    if let Some(entry) = function.regions(ir)[0].entry(ir) {
        let (argument, first) = (entry.arguments(ir)[position], entry.first(ir)?);
        release(context, ir, argument, first)?;
        ir.retain_arguments(entry, |other| other != position);
    }
    set_signature(ir, function, &without(&old.inputs, position), &old.results);
    edit_list(ir, function, "arg_attrs", |list| *list = without(list, position));
    for &call in calls {
        let start = call.interface::<Call>(ir).map_or(0, |interface| (interface.arguments)(call, ir).start);
        remove_operand(ir, call, start + position);
        edit_list(ir, call, "arg_attrs", |list| *list = without(list, position));
    }
    Some(())
}

/// A result, with what is returned for it.
pub(crate) fn drop_results(module: &Module) -> Vec<Cut> {
    at_each_position(module, |signature| signature.results.len(), drop_result)
}

fn drop_result(context: &Context, ir: &mut Ir, function: Op, calls: &[Op], position: usize) -> Option<()> {
    let old = signature(ir, function).filter(|old| position < old.results.len())?;
    for &call in calls {
        let result = *call.results(ir).get(position)?;
        release(context, ir, result, call)?;
    }
    for &call in calls {
        edit_list(ir, call, "res_attrs", |list| *list = without(list, position));
        remove_result(ir, call, position);
    }
    let terminators = function.regions(ir)[0].blocks(ir).filter_map(|block| block.terminator(ir));
    for exit in terminators.filter(|op| op.successors(ir).is_empty()).collect::<Vec<_>>() {
        remove_operand(ir, exit, position);
    }
    set_signature(ir, function, &old.inputs, &without(&old.results, position));
    edit_list(ir, function, "res_attrs", |list| *list = without(list, position));
    Some(())
}

/// A function of one block, whose body goes in the place of its only call.
pub(crate) fn inline_only_calls(module: &Module) -> Vec<Cut> {
    let apply = |function: Op, call: Op, ir: &mut Ir| {
        let body = function.regions(ir)[0].single_block(ir)?;
        let exit = body.terminator(ir).filter(|_| !call.is_erased(ir) && !function.contains(ir, call))?;
        let passed = call.operands(ir)[(call.interface::<Call>(ir)?.arguments)(call, ir)].to_vec();
        if passed.len() != body.arguments(ir).len() || exit.operands(ir).len() != call.results(ir).len() {
            return None;
        }
        ir.inline_block(body, InsertPoint::Before(call), &passed);
        let returned = exit.operands(ir).to_vec();
        ir.erase(exit);
        ir.replace(call, &returned);
        ir.erase(function);
        Some(())
    };
    let once =
        functions(module).into_iter().filter_map(|(function, calls)| (calls.len() == 1).then(|| (function, calls[0])));
    once.map(|(function, call)| Cut::new(function, move |_, ir| apply(function, call, ir))).collect()
}
