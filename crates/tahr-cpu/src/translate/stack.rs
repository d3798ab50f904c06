//! `alloca`, and saving and restoring the stack.
//!
//! A Cranelift frame has a fixed size. An `alloca` gets a place in it if its size is known and one place can serve
//! every time it runs. Any other takes a block from `malloc`. The blocks of one call form a chain, whose newest link
//! stands for the stack pointer; restoring the stack and returning free the links that are newer.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::llvm;
use tahr_ir::{Block, Ir, Op, Region, Value};

use super::{Outcome, Translator, nothing, one};
use crate::emit::{Emitter, Shape, Val};
use crate::types::layout;

/// How many bytes of `alloca`s a frame may hold. More could overflow a thread's stack.
const FRAME_BUDGET: u64 = 256 << 10;
/// How many uses are followed to show that an address does not outlive its trip through a loop.
const ESCAPE_BUDGET: usize = 1000;

pub(super) struct Frame<'e> {
    /// The size of each `alloca` that has a place in the frame.
    fixed: FxHashMap<Op, u32>,
    /// The address of the word that points at the newest link, if there may be any.
    chain: Option<Val<'e>>,
}

fn alignment(alloca: llvm::Alloca, ir: &Ir) -> u64 {
    let natural = llvm::layout_of(alloca.elem_type(ir)).map_or(1, |layout| layout.align);
    natural.max(alloca.alignment(ir).unwrap_or(0).clamp(0, 1 << 32) as u64).next_power_of_two()
}

/// The blocks in order, each with whether it may be on a cycle: every cycle has an edge back over each of its blocks.
fn blocks_and_cycles(ir: &Ir, body: Region) -> Vec<(Block, bool)> {
    let order = body.reverse_post_order(ir);
    let rank: FxHashMap<Block, usize> = order.iter().copied().zip(0..).collect();
    let mut cycles_end = 0;
    let classify = |(position, block): (usize, Block)| {
        let sources = block.predecessors(ir).filter_map(|source| rank.get(&source));
        cycles_end = sources.fold(cycles_end, |end, &source| end.max(source + 1));
        (block, position < cycles_end)
    };
    order.into_iter().enumerate().map(classify).collect()
}

/// Whether an address may get into memory, a block argument or another function.
fn may_escape(address: Value, ir: &Ir) -> bool {
    let (mut pending, mut seen, mut steps) = (vec![address], FxHashSet::default(), 0);
    while let Some(value) = pending.pop() {
        for usage in value.uses(ir) {
            steps += 1;
            match usage.user.name(ir).trim_start_matches("llvm.") {
                _ if steps > ESCAPE_BUDGET => return true,
                "getelementptr" | "insertvalue" | "extractvalue" | "select" | "bitcast" | "addrspacecast" => {
                    let derived = usage.user.result(ir);
                    let is_number = derived.ty(ir).scalar().width().is_some();
                    pending.extend((!is_number && seen.insert(derived)).then_some(derived));
                }
                "store" if usage.position == 1 => {}
                "load"
                | "icmp"
                | "intr.memcpy"
                | "intr.memmove"
                | "intr.memset"
                | "intr.masked.load"
                | "intr.lifetime.start"
                | "intr.lifetime.end" => {}
                "intr.masked.store" if usage.position == 1 => {}
                _ => return true,
            }
        }
    }
    false
}

impl<'e> Frame<'e> {
    /// Decides where each `alloca` lives. The emitter must be in the entry block.
    pub fn plan(emitter: &'e Emitter, ir: &Ir, body: Region) -> Self {
        let (mut fixed, mut room, mut needs_chain) = (FxHashMap::default(), FRAME_BUDGET, false);
        for (block, repeats) in blocks_and_cycles(ir, body) {
            for alloca in block.ops(ir).filter_map(|op| op.cast::<llvm::Alloca>(ir)) {
                let count = alloca.array_size(ir).constant(ir).and_then(|count| count.as_int()?.to_u64());
                let size = count.and_then(|count| llvm::layout_of(alloca.elem_type(ir))?.size.checked_mul(count));
                match size.and_then(|size| Some((size, room.checked_sub(size)?.checked_sub(alignment(alloca, ir))?))) {
                    Some((size, left)) if !(repeats && may_escape(alloca.result(ir), ir)) => {
                        fixed.insert(*alloca, size as u32);
                        room = left;
                    }
                    _ => needs_chain = true,
                }
            }
        }
        let chain = needs_chain.then(|| emitter.stack_space(8, 8));
        chain.inspect(|chain| chain.store(emitter.word(0), 0));
        Self { fixed, chain }
    }

    /// Frees the links that are newer than `mark`, or all.
    pub fn release(&self, mark: Option<Val<'e>>) {
        let Some(chain @ Val { emitter, .. }) = self.chain else { return };
        let mark = mark.unwrap_or_else(|| emitter.word(0));
        let is_newer = |link: Val<'e>| link.compare(IntCC::NotEqual, mark) & !link.is_zero();
        let newest = chain.load(Shape::WORD, 0);
        let free_newer = || {
            emitter.repeat([newest], |[link]| {
                let older = link.load(Shape::WORD, 0);
                emitter.call_c("free", &[link], &[]);
                (is_newer(older), [older])
            })
        };
        let [kept] = emitter.either(is_newer(newest), free_newer, || [newest]);
        chain.store(kept, 0);
    }
}

impl<'e> Translator<'e> {
    pub(super) fn stack(&mut self, op: Op, name: &str) -> Outcome<'e> {
        let emitter = self.emitter;
        match name {
            "alloca" => one(self.allocate(op.cast(self.ir).ok_or("is unknown")?)?),
            "intr.stacksave" => {
                one(self.frame.chain.map_or_else(|| emitter.word(0), |chain| chain.load(Shape::WORD, 0)))
            }
            "intr.stackrestore" => {
                self.frame.release(Some(self.operand(op, 0)));
                nothing()
            }
            _ => Ok(None),
        }
    }

    fn allocate(&mut self, alloca: llvm::Alloca) -> Result<Val<'e>, String> {
        let (emitter, align) = (self.emitter, alignment(alloca, self.ir));
        if let Some(&size) = self.frame.fixed.get(&*alloca) {
            return Ok(emitter.stack_space(size, align as u32));
        }
        let chain = self.frame.chain.expect("planned for every alloca that is not fixed");
        let element = emitter.word(layout(alloca.elem_type(self.ir))?.size as i64);
        let [size, overflowed] = self.operand(*alloca, 0).resize(64, false).with_overflow(Opcode::Imul, element, false);
        let message = "there is no memory for this allocation";
        emitter.fail_if(overflowed | size.is_negative(), message);
        let link = emitter.call_c("malloc", &[size + (8 + align) as i64], &[Shape::WORD])[0];
        emitter.fail_if(link.is_zero(), message);
        link.store(chain.load(Shape::WORD, 0), 0);
        chain.store(link, 0);
        Ok((link + 8).aligned_up(align))
    }
}
