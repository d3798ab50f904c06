//! Moving equal affine loop nests into one function.

use rustc_hash::FxHashMap;
use tahr_dialects::{affine, func, memref};
use tahr_ir::{Attr, Builder, Ir, Mapping, NamedAttr, Op, Result, Traits, Type, Value};
use tahr_rewrite::{Job, PassDef};

use crate::lower::Symbols;

/// Replaces outermost `affine.for` nests that differ only in the values that they use by calls of one function, which is
/// not inlined again.
pub static OUTLINE_LOOPS: PassDef =
    PassDef::new("mg-outline-loops", "Moves equal loop nests into one shared function", run).on_module();

/// A nest is the list of these, in which no value has a name.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    /// The name, the properties, the other attributes and the number of regions.
    Op(&'static str, Vec<Option<Attr>>, &'static [NamedAttr], usize),
    /// The number of ops.
    Block(usize),
    Definition(Type),
    /// The number of the value, in the order in which they first appear.
    Use(usize),
    /// The first use of a value from outside, which is passed in unless it is a constant.
    Outer(Type, Option<Attr>),
}

/// The tokens of a nest, and the values from outside that it uses.
fn describe(ir: &Ir, nest: Op) -> Option<(Vec<Token>, Vec<Value>)> {
    let (mut tokens, mut outer, mut numbers) = (Vec::new(), Vec::new(), FxHashMap::default());
    for op in nest.walk(ir) {
        let is_plain = op.regions(ir).iter().all(|region| region.single_block(ir).is_some() || region.is_empty(ir));
        if !is_plain || !op.def(ir).is_registered() || op.has(ir, Traits::GraphRegions) {
            return None;
        }
        tokens.push(Token::Op(op.name(ir), op.properties(ir).to_vec(), op.attributes(ir), op.regions(ir).len()));
        for &operand in op.operands(ir) {
            tokens.push(numbers.get(&operand).map_or_else(
                || {
                    outer.push(operand);
                    Token::Outer(operand.ty(ir), operand.constant(ir))
                },
                |&number| Token::Use(number),
            ));
            let next = numbers.len();
            numbers.entry(operand).or_insert(next);
        }
        let blocks = op.regions(ir).iter().map(|region| region.entry(ir));
        tokens.extend(blocks.clone().map(|block| Token::Block(block.map_or(0, |block| block.ops(ir).count()))));
        for &value in op.results(ir).iter().chain(blocks.flatten().flat_map(|block| block.arguments(ir))) {
            tokens.push(Token::Definition(value.ty(ir)));
            numbers.insert(value, numbers.len());
        }
    }
    Some((tokens, outer))
}

/// Whether a buffer is an allocation that nothing else among `arguments` can reach.
fn is_distinct(ir: &Ir, buffer: Value, arguments: &[Value]) -> bool {
    let is_other = |&other: &Value| {
        let is_whole = || other.op(ir).is_some_and(|op| op.is::<memref::Alloc>(ir) || op.is::<memref::GetGlobal>(ir));
        let is_parameter = || other.op(ir).is_none() && other.block(ir).is_some_and(|block| block.is_entry(ir));
        other.ty(ir).is_float() || other.ty(ir).is_index() || is_whole() || is_parameter()
    };
    buffer.defined_by::<memref::Alloc>(ir).is_some() && arguments.iter().all(is_other)
}

/// Whether a nest reaches memory only through the values that it uses.
fn is_closed(ir: &Ir, nest: Op) -> bool {
    let gives_numbers = |op: Op| op.results(ir).iter().all(|value| !value.ty(ir).is_memref());
    nest.all_effects(ir, |effect| effect.on.is_some()) && nest.walk(ir).all(gives_numbers)
}

fn run(job: &mut Job) -> Result {
    let (ir, module) = (&mut *job.ir, job.root);
    let functions = module.regions(ir).iter().flat_map(|body| body.ops(ir)).filter_map(|op| op.cast::<func::Func>(ir));
    let (mut groups, mut known) = (Vec::<Vec<(Op, Vec<Value>)>>::new(), FxHashMap::default());
    for nest in functions.flat_map(|function| function.body(ir).ops(ir)).filter(|op| op.is::<affine::For>(ir)) {
        let Some((tokens, outer)) = describe(ir, nest) else { continue };
        let group = *known.entry(tokens).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push((nest, outer));
    }
    groups.retain(|group| group.len() > 1);

    let (mut symbols, mut calls) = (Symbols::new(ir, module), Vec::new());
    for group in groups {
        let passed = |outer: &[Value]| outer.iter().copied().filter(|value| value.constant(ir).is_none()).collect();
        let sites: Vec<(Op, Vec<Value>)> = group.iter().map(|(nest, outer)| (*nest, passed(outer))).collect();
        let name = define(&mut Builder::before(ir, group[0].0), &mut symbols, &group[0].1, &sites);
        for (nest, arguments) in sites {
            let results = ir.types(nest.results(ir));
            calls.push((nest, func::Call::build(&mut Builder::before(ir, nest), &results, &arguments, name)));
        }
    }
    // One nest may use the results of another, so all stay until every call has its arguments.
    for (nest, call) in calls {
        let results = call.results(ir).to_vec();
        ir.replace(nest, &results);
    }
    Ok(())
}

/// Copies the first of `sites`, which uses the values `outer`, into a new function.
fn define(b: &mut Builder, symbols: &mut Symbols, outer: &[Value], sites: &[(Op, Vec<Value>)]) -> &'static str {
    let (nest, passed) = (sites[0].0, &sites[0].1);
    let (inputs, results) = (b.types(passed), b.types(nest.results(b)));
    let function = symbols.function(b, "mg_loops", &inputs, &results);
    let is_unshared = |position: usize| sites.iter().all(|site| is_distinct(b, site.1[position], &site.1));
    let is_closed = is_closed(b, nest);
    let promises = (0..inputs.len()).map(|position| is_closed && is_unshared(position));
    let promises = Attr::array(promises.map(|holds| Attr::dictionary(holds.then(|| ("llvm.noalias", Attr::unit())))));
    b.set_attr(function, "arg_attrs", Some(promises));

    let (body, mut mapping) =
        (function.body(b).entry(b).expect("the function was defined with a block"), Mapping::default());
    mapping.insert_all(passed, body.arguments(b));
    let b = &mut b.at_end(body);
    for &value in outer {
        if let Some(constant) = value.op(b).filter(|_| mapping.get(value).is_none()) {
            b.copy(constant, &mut mapping);
        }
    }
    let results = b.copy(nest, &mut mapping).results(b).to_vec();
    func::Return::build(b, &results);
    function.sym_name(b).0
}
