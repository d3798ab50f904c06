//! From the cf dialect to the llvm dialect.

use tahr_dialects::cf::{self, Edge};
use tahr_dialects::llvm::{self, FuncType, Linkage};
use tahr_ir::{Attr, Builder, Dense, InsertPoint, Op, Type, Value};
use tahr_rewrite::{Conversion, Converter, OptionDef, PassDef, Values};

use super::func::{copy_attributes, declare};
use super::types::convert_type;

/// `--convert-cf-to-llvm`.
pub(crate) static PASS: PassDef =
    PassDef::new("convert-cf-to-llvm", "Converts branches and assertions to the llvm dialect", |job| {
        let mut conversion = Conversion::new(convert_type);
        populate_with(&mut conversion, if job.text("on-failure") == "tahr" { Failure::Report } else { Failure::Abort });
        conversion.run(job)
    })
    .options(&[
        super::INDEX_BITWIDTH,
        OptionDef::choice(
            "on-failure",
            &["abort", "tahr"],
            "What a failed assertion calls: 'puts' and 'abort', or 'tahr_check_failed' with its place",
        ),
    ]);

/// What a failed assertion does.
#[derive(Clone, Copy)]
enum Failure {
    /// Prints the message and aborts, which needs only the C library.
    Abort,
    /// Hands the message to Tahr's runtime, which returns to the host.
    Report,
}

/// Adds the patterns, for assertions that abort.
pub(crate) fn populate(conversion: &mut Conversion) {
    populate_with(conversion, Failure::Abort);
}

fn populate_with(conversion: &mut Conversion, failure: Failure) {
    conversion.add(jump).add(choose).add(switch).add(move |op, b, c| assertions(op, b, c, failure));
}

/// Converts the arguments of the successors of `op`, and gives its converted operands.
fn prepare(op: Op, b: &mut Builder, c: &mut Converter) -> Option<Values> {
    if let Some(stranger) = op.operands(b).iter().map(|value| value.ty(b)).find(|&ty| c.ty(ty).is_none()) {
        // The branch can stay only if no other branch changes the arguments of its successors.
        op.operands(b).iter().map(|value| value.ty(b)).find(|&ty| c.ty(ty).is_some_and(|new| new != ty))?;
        return c.fail(op.error(b, format_args!("passes a {stranger}, which the llvm dialect has no type for")));
    }
    if !op.operands(b).iter().all(|value| c.ty(value.ty(b)) == Some(value.ty(b))) {
        for position in 0..op.successors(b).len() {
            let block = op.successors(b)[position];
            c.convert_arguments(b, block)?;
        }
    }
    c.operands(b, op)
}

fn finish(old: Op, new: Op, b: &mut Builder) -> Option<()> {
    copy_attributes(b, old, new);
    b.erase(old);
    Some(())
}

fn jump(op: cf::Br, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (operands, block) = (prepare(*op, b, c)?, op.dest(b));
    finish(*op, *llvm::Br::build(b, &operands, block), b)
}

fn choose(op: cf::CondBr, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let operands = prepare(*op, b, c)?;
    let (if_true, if_false) = operands[1..].split_at(op.true_operands(b).len());
    let (yes, no, weights) = (op.true_dest(b), op.false_dest(b), op.branch_weights(b));
    let new = llvm::CondBr::build(b, operands[0], if_true, if_false, yes, no).set_branch_weights(b, weights);
    finish(*op, *new, b)
}

fn switch(op: cf::Switch, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let operands = prepare(*op, b, c)?;
    let (flag, default, cases) = (operands[0], op.default_edge(b), op.cases(b));
    let mut rest = &operands[1..];
    let mut converted = |edge: &Edge| rest.split_off(..edge.1.len());
    let default = (default.0, converted(&default)?);
    // LLVM wants each value once.
    let (mut seen, mut distinct) = (rustc_hash::FxHashSet::default(), Vec::new());
    for (value, edge) in &cases {
        let case = (Attr::integer(flag.ty(b), value.as_int()?.signed().clone()), edge.0, converted(edge)?);
        distinct.extend(seen.insert(*value).then_some(case));
    }
    finish(*op, *llvm::switch(b, flag, default, &distinct), b)
}

/// Converts `first` and the assertions after it in its block: from the end, so that each op moves only once.
/// In a region that takes one block, they must wait until the op around it is lowered.
fn assertions(first: cf::Assert, b: &mut Builder, c: &mut Converter, failure: Failure) -> Option<()> {
    let region = first.parent_region(b).filter(|&region| super::takes_branches(region, b))?;
    let rest = std::iter::successors(Some(*first), |op| op.next(b));
    let all: Vec<cf::Assert> = rest.filter_map(|op| op.cast(b)).collect();
    let mut failures = Vec::new();
    for &op in &all {
        b.location = op.location(b);
        let block = b.new_block(region, &[]);
        fail(op, &mut b.at_end(block), c, failure)?;
        failures.push(block);
    }
    for (op, failed) in all.into_iter().zip(failures).rev() {
        let (block, condition, location) = (op.block(b)?, op.arg(b), op.location(b));
        let passed = b.split_block_before(*op);
        b.erase(op);
        llvm::CondBr::build(
            &mut Builder::new(b, InsertPoint::End(block), location),
            condition,
            &[],
            &[],
            passed,
            failed,
        );
    }
    Some(())
}

/// Fills the block that a failed assertion leads to.
fn fail(op: cf::Assert, b: &mut Builder, c: &mut Converter, failure: Failure) -> Option<()> {
    let takes_text = FuncType::new(&[llvm::ptr_type()], None);
    match failure {
        Failure::Abort => {
            // The program may have declared `puts` with the result that C gives it.
            let own = c.symbols.lookup(b, *op, "puts").and_then(|symbol| symbol.cast::<llvm::Func>(b));
            let own = own.filter(|puts| puts.function_type(b).params == takes_text.params);
            let text = string(*op, b, c, op.msg(b))?;
            let puts = own.or_else(|| declare(b, c, *op, "puts", takes_text))?;
            let abort = declare(b, c, *op, "abort", FuncType::new(&[], None))?;
            llvm::call_func(b, puts, &[text]);
            llvm::call_func(b, abort, &[]);
        }
        Failure::Report => {
            let place = op.location(b).position().map(|position| format!("{position}: ")).unwrap_or_default();
            let text = string(*op, b, c, &[place.as_bytes(), b"error: ", op.msg(b)].concat())?;
            let report = declare(b, c, *op, "tahr_check_failed", takes_text)?;
            llvm::call_func(b, report, &[text]);
        }
    }
    llvm::Unreachable::build(b);
    Some(())
}

/// The address of a new global that holds `text` and a zero.
fn string(user: Op, b: &mut Builder, c: &mut Converter, text: &[u8]) -> Option<Value> {
    let (module, length) = (user.symbol_scope(b)?, text.len() + 1);
    let bytes = Dense::from_bytes(Type::tensor(&[length as i64], Type::i8()), [text, &[0]].concat())?;
    let (name, ty) =
        (c.symbols.table(b, module).unused_name("assert_msg"), llvm::array_type(length as u64, Type::i8()));
    let start = InsertPoint::start(b, module.regions(b)[0].entry(b)?);
    let global = llvm::global(&mut b.at(start), name, ty, Linkage::Private, Some(bytes.into())).set_constant(b, true);
    c.symbols.table(b, module).insert(name, *global);
    Some(llvm::AddressOf::emit(b, llvm::ptr_type(), name))
}
