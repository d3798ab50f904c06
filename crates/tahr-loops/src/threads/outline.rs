//! Moving loops over shares into functions that the runtime's pool calls.

use rustc_hash::FxHashSet;
use tahr_dialects::arith::{self, IndexCast};
use tahr_dialects::{func, llvm, memref, scf};
use tahr_ir::builtin::UnrealizedCast;
use tahr_ir::{Attr, Block, Builder, InsertPoint, Ir, Mapping, Op, Result, SymbolTable, Traits, Type, Value};
use tahr_lower::to_llvm::types::convert_type;
use tahr_rewrite::{Job, PassDef};

use super::{SHARES, THREADS, natural};

/// Replaces each loop that [`SHARE_LOOPS`](super::SHARE_LOOPS) has made by a call of the runtime's `tahr_run_shares`.
pub static OUTLINE_SHARES: PassDef =
    PassDef::new("outline-shares", "Hands the loops over shares to the runtime's threads", run)
        .on_module()
        .options(&[THREADS]);

const RUN_SHARES: &str = "tahr_run_shares";

/// How many ops are repeated in the new function to give it one value.
const LONGEST_CHAIN: usize = 8;

fn body_inputs() -> [Type; 3] {
    [llvm::ptr_type(), Type::i64(), Type::i64()]
}

fn run(job: &mut Job) -> Result {
    let (threads, ir) = (natural(job, "threads")?, &mut *job.ir);
    let mut symbols = SymbolTable::new(ir, job.root);
    let functions: Vec<func::Func> = job.root.regions(ir)[0].ops(ir).filter_map(|op| op.cast(ir)).collect();
    for function in functions {
        let marked: Vec<_> = function.walk_post_order(ir).filter(|op| op.attr(ir, SHARES).is_some()).collect();
        // The inner ones go first, so each leaves a record in the function around it.
        for op in marked {
            ir.set_attr(op, SHARES, None);
            let Some(op) = op.cast::<scf::For>(ir).filter(|&op| counts_shares(ir, op)) else { continue };
            let Some(captures) = Captures::of(ir, *op) else { continue };
            if declare_runtime(ir, function, &mut symbols) {
                let name = symbols.unused_name(&format!("{}.shares", function.sym_name(ir).0));
                call_pool(ir, op, function, name, &captures, threads);
                symbols.insert(name, outline(ir, op, function, name, &captures));
            }
        }
    }
    Ok(())
}

fn counts_shares(ir: &Ir, op: scf::For) -> bool {
    (op.lower_bound(ir).constant_int(ir), op.step(ir).constant_int(ir)) == (Some(0), Some(1))
        && op.step(ir).ty(ir).is_index()
        && op.results(ir).is_empty()
}

/// False if the program has something else under that name.
fn declare_runtime(ir: &mut Ir, before: func::Func, symbols: &mut SymbolTable) -> bool {
    let inputs = [Type::function(&body_inputs(), &[]), llvm::ptr_type(), Type::i64(), Type::i64()];
    let Some(known) = symbols.get(RUN_SHARES) else {
        symbols.insert(RUN_SHARES, *func::Func::declare(&mut Builder::before(ir, before), RUN_SHARES, &inputs, &[]));
        return true;
    };
    known.cast::<func::Func>(ir).is_some_and(|known| {
        known.body(ir).is_empty(ir) && Type::function(&inputs, &[]).as_function() == Some(known.function_type(ir))
    })
}

/// What the body of a loop uses from outside.
#[derive(Default)]
struct Captures {
    /// The values that travel in a record.
    passed: Vec<Value>,
    /// The ops that are run again, each after those that it needs. The back end makes better code of constants,
    /// splats and masks that it can see.
    repeated: Vec<Op>,
    fields: Vec<Type>,
    seen: FxHashSet<Value>,
}

impl Captures {
    /// `None` if a value has a type that memory cannot hold.
    fn of(ir: &Ir, root: Op) -> Option<Self> {
        let (mut captures, inside) = (Self::default(), Vec::from_iter(root.regions(ir)[0].walk(ir)));
        let holders: FxHashSet<_> = inside.iter().copied().chain([root]).collect();
        for &operand in inside.iter().flat_map(|op| op.operands(ir)) {
            if !holders.contains(&operand.block(ir)?.parent(ir)?) {
                captures.add(ir, operand, LONGEST_CHAIN)?;
            }
        }
        Some(captures)
    }

    fn add(&mut self, ir: &Ir, value: Value, chain: usize) -> Option<()> {
        if !self.seen.insert(value) {
            return Some(());
        }
        let is_repeated = |op: &Op| {
            let is_pure = op.regions(ir).is_empty() && op.has(ir, Traits::NoMemoryEffect) && op.is_speculatable(ir);
            op.results(ir).len() == 1
                && (op.has(ir, Traits::ConstantLike)
                    || op.is::<memref::GetGlobal>(ir)
                    || (is_pure && chain > 0 && value.ty(ir).is_vector()))
        };
        match value.op(ir).filter(is_repeated) {
            Some(op) => {
                op.operands(ir).iter().try_for_each(|&operand| self.add(ir, operand, chain.saturating_sub(1)))?;
                self.repeated.push(op);
            }
            None => {
                self.fields.push(convert_type(value.ty(ir))?);
                self.passed.push(value);
            }
        }
        Some(())
    }

    fn record_type(&self) -> Type {
        llvm::struct_type(&self.fields)
    }

    fn field(&self, b: &mut Builder, record: Value, position: usize) -> Value {
        llvm::gep(b, self.record_type(), record, &[0.into(), (position as i32).into()]).result(b)
    }
}

fn retype(b: &mut Builder, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { UnrealizedCast::build(b, &[ty], &[value]).result(b) }
}

fn entry(ir: &Ir, function: func::Func) -> Block {
    function.body(ir).entry(ir).expect("a function with a loop has a body")
}

fn call_pool(ir: &mut Ir, op: scf::For, function: func::Func, name: &str, captures: &Captures, threads: i64) {
    // A record is made once for each call of its function, and a loop over shares is to become one.
    let outer = op.ancestors(ir).find(|outer| outer.attr(ir, SHARES).is_some());
    let home = outer.and_then(|outer| outer.regions(ir)[0].entry(ir)).unwrap_or_else(|| entry(ir, function));
    let (start, b) = (InsertPoint::start(ir, home), &mut Builder::before(ir, op));
    let one = llvm::constant_int(&mut b.at(start), Type::i64(), 1);
    let record = llvm::alloca(&mut b.at(start), captures.record_type(), one).result(b);
    for (position, &value) in captures.passed.iter().enumerate() {
        let (value, field) = (retype(b, value, captures.fields[position]), captures.field(b, record, position));
        llvm::Store::build(b, value, field);
    }
    let body = func::Constant::emit(b, Type::function(&body_inputs(), &[]), name);
    let shares = op.upper_bound(b);
    let (shares, threads) = (IndexCast::emit(b, Type::i64(), shares), arith::integer(b, Type::i64(), threads));
    func::Call::build(b, &[], &[body, record, shares, threads], RUN_SHARES);
}

fn outline(ir: &mut Ir, op: scf::For, parent: func::Func, name: &str, captures: &Captures) -> Op {
    let (point, location) = (InsertPoint::after(ir, *parent), op.location(ir));
    let b = &mut Builder::new(ir, point, location);
    let function = func::Func::define(b, name, &body_inputs(), &[]);
    b.set_attr(function, "sym_visibility", Some(Attr::string("private")));
    b.set_attr(function, "llvm.linkage", Some(Attr::custom(llvm::Linkage::Internal)));
    let block = entry(b, function);
    b.point = InsertPoint::End(block);

    let (arguments, mut mapping) = (block.arguments(b).to_vec(), Mapping::default());
    for (position, &value) in captures.passed.iter().enumerate() {
        let field = captures.field(b, arguments[0], position);
        let (loaded, ty) = (llvm::Load::emit(b, captures.fields[position], field), value.ty(b));
        mapping.insert(value, retype(b, loaded, ty));
    }
    captures.repeated.iter().for_each(|&repeated| _ = b.copy(repeated, &mut mapping));
    let [first, end] = [1, 2].map(|position| IndexCast::emit(b, Type::index(), arguments[position]));
    let step = arith::index(b, 1);
    let copy = scf::For::build(b, &[], first, end, step, &[]);
    let (from, to) = (op.region(b), copy.region(b));
    b.clone_blocks(from, to, &mut mapping);
    func::Return::build(b, &[]);
    b.erase(op);

    // The records of inner loops need no new room for each share.
    let is_fixed = |slot: &llvm::Alloca| slot.operand(b, 0).defined_by::<llvm::Constant>(b).is_some();
    for slot in copy.body(b).ops(b).filter_map(|op| op.cast(b)).filter(is_fixed).collect::<Vec<llvm::Alloca>>() {
        for moved in slot.operand(b, 0).op(b).filter(|count| count.parent(b) == Some(*copy)).into_iter().chain([*slot])
        {
            b.insert(moved, InsertPoint::Before(*copy));
        }
    }
    *function
}
