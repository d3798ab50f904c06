//! Arithmetic on numbers and vectors of any size, spelled in the registers that Cranelift has.
//!
//! This layer knows no ops. A [`Val`] is a typed value in zero or more registers, and its methods append instructions
//! to an [`Emitter`]. A few primitives look at how the value is held; everything else is written once in terms of
//! them, and so serves scalars, vectors, masks and wide integers alike.

/// Appends one Cranelift instruction. The arguments are evaluated first, so that they may append others.
macro_rules! ins {
    ($emitter:expr, $name:ident($($argument:expr),*)) => { ins!(@ $emitter, $name [] $($argument,)*) };
    (@ $emitter:expr, $name:ident [$($done:ident)*] $next:expr, $($rest:expr,)*) => {{
        let argument = $next;
        ins!(@ $emitter, $name [$($done)* argument] $($rest,)*)
    }};
    (@ $emitter:expr, $name:ident [$($done:ident)*]) => {
        $emitter.append(|cursor| cranelift_codegen::ir::InstBuilder::$name(cursor.ins(), $($done),*))
    };
}
pub(crate) use ins;

mod bits;
mod calls;
mod control;
mod convert;
mod float;
mod integer;
mod intrinsics;
mod lanes;
mod memory;
mod shape;
mod value;
mod wide;

use std::cell::{Cell, RefCell, RefMut};

pub(crate) use calls::{ArgumentSpace, Callee, Reference, References};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self as clif, Block, Function, InstBuilder, InstructionData, Opcode, Signature};
pub(crate) use float::{Extremum, Relaxed};
pub(crate) use shape::{Element, Shape};
use tahr_ir::Location;
pub(crate) use value::{Parts, Val};

/// What the choice of instructions depends on.
#[derive(Clone, Copy)]
pub(crate) struct Machine {
    pub x86: bool,
    pub has_fma: bool,
}

/// A Cranelift function in the making.
///
/// It is shared, so that values can carry it and formulas can nest. No borrow of a cell outlives one instruction.
pub(crate) struct Emitter {
    pub machine: Machine,
    /// Where the op being translated came from, for failed checks and undefined symbols.
    pub location: Cell<Location>,
    function: RefCell<Function>,
    block: Cell<Block>,
    /// The registers of every [`Val`].
    parts: RefCell<Vec<clif::Value>>,
    references: RefCell<References>,
}

impl Emitter {
    /// An empty function, and its parameters.
    pub fn new(machine: Machine, signature: Signature, location: Location) -> (Self, Vec<clif::Value>) {
        let mut function = Function::with_name_signature(Default::default(), signature);
        let entry = function.dfg.make_block();
        function.layout.append_block(entry);
        let types = function.signature.params.clone();
        let parameters = types.iter().map(|param| function.dfg.append_block_param(entry, param.value_type)).collect();
        let emitter = Self {
            machine,
            location: location.into(),
            function: function.into(),
            block: entry.into(),
            parts: Default::default(),
            references: Default::default(),
        };
        (emitter, parameters)
    }

    /// Makes the instructions from now on remember their ops' locations.
    pub fn keep_origins(&self) {
        self.references.borrow_mut().origins = crate::origins::Origins::starting_at(self.location.get());
    }

    pub fn finish(self) -> (Function, References) {
        (self.function.into_inner(), self.references.into_inner())
    }

    pub fn function(&self) -> RefMut<'_, Function> {
        self.function.borrow_mut()
    }

    /// Runs `build` at the end of the current block. See [`ins`].
    pub fn append<T>(&self, build: impl FnOnce(&mut FuncCursor) -> T) -> T {
        let mark = self.references.borrow_mut().origins.mark(self.location.get());
        build(&mut FuncCursor::new(&mut self.function()).at_bottom(self.block.get()).with_srcloc(mark))
    }

    fn type_of(&self, value: clif::Value) -> clif::Type {
        self.function().dfg.value_type(value)
    }

    /// The instruction that gives `value`.
    fn definition(&self, value: clif::Value) -> Option<InstructionData> {
        let function = self.function();
        function.dfg.value_def(value).inst().map(|inst| function.dfg.insts[inst])
    }

    fn unary(&self, opcode: Opcode, ty: clif::Type, operand: clif::Value) -> clif::Value {
        self.append(|cursor| {
            let (inst, dfg) = cursor.ins().Unary(opcode, ty, operand);
            dfg.first_result(inst)
        })
    }

    fn binary(&self, opcode: Opcode, left: clif::Value, right: clif::Value) -> clif::Value {
        let ty = self.type_of(left);
        self.append(|cursor| {
            let (inst, dfg) = cursor.ins().Binary(opcode, ty, left, right);
            dfg.first_result(inst)
        })
    }

    /// The same bits as another type of the same size.
    fn retype(&self, value: clif::Value, ty: clif::Type) -> clif::Value {
        let source = match self.definition(value) {
            Some(InstructionData::LoadNoOffset { opcode: Opcode::Bitcast, arg, .. }) => arg,
            _ => value,
        };
        let flags = clif::MemFlagsData::new().with_endianness(clif::Endianness::Little);
        let same = [value, source].into_iter().find(|&value| self.type_of(value) == ty);
        same.unwrap_or_else(|| ins!(self, bitcast(ty, flags, source)))
    }

    /// An integer register as another, cut or extended.
    fn fit(&self, value: clif::Value, ty: clif::Type, signed: bool) -> clif::Value {
        match self.type_of(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => ins!(self, ireduce(ty, value)),
            std::cmp::Ordering::Less if signed => ins!(self, sextend(ty, value)),
            std::cmp::Ordering::Less => ins!(self, uextend(ty, value)),
        }
    }

    /// A scalar register with the low bits of `bits`.
    fn immediate(&self, ty: clif::Type, bits: u64) -> clif::Value {
        match ty {
            clif::types::F32 => ins!(self, f32const(clif::immediates::Ieee32::with_bits(bits as u32))),
            clif::types::F64 => ins!(self, f64const(clif::immediates::Ieee64::with_bits(bits))),
            _ => ins!(self, iconst(ty, (bits & low_bits(ty.bits())) as i64)),
        }
    }
}

/// The number whose lowest `count` bits, of 1 to 64, are set.
fn low_bits(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}
