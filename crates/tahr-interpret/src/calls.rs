//! Calls, from the host and within the program.

use tahr_dialects::llvm;
use tahr_ir::{Attr, Ir, Op, Traits, Type, TypeKind};

use crate::memory::Owner;
use crate::representation::{check_size, members};
use crate::scalar::bits;
use crate::{Datum, Eval, Fault, FaultKind, Machine, library};

/// The types of the arguments and of the results.
pub(crate) fn signature(function: Op, ir: &Ir) -> Option<(Vec<Type>, Vec<Type>)> {
    let ty = function.attr(ir, "function_type")?.as_type()?;
    match ty.downcast::<llvm::FuncType>() {
        Some(lowered) => Some((lowered.params.clone(), lowered.result.into_iter().collect())),
        None => ty.as_function().map(|ty| (ty.inputs.clone(), ty.results.clone())),
    }
}

pub(crate) fn has_body(function: Op, ir: &Ir) -> bool {
    function.has(ir, Traits::FunctionLike) && !function.regions(ir)[0].is_empty(ir)
}

/// Whether `value` is one of the type `ty`.
fn fits(value: &Datum, ty: Type) -> bool {
    let has_shape = |sizes: &[i64]| ty.has_compatible_shape(Type::tensor(sizes, ty.scalar()));
    match value {
        Datum::Int(number) => !ty.is_float() && bits::width(ty) == Some(number.width()),
        Datum::Float(number) => ty.as_float() == Some(number.kind()),
        Datum::Poison(_) => members(ty).is_err(),
        Datum::MemRef(view) => ty.is_memref() && ty.element() == Some(view.element) && has_shape(&view.sizes),
        Datum::Tensor(tensor) => {
            ty.is_tensor() && has_shape(&tensor.shape) && tensor.elements.iter().all(|item| fits(item, ty.scalar()))
        }
        Datum::List(items) => members(ty).is_ok_and(|members| {
            members.len() == items.len() && items.iter().zip(members).all(|(item, member)| fits(item, member))
        }),
    }
}

impl Machine<'_> {
    /// The function at the top of the module that has this name.
    pub(crate) fn function(&mut self, name: &str) -> Eval<Op> {
        let (ir, root) = (self.ir, self.module.root);
        let table = self.symbols.table(ir, root);
        table.get(name).filter(|&function| signature(function, ir).is_some()).ok_or_else(|| {
            // A module that the file leaves implicit is at line 0.
            let start = root.location(ir);
            let start = if start.position().is_some_and(|place| place.line == 0) { start.at(1, 1) } else { start };
            let message = format!("there is no entry function '{name}'{}", table.suggestion(name));
            Fault::new(FaultKind::Unsupported, message).at(start)
        })
    }

    /// Calls a function of the module. A result may be poison, or hold some.
    pub fn call(&mut self, name: &str, arguments: Vec<Datum>) -> Eval<Vec<Datum>> {
        let function = self.function(name)?;
        let (location, (inputs, _)) = (function.location(self.ir), signature(function, self.ir).unwrap_or_default());
        inputs.iter().try_for_each(|&ty| check_size(ty)).map_err(|fault| fault.at(location))?;
        if arguments.len() != inputs.len() || !arguments.iter().zip(&inputs).all(|(value, &ty)| fits(value, ty)) {
            let message = format_args!("'{name}' takes {inputs:?}, which the arguments do not fit");
            return Err(Fault::new(FaultKind::Unsupported, message).at(location));
        }
        self.invoke(function, arguments).map_err(|fault| fault.at(location))
    }

    /// Runs the module as a program that starts at `name`, between its global constructors and destructors. The entry
    /// takes nothing, and gives nothing or a scalar.
    pub fn run_entry(&mut self, name: &str) -> Eval<Option<Datum>> {
        let function = self.function(name)?;
        let (location, (inputs, results)) =
            (function.location(self.ir), signature(function, self.ir).unwrap_or_default());
        let refuse = |why| {
            Err(Fault::new(FaultKind::Unsupported, format_args!("the entry function '{name}' {why}")).at(location))
        };
        match results[..] {
            _ if !has_body(function, self.ir) => return refuse("has no body"),
            _ if !inputs.is_empty() => return refuse("must take no arguments"),
            [] => {}
            [ty] if ty.width().is_some_and(|width| width <= 64) => {}
            _ => return refuse("must return nothing, one float, or one integer of up to 64 bits"),
        }
        self.run_constructors()?;
        let result = self.call(name, Vec::new())?.pop();
        if let Some(Datum::Poison(poison)) = result {
            return Err(poison.used().at(location));
        }
        self.listed("llvm.mlir.global_dtors", "dtors").into_iter().rev().try_for_each(|name| self.call_listed(name))?;
        Ok(result)
    }

    pub(crate) fn run_constructors(&mut self) -> Eval {
        self.listed("llvm.mlir.global_ctors", "ctors").into_iter().try_for_each(|name| self.call_listed(name))
    }

    fn call_listed(&mut self, name: &str) -> Eval {
        self.call(name, Vec::new()).map(drop)
    }

    /// The functions in the lists of constructors or of destructors, by rising priority.
    fn listed(&self, list: &str, property: &str) -> Vec<&'static str> {
        let (ir, mut found) = (self.ir, Vec::new());
        for op in self.module.body().ops(ir).filter(|op| op.name(ir) == list) {
            let items = |name| op.attr(ir, name).and_then(Attr::as_array).unwrap_or_default();
            let entry = |(name, priority): (&Attr, &Attr)| Some((priority.as_i64()?, name.as_symbol()?[0]));
            found.extend(items(property).iter().zip(items("priorities")).filter_map(entry));
        }
        found.sort_by_key(|entry| entry.0);
        found.into_iter().map(|entry| entry.1).collect()
    }

    /// The symbol that a property of `user` names.
    pub(crate) fn symbol(&mut self, user: Op, property: &str) -> Eval<Op> {
        let name = self.property(user, property, Some)?;
        self.symbols.resolve(self.ir, user, name).ok_or_else(|| Fault::unsupported(format_args!("find {name}")))
    }

    pub(crate) fn function_at(&self, address: &Datum) -> Eval<Op> {
        let found = self.functions.get(&address.as_u64()?).copied();
        found.ok_or_else(|| Fault::undefined("call through a pointer that is no function"))
    }

    /// Calls through a pointer, which says nothing of the function's own types.
    pub(crate) fn invoke_indirect(
        &mut self,
        address: &Datum,
        arguments: &[Datum],
        from: &[Type],
        to: &[Type],
    ) -> Eval<Vec<Datum>> {
        let function = self.function_at(address)?;
        let (inputs, results) = signature(function, self.ir).unwrap_or_default();
        let is_variadic = function.cast::<llvm::Func>(self.ir).is_some_and(|own| own.function_type(self.ir).variadic);
        let fixed = if is_variadic { inputs.len().min(from.len()) } else { from.len() };
        let mut passed = self.convert(&arguments[..fixed], &from[..fixed], &inputs)?;
        passed.extend_from_slice(&arguments[fixed..]);
        let returned = self.invoke(function, passed)?;
        if to.is_empty() { Ok(Vec::new()) } else { self.convert(&returned, &results, to) }
    }

    /// Calls a function of the module, or the runtime's function that it declares.
    pub(crate) fn invoke(&mut self, function: Op, mut arguments: Vec<Datum>) -> Eval<Vec<Datum>> {
        let (ir, height) = (self.ir, self.memory.stack_height());
        let results = if has_body(function, ir) {
            arguments.truncate(function.regions(ir)[0].arguments(ir).len());
            self.copy_by_value(function, &mut arguments).and_then(|()| self.run_body(function, arguments))
        } else {
            self.call_library(function, &arguments)
        };
        self.memory.unwind(height, self.location);
        results
    }

    fn copy_by_value(&mut self, function: Op, arguments: &mut [Datum]) -> Eval {
        let lists = function.attr(self.ir, "arg_attrs").and_then(Attr::as_array).unwrap_or_default();
        for (argument, attributes) in arguments.iter_mut().zip(lists) {
            if let Some(ty) = attributes.get("llvm.byval").and_then(Attr::as_type) {
                let size = crate::access::size_of(ty)?;
                let copy = self.memory.allocate(size, Owner::Stack, self.location)?;
                self.memory.copy(copy, argument.as_u64()?, size)?;
                *argument = Datum::index(copy);
            }
        }
        Ok(())
    }

    /// The library has C's calling convention, whatever the level of the caller.
    fn call_library(&mut self, function: Op, arguments: &[Datum]) -> Eval<Vec<Datum>> {
        let (ir, name) = (self.ir, function.symbol_name(self.ir).unwrap_or_default());
        let is_wrapped = function.name(ir) == "func.func" && function.attr(ir, "llvm.emit_c_interface").is_some();
        let ((inputs, results), mut passed) = (signature(function, ir).unwrap_or_default(), Vec::new());
        for (position, argument) in arguments.iter().enumerate() {
            match inputs.get(position) {
                Some(&ty) if ty.is_memref() && is_wrapped => passed.push(self.spill(argument, ty, Owner::Stack)?),
                Some(&ty) if ty.is_memref() => self.take_apart(argument, ty, &mut passed)?,
                _ => passed.push(argument.clone()),
            }
        }
        let name = if is_wrapped { &format!("_mlir_ciface_{name}") } else { name };
        let defined = self.symbols.lookup(ir, function, name).filter(|&own| is_wrapped && has_body(own, ir));
        let returned = match defined {
            Some(own) => self.invoke(own, passed)?.pop(),
            None => library::call(self, name, &passed)?,
        };
        match (returned, &results[..]) {
            (_, []) => Ok(Vec::new()),
            (Some(Datum::Int(number)), [ty]) if matches!(ty.kind(), TypeKind::Integer(..)) => {
                Ok(vec![Datum::int(ty.width().unwrap_or(64), number.signed().clone())])
            }
            (Some(value), &[ty]) if fits(&value, ty) => Ok(vec![value]),
            _ => Err(Fault::undefined(format_args!("'{name}' is declared with results that it does not have"))),
        }
    }
}
