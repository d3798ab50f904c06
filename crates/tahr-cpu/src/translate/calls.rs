//! Both sides of a call.

use cranelift_codegen::ir as clif;
use tahr_dialects::llvm;
use tahr_ir::{Op, Result, Value};

use super::{Outcome, Row, Translator, nothing};
use crate::abi::{Convention, by_value, receive, send};
use crate::emit::{Callee, Reference, Shape, Val, ins};
use crate::program::is_final_definition;
use crate::types::layout;

/// The most bytes that a call copies for one argument.
const MAX_BY_VALUE: u64 = 1 << 20;

impl<'e> Translator<'e> {
    fn receive(&mut self, value: Value, registers: &mut impl Iterator<Item = clif::Value>) -> Result<Row<'e>, String> {
        Ok(self.leaves(value)?.iter().map(|leaf| receive(self.emitter, leaf.shape, registers)).collect())
    }

    pub(super) fn receive_arguments(
        &mut self,
        function: llvm::Func,
        returns_in_memory: bool,
        parameters: Vec<clif::Value>,
    ) -> Result {
        let mut registers = parameters.into_iter();
        self.result_address = returns_in_memory.then(|| receive(self.emitter, Shape::WORD, &mut registers));
        for &argument in function.body(self.ir).arguments(self.ir) {
            let row = self.receive(argument, &mut registers).map_err(|message| function.error(self.ir, message))?;
            self.values.insert(argument, row);
        }
        Ok(())
    }

    pub(super) fn return_to_caller(&mut self, result: Option<Value>) -> Result<(), String> {
        self.frame.release(None);
        let mut registers = Vec::new();
        match (result, self.result_address) {
            (Some(result), Some(address)) => self.store(address, result)?,
            (Some(result), None) => registers.extend(self.row(result).iter().flat_map(|&value| send(value))),
            (None, _) => {}
        }
        ins!(self.emitter, return_(&registers));
        Ok(())
    }

    pub(super) fn call(&mut self, op: Op, name: &str) -> Outcome<'e> {
        match name {
            "call" => self.call_function(op.cast(self.ir).ok_or("is unknown")?).map(Some),
            "intr.trap" | "intr.debugtrap" | "intr.ubsantrap" => {
                self.fail_here("the program trapped");
                nothing()
            }
            _ => Ok(None),
        }
    }

    /// A failed check in the middle of a block.
    fn fail_here(&self, message: &str) {
        self.emitter.fail(message);
        self.emitter.enter(self.emitter.new_block());
    }

    fn call_function(&mut self, call: llvm::Call) -> Result<Row<'e>, String> {
        let (ir, emitter) = (self.ir, self.emitter);
        let (arguments, result) = (call.arguments(ir), call.results(ir).first().copied());
        let name = call.callee(ir).map(|name| name.0);
        let function = name.and_then(|name| self.unit.symbols.get(name)?.cast::<llvm::Func>(ir));
        let callee = match (name, call.target(ir)) {
            // MLIR lowers a failed assertion to this, which would end the host and lose buffered output.
            (Some("abort"), _) if result.is_none() && function.is_some_and(|abort| abort.body(ir).is_empty(ir)) => {
                self.fail_here("the program called abort");
                return Ok(Row::new());
            }
            (Some(name), _) if function.is_some_and(|function| is_final_definition(function, ir)) => {
                Callee::Near(Reference::Symbol(name))
            }
            (Some(name), _) => Callee::Far(Reference::Symbol(name)),
            (None, target) => Callee::Address(self.row(target.ok_or("calls nothing")?)[0]),
        };
        let attributes =
            function.and_then(|function| function.arg_attrs(ir)).or(call.arg_attrs(ir)).unwrap_or_default();
        let result_type = result.map(|result| result.ty(ir));
        let Convention { signature, returns_in_memory } =
            Convention::new(emitter.machine, &mut self.types, &ir.types(arguments), attributes, result_type)?;

        let result_layout = result_type.filter(|_| returns_in_memory).map(layout).transpose()?;
        let result_address =
            result_layout.map(|layout| emitter.stack_space(layout.size as u32, layout.align.min(64) as u32));
        let mut registers: Vec<_> = result_address.map(Val::register).into_iter().collect();
        for (position, &argument) in arguments.iter().enumerate() {
            match by_value(attributes.get(position)).filter(|_| !emitter.machine.x86 && llvm::is_ptr(argument.ty(ir))) {
                Some(ty) => registers.push(self.copy_of(self.row(argument)[0], layout(ty)?.size)?.register()),
                None => registers.extend(self.row(argument).iter().flat_map(|&value| send(value))),
            }
        }
        let ty = function.map(|function| function.function_type(ir)).or(call.var_callee_type(ir));
        let returned = match ty.is_some_and(|ty| ty.variadic) {
            true => emitter.call_variadic(callee, signature, &registers),
            false => emitter.call(callee, signature, &registers),
        };
        match (result, result_address) {
            (Some(result), Some(address)) => self.load(address, result),
            (Some(result), None) => self.receive(result, &mut returned.into_iter()),
            (None, _) => Ok(Row::new()),
        }
    }

    /// AArch64 passes a large struct as the address of a copy.
    fn copy_of(&self, address: Val<'e>, size: u64) -> Result<Val<'e>, String> {
        if size > MAX_BY_VALUE {
            return Err("passes too much by value".into());
        }
        let copy = self.emitter.stack_space(size as u32, 16);
        self.emitter.call_c("memcpy", &[copy, address, self.emitter.word(size as i64)], &[]);
        Ok(copy)
    }
}
