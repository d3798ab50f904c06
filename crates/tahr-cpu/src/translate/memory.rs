//! Addresses, loads, stores and atomics.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AtomicRmwOp, MemFlagsData, Opcode};
use smallvec::smallvec;
use tahr_dialects::llvm::{self, AtomicBinOp, AtomicOrdering};
use tahr_ir::{Attr, Ir, Op, Property, Value};

use super::{Outcome, Row, Translator, nothing, one};
use crate::emit::{Element, Extremum, Reference, Relaxed, Shape, Val, ins};
use crate::image::address_terms;

const ATOMIC: MemFlagsData = MemFlagsData::trusted();

/// Whether a load or a store has an ordering.
pub(crate) fn is_atomic(op: Op, ir: &Ir) -> bool {
    let ordering = op.attr(ir, "ordering").and_then(AtomicOrdering::from_attr);
    ordering.is_some_and(|ordering| ordering != AtomicOrdering::NotAtomic)
}

/// The integer that an atomic access to a value of `shape` moves.
fn atomic_word(shape: Shape) -> Result<Shape, String> {
    match shape.bits() {
        bits @ (8 | 16 | 32 | 64) => Ok(Shape::new(Element::Int(bits), 1)),
        bits => Err(format!("is atomic on {bits} bits; the CPU back end supports 8, 16, 32 and 64")),
    }
}

fn compare_and_swap<'e>(address: Val<'e>, expected: Val<'e>, new: Val<'e>) -> Val<'e> {
    let found = ins!(address.emitter, atomic_cas(ATOMIC, address.register(), expected.register(), new.register()));
    address.emitter.value(new.shape, [found])
}

/// The instruction for an atomic update, or else the function from the old value and the operand to the new value.
fn update_rule<'e>(kind: AtomicBinOp) -> Result<AtomicRmwOp, fn(Val<'e>, Val<'e>) -> Val<'e>> {
    fn extremum<'e, const GREATEST: bool, const SKIPS_NAN: bool>(old: Val<'e>, operand: Val<'e>) -> Val<'e> {
        old.extremum(Extremum { greatest: GREATEST, skips_nan: SKIPS_NAN }, Relaxed::default(), operand)
    }
    fn is_below<'e>(left: Val<'e>, right: Val<'e>) -> Val<'e> {
        left.compare(IntCC::UnsignedLessThan, right)
    }
    match kind {
        AtomicBinOp::Xchg => Ok(AtomicRmwOp::Xchg),
        AtomicBinOp::Add => Ok(AtomicRmwOp::Add),
        AtomicBinOp::Sub => Ok(AtomicRmwOp::Sub),
        AtomicBinOp::And => Ok(AtomicRmwOp::And),
        AtomicBinOp::Nand => Ok(AtomicRmwOp::Nand),
        AtomicBinOp::Or => Ok(AtomicRmwOp::Or),
        AtomicBinOp::Xor => Ok(AtomicRmwOp::Xor),
        AtomicBinOp::Max => Ok(AtomicRmwOp::Smax),
        AtomicBinOp::Min => Ok(AtomicRmwOp::Smin),
        AtomicBinOp::UMax => Ok(AtomicRmwOp::Umax),
        AtomicBinOp::UMin => Ok(AtomicRmwOp::Umin),
        AtomicBinOp::FAdd => Err(|old, operand| old.float_binary(Opcode::Fadd, operand)),
        AtomicBinOp::FSub => Err(|old, operand| old.float_binary(Opcode::Fsub, operand)),
        AtomicBinOp::FMax => Err(extremum::<true, true>),
        AtomicBinOp::FMin => Err(extremum::<false, true>),
        AtomicBinOp::FMaximum => Err(extremum::<true, false>),
        AtomicBinOp::FMinimum => Err(extremum::<false, false>),
        AtomicBinOp::UIncWrap => Err(|old, limit| is_below(old, limit).select(old + 1, old.int(0))),
        AtomicBinOp::UDecWrap => Err(|old, limit| (old.is_zero() | is_below(limit, old)).select(limit, old + -1)),
        AtomicBinOp::USubCond => Err(|old, operand| is_below(old, operand).select(old, old - operand)),
        AtomicBinOp::USubSat => Err(|old, operand| old.saturating(Opcode::Isub, operand, false)),
    }
}

impl<'e> Translator<'e> {
    /// Reads what `value` is to hold.
    pub(super) fn load(&mut self, address: Val<'e>, value: Value) -> Result<Row<'e>, String> {
        Ok(self.leaves(value)?.iter().map(|leaf| address.load(leaf.shape, leaf.offset)).collect())
    }

    pub(super) fn store(&mut self, address: Val<'e>, value: Value) -> Result<(), String> {
        self.leaves(value)?.iter().zip(self.row(value)).for_each(|(leaf, &part)| address.store(part, leaf.offset));
        Ok(())
    }

    pub(super) fn memory(&mut self, op: Op, name: &str) -> Outcome<'e> {
        let (ir, emitter) = (self.ir, self.emitter);
        match name {
            "getelementptr" => {
                let (offset, scaled) = address_terms(op.cast(ir).ok_or("is unknown")?, ir)?;
                let shape = self.result_shape(op)?;
                let spread = |word: Val<'e>| if word.shape.lanes == 1 { word.splat(shape) } else { word };
                let mut address = spread(self.operand(op, 0));
                for (index, size) in scaled {
                    let index = spread(self.row(index)[0].resize(64, true));
                    if index.shape != address.shape {
                        return Err("has vectors of different lengths".into());
                    }
                    let is_shift = size.cast_unsigned().is_power_of_two();
                    address = address + if is_shift { index << size.ilog2() } else { index * size };
                }
                one(if offset == 0 { address } else { address + offset })
            }
            "load" | "store" => self.access(op),
            "mlir.addressof" => {
                let name = op.cast::<llvm::AddressOf>(ir).ok_or("is unknown")?.global_name(ir).0;
                let global = self.unit.symbols.get(name).and_then(|symbol| symbol.cast::<llvm::Global>(ir));
                one(match global.is_some_and(|global| global.thread_local_(ir)) {
                    true => emitter.thread_local_address(Reference::Symbol(name)),
                    false => emitter.address(Reference::Symbol(name)),
                })
            }
            "intr.memcpy" | "intr.memcpy.inline" | "intr.memmove" | "intr.memset" | "intr.memset.inline" => {
                let [target, source] = self.operands(op);
                let length = match op.attr(ir, "len").and_then(Attr::as_i64) {
                    Some(length) if op.operands(ir).len() == 2 => emitter.word(length),
                    _ => self.operand(op, 2).resize(64, false),
                };
                // Lowerings copy a memref to itself with `memcpy`, which C does not allow.
                match name.starts_with("intr.memset") {
                    true => emitter.call_c("memset", &[target, source.resize(32, false), length], &[]),
                    false => emitter.call_c("memmove", &[target, source, length], &[]),
                };
                nothing()
            }
            "atomicrmw" => self.update(op.cast(ir).ok_or("is unknown")?),
            "cmpxchg" => {
                let [address, expected, new] = self.operands(op);
                atomic_word(new.shape)?;
                let found = compare_and_swap(address, expected, new);
                Ok(Some(smallvec![found, found.compare(IntCC::Equal, expected)]))
            }
            "fence" => {
                ins!(emitter, fence());
                nothing()
            }
            _ => Ok(None),
        }
    }

    /// A load or a store. Every ordering is met by Cranelift's one, the strongest.
    fn access(&mut self, op: Op) -> Outcome<'e> {
        let (ir, emitter) = (self.ir, self.emitter);
        let is_store = op.results(ir).is_empty();
        let (address, value) = match is_store {
            true => (self.operand(op, 1), op.operand(ir, 0)),
            false => (self.operand(op, 0), op.result(ir)),
        };
        if is_atomic(op, ir) {
            let shape = crate::types::shape(value.ty(ir))?;
            let word = atomic_word(shape)?;
            if is_store {
                ins!(emitter, atomic_store(ATOMIC, self.row(value)[0].bitcast(word).register(), address.register()));
                return nothing();
            }
            let loaded = ins!(emitter, atomic_load(word.container, ATOMIC, address.register()));
            return one(emitter.value(word, [loaded]).bitcast(shape));
        }
        // Cranelift has no volatile accesses, but merges none across a fence.
        if op.attr(ir, "volatile_").is_some() {
            ins!(emitter, fence());
        }
        if is_store { self.store(address, value).and_then(|()| nothing()) } else { self.load(address, value).map(Some) }
    }

    fn update(&mut self, op: llvm::AtomicRMW) -> Outcome<'e> {
        let (emitter, word) = (self.emitter, atomic_word(self.result_shape(*op)?)?);
        let [address, operand] = self.operands(*op);
        let old = match update_rule(op.bin_op(self.ir)) {
            Ok(kind) => {
                let operand = operand.bitcast(word).register();
                emitter
                    .value(word, [ins!(emitter, atomic_rmw(word.container, ATOMIC, kind, address.register(), operand))])
            }
            Err(change) => {
                let [old] = emitter.repeat([address.load(word, 0)], |[guess]| {
                    let found =
                        compare_and_swap(address, guess, change(guess.bitcast(operand.shape), operand).bitcast(word));
                    (found.compare(IntCC::NotEqual, guess), [found])
                });
                old
            }
        };
        one(old.bitcast(operand.shape))
    }
}
