//! Calls, and references to what lies outside a function.

use cranelift_codegen::ir::{
    self as clif, AbiParam, ArgumentPurpose, ExtFuncData, ExternalName, GlobalValueData, Signature, UserExternalName,
    types,
};
use cranelift_codegen::isa::CallConv;
use rustc_hash::FxHashMap;
use tahr_ir::Location;

use super::{Emitter, Machine, Parts, Shape, Val};

/// Something whose address compiled code or data needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reference {
    /// A function or a global, of the module or not.
    Symbol(&'static str),
    /// Constant bytes.
    Bytes(Vec<u8>),
    /// The x86 code that sets `al`, and jumps to the address that lies so many bytes into its stack arguments.
    VariadicThunk(u32),
}

impl std::fmt::Display for Reference {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Symbol(name) => out.write_str(name),
            Self::Bytes(bytes) => write!(out, "\"{}\"", bytes.escape_ascii()),
            Self::VariadicThunk(offset) => write!(out, "tahr.variadic.{offset}"),
        }
    }
}

/// What one function refers to, and where it first does. The function's external names are positions in this list.
#[derive(Default)]
pub(crate) struct References {
    pub list: Vec<(Reference, Location)>,
    pub origins: crate::origins::Origins,
    positions: FxHashMap<Reference, u32>,
}

/// What a call goes to.
pub(crate) enum Callee<'e> {
    /// Code that is sure to lie near the caller.
    Near(Reference),
    Far(Reference),
    Address(Val<'e>),
}

impl Emitter {
    fn name(&self, reference: Reference) -> ExternalName {
        let References { list, positions, .. } = &mut *self.references.borrow_mut();
        let position = *positions.entry(reference).or_insert_with_key(|reference| {
            list.push((reference.clone(), self.location.get()));
            list.len() as u32 - 1
        });
        ExternalName::User(self.function().declare_imported_user_function(UserExternalName::new(0, position)))
    }

    fn global_value(&self, reference: Reference, tls: bool) -> clif::GlobalValue {
        let symbol = GlobalValueData::Symbol { name: self.name(reference), offset: 0.into(), colocated: false, tls };
        self.function().create_global_value(symbol)
    }

    pub fn address(&self, reference: Reference) -> Val<'_> {
        self.value(Shape::WORD, [ins!(self, symbol_value(types::I64, self.global_value(reference, false)))])
    }

    pub fn thread_local_address(&self, reference: Reference) -> Val<'_> {
        self.value(Shape::WORD, [ins!(self, tls_value(types::I64, self.global_value(reference, true)))])
    }

    pub fn call(&self, callee: Callee, signature: Signature, arguments: &[clif::Value]) -> Parts {
        let signature = self.function().import_signature(signature);
        let colocated = matches!(callee, Callee::Near(_));
        let call = match callee {
            Callee::Address(address) => ins!(self, call_indirect(signature, address.register(), arguments)),
            Callee::Near(reference) | Callee::Far(reference) => {
                let function = ExtFuncData { name: self.name(reference), signature, colocated, patchable: false };
                let function = self.function().import_function(function);
                ins!(self, call(function, arguments))
            }
        };
        Parts::from_slice(self.function().dfg.inst_results(call))
    }

    /// Calls a C function whose arguments and results each fill one register.
    pub fn call_c<'e>(&'e self, name: &'static str, arguments: &[Val<'e>], results: &[Shape]) -> Vec<Val<'e>> {
        let mut signature = Signature::new(CallConv::SystemV);
        signature.params.extend(arguments.iter().map(|argument| AbiParam::new(argument.shape.register())));
        signature.returns.extend(results.iter().map(|result| AbiParam::new(result.register())));
        let arguments: Parts = arguments.iter().map(|argument| argument.register()).collect();
        let registers = self.call(Callee::Far(Reference::Symbol(name)), signature, &arguments);
        results.iter().zip(registers).map(|(&shape, register)| self.value(shape, [register])).collect()
    }

    /// Calls a variadic function. On x86 it expects in `al` a bound on the float registers in use, which Cranelift
    /// cannot set. So the call goes through a thunk, with the real address as one more argument on the stack.
    pub fn call_variadic(&self, callee: Callee, mut signature: Signature, arguments: &[clif::Value]) -> Parts {
        if !self.machine.x86 {
            return self.call(callee, signature, arguments);
        }
        let address = match callee {
            Callee::Address(address) => address,
            Callee::Near(reference) | Callee::Far(reference) => self.address(reference),
        };
        let used = ArgumentSpace::of(self.machine, &signature);
        let mut arguments = arguments.to_vec();
        for _ in 0..=used.free_integers {
            signature.params.push(AbiParam::new(types::I64));
            arguments.push(address.register());
        }
        self.call(Callee::Near(Reference::VariadicThunk(used.stack)), signature, &arguments)
    }
}

/// How many registers of each kind some arguments leave free, and how many bytes of the stack they take.
#[derive(Clone, Copy)]
pub(crate) struct ArgumentSpace {
    pub free_integers: u32,
    pub free_floats: u32,
    pub stack: u32,
}

impl ArgumentSpace {
    pub fn of(machine: Machine, signature: &Signature) -> Self {
        let mut space = Self { free_integers: if machine.x86 { 6 } else { 8 }, free_floats: 8, stack: 0 };
        for parameter in &signature.params {
            let size = parameter.value_type.bytes().max(8);
            let (free, needed) = match parameter.purpose {
                ArgumentPurpose::StructArgument(size) => {
                    space.stack += size;
                    continue;
                }
                // AArch64 has a register for this alone, and starts a pair at an even one.
                ArgumentPurpose::StructReturn if !machine.x86 => continue,
                _ if parameter.value_type == types::I128 && !machine.x86 => {
                    space.free_integers &= !1;
                    (&mut space.free_integers, 2)
                }
                _ if parameter.value_type.is_int() => (&mut space.free_integers, size / 8),
                _ => (&mut space.free_floats, 1),
            };
            if needed > *free {
                space.stack = space.stack.next_multiple_of(size) + size;
            }
            *free = free.saturating_sub(needed);
        }
        space
    }
}
