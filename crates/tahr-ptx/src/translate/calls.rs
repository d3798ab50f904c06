//! Arguments, results and calls.

use tahr_dialects::llvm;
use tahr_ir::{Op, Value};

use super::{Outcome, Translator, nothing, one};
use crate::emit::{I32, Kind, Place, Space, Val};
use crate::module::is_of_driver;
use crate::signature::{is_kernel, parameters, symbol};

/// A call of a function of the C library, or of libdevice, which has `__nv_` before the same names.
fn library_call<'w>(name: &str, arguments: &[Val<'w>]) -> Option<Val<'w>> {
    let (&first, name) = (arguments.first()?, name.strip_prefix("__nv_").unwrap_or(name));
    let name = name.strip_prefix("fast_").unwrap_or(name);
    let name = match first.kind {
        Kind::F32 => name.strip_suffix('f')?,
        Kind::F64 => name,
        _ => return matches!(name, "abs" | "llabs").then(|| Val::apply("abs", arguments)).flatten(),
    };
    let rest = if matches!(name, "powi" | "ldexp") { I32 } else { first.kind };
    if arguments[1..].iter().any(|argument| argument.kind != rest) {
        return None;
    }
    match name {
        "isnan" | "isnand" => Some(first.is_nan().resize(32, false)),
        "isinf" | "isinfd" => Some(first.abs().test("eq", f64::INFINITY).resize(32, false)),
        "finite" | "isfinited" => Some(first.is_finite().resize(32, false)),
        "fdivide" => Val::apply("fdiv", arguments),
        // These are names of the llvm dialect alone.
        "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fneg" | "minimum" | "maximum" | "minnum" | "maxnum" => None,
        _ => Val::apply(name, arguments),
    }
}

impl<'w> Translator<'w> {
    pub(super) fn receive_arguments(&mut self) -> Result<(), String> {
        let (ir, function) = (self.ir, self.function);
        for (parameter, &argument) in parameters(function, "$param", ir).0.iter().zip(function.body(ir).arguments(ir)) {
            let mut row = parameter.read(self.writer, Place::Parameter(&parameter.name), self.types)?;
            for (value, leaf) in row.iter_mut().zip(self.leaves(argument)?.iter()) {
                // The host can name no other memory.
                if parameter.is_of_kernel && leaf.pointer == Some(Space::Generic) {
                    *value = value.in_space(Space::Global);
                }
            }
            self.values.insert(argument, row);
        }
        Ok(())
    }

    pub(super) fn return_to_caller(&mut self, value: Option<Value>) -> Result<(), String> {
        if let (Some(value), Some(result)) = (value, parameters(self.function, "$param", self.ir).1) {
            let row = self.row(value)?;
            result.write(self.writer, &row, self.types)?;
        }
        self.writer.effect("ret");
        Ok(())
    }

    pub(super) fn call(&mut self, op: Op, _: &str) -> Outcome<'w> {
        let (ir, writer) = (self.ir, self.writer);
        let Some(call) = op.cast::<llvm::Call>(ir) else { return Ok(None) };
        let name = call.callee(ir).ok_or("calls through a pointer, which the PTX back end does not support")?.0;
        let callee = self.unit.symbols.get(name).and_then(|symbol| symbol.cast::<llvm::Func>(ir));
        let (callee, rows) = (callee.ok_or_else(|| format!("needs '{name}' to be an 'llvm.func'"))?, self.rows(op)?);
        if is_kernel(callee, ir) {
            return Err(format!("calls the kernel '{name}', which only the host can launch"));
        }
        if callee.body(ir).is_empty(ir) && !is_of_driver(callee, ir) {
            let hint = if name.starts_with("print") { "; kernels print with 'gpu.printf'" } else { "" };
            return match name {
                "abort" => Ok(Some(Vec::new())).inspect(|_| writer.effect("trap")),
                _ => library_call(name, &rows.concat())
                    .map_or_else(|| Err(format!("calls '{name}', which is not defined on the device{hint}")), one),
            };
        }

        let (inputs, result) = parameters(callee, "$passed", ir);
        // What is computed between the braces stays inside them.
        let moment = writer.moment();
        writer.raw("{");
        for parameter in inputs.iter().chain(&result) {
            writer.effect(parameter.declaration(self.types)?);
        }
        inputs.iter().zip(&rows).try_for_each(|(input, row)| input.write(writer, row, self.types))?;
        let names = inputs.iter().map(|input| input.name.as_str()).collect::<Vec<_>>().join(", ");
        let returned = result.as_ref().map(|result| format!("({}), ", result.name)).unwrap_or_default();
        writer.effect(format!("call {returned}{}, ({names})", symbol(name)));
        let row = result.map(|result| result.read(writer, Place::Passed(&result.name), self.types)).transpose()?;
        writer.raw("}");
        writer.forget_since(moment);
        row.map_or_else(nothing, |row| Ok(Some(row)))
    }
}
