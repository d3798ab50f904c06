//! Functions that take any number of arguments.
//!
//! Such a function gets parameters for all the argument registers that its own leave free, and saves them where the
//! platform's `va_list` expects to find them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, AbiParam, Signature, types};
use tahr_ir::Op;

use super::{Outcome, Translator, nothing, one};
use crate::emit::{ArgumentSpace, Element, Emitter, Machine, Shape, Val, ins};

/// The saved frame pointer and return address lie between a frame and its stack arguments.
const FRAME_RECORD: i64 = 16;

/// Where a `va_list` keeps what concerns one kind of register.
struct Bank {
    /// The offset of the 32-bit position of the next register.
    position: u32,
    /// The offset of the address to which that position is added.
    base: u32,
    /// The position after the last register.
    end: i64,
    /// The size of a register.
    step: i64,
}

/// The layout of a `va_list`.
struct List {
    size: u32,
    /// The offset of the address of the next argument on the stack.
    stack: u32,
    integers: Bank,
    floats: Bank,
}

impl List {
    fn of(machine: Machine) -> Self {
        let bank = |position, base, end, step| Bank { position, base, end, step };
        match machine.x86 {
            true => Self { size: 24, stack: 8, integers: bank(0, 16, 48, 8), floats: bank(4, 16, 176, 16) },
            false => Self { size: 32, stack: 0, integers: bank(24, 8, 0, 8), floats: bank(28, 16, 0, 16) },
        }
    }
}

/// Adds parameters for the free registers, and gives the space that the others take.
pub(super) fn open_signature(machine: Machine, signature: &mut Signature) -> ArgumentSpace {
    let fixed = ArgumentSpace::of(machine, signature);
    signature.params.extend((0..fixed.free_integers).map(|_| AbiParam::new(types::I64)));
    signature.params.extend((0..fixed.free_floats).map(|_| AbiParam::new(types::F64X2)));
    fixed
}

/// Saves the registers that [`open_signature`] added, and gives the address of a list that starts at the first.
pub(super) fn save_registers<'e>(emitter: &'e Emitter, fixed: ArgumentSpace, parameters: &[clif::Value]) -> Val<'e> {
    let layout = List::of(emitter.machine);
    let (list, saved) = (emitter.stack_space(layout.size, 8), emitter.stack_space(8 * 8 + 8 * 16, 16));
    let added = &parameters[parameters.len() - (fixed.free_integers + fixed.free_floats) as usize..];
    let (integers, floats) = added.split_at(fixed.free_integers as usize);
    // On x86 the banks share a base, so the floats must follow the integers at once.
    let banks =
        [(&layout.integers, integers, Shape::WORD, 64), (&layout.floats, floats, Shape::new(Element::F64, 2), 192)];
    for (bank, registers, shape, end) in banks {
        let length = bank.step * registers.len() as i64;
        for (offset, &register) in (end - length..).step_by(bank.step as usize).zip(registers) {
            saved.store(emitter.value(shape, [register]), offset as u32);
        }
        list.store(saved + (end - bank.end), bank.base);
        list.store(emitter.word(bank.end - length).resize(32, false), bank.position);
    }
    let frame = emitter.value(Shape::WORD, [ins!(emitter, get_frame_pointer(types::I64))]);
    list.store(frame + (FRAME_RECORD + i64::from(fixed.stack)), layout.stack);
    list
}

impl<'e> Translator<'e> {
    pub(super) fn variadic(&mut self, op: Op, name: &str) -> Outcome<'e> {
        let layout = List::of(self.emitter.machine);
        let copy =
            |source: Val<'e>| self.operand(op, 0).store(source.load(Shape::new(Element::Int(8), layout.size), 0), 0);
        match name {
            "intr.vastart" => copy(self.variadic_list.ok_or("is in a function that is not variadic")?),
            "intr.vacopy" => copy(self.operand(op, 1)),
            "intr.vaend" => {}
            "va_arg" => {
                let (list, shape) = (self.operand(op, 0), self.result_shape(op)?);
                if shape.lanes > 1 || shape.is_wide() {
                    return Err("reads a type that the CPU back end cannot take from a list of arguments".into());
                }
                let bank = if shape.element.is_float() { layout.floats } else { layout.integers };
                let position = list.load(Shape::new(Element::Int(32), 1), bank.position);
                let (saved, stacked) = (list.load(Shape::WORD, bank.base), list.load(Shape::WORD, layout.stack));
                let is_saved = position.compare(IntCC::SignedLessThan, position.int(bank.end));
                list.store(is_saved.select(position + bank.step, position), bank.position);
                list.store(is_saved.select(stacked, stacked + 8), layout.stack);
                return one(is_saved.select(saved + position.resize(64, true), stacked).load(shape, 0));
            }
            _ => return Ok(None),
        }
        nothing()
    }
}
