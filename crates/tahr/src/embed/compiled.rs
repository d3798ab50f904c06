//! A module in this process, and calling its functions.

use std::any::type_name;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::{Arc, OnceLock};

use tahr_cpu::{CheckFailure, Jit};
use tahr_ir::{Diagnostic, FunctionType, Location, Type, suggestion};

use super::arguments::{Arguments, Frame, Parameter};
use super::host::Binding;
use super::results::{self, Results};
use super::{Error, words};

/// A function as it was before it was lowered.
pub(super) struct Signature {
    pub name: &'static str,
    pub location: Location,
    pub ty: &'static FunctionType,
    pub parameters: Vec<Parameter>,
}

impl Signature {
    pub fn error(&self, predicate: impl Display) -> Diagnostic {
        Diagnostic::error(self.location, format_args!("'{}' {predicate}", self.name))
    }
}

/// The name of the stub through which Rust calls `function`.
pub(super) fn entry_name(function: &str) -> String {
    format!("tahr.entry.{function}")
}

/// A module's machine code and globals, which are freed on drop. Threads may share it.
///
/// Its global constructors run before the first call, and if they did, its destructors run on drop.
pub struct Compiled {
    jit: Jit,
    location: Location,
    signatures: BTreeMap<&'static str, Result<Signature, Diagnostic>>,
    /// The code holds their addresses.
    _bindings: Vec<Arc<Binding>>,
    remarks: Vec<Diagnostic>,
    constructed: OnceLock<Result<(), CheckFailure>>,
}

impl Compiled {
    pub(super) fn new(
        jit: Jit,
        location: Location,
        signatures: BTreeMap<&'static str, Result<Signature, Diagnostic>>,
        bindings: Vec<Arc<Binding>>,
        remarks: Vec<Diagnostic>,
    ) -> Self {
        Self { jit, location, signatures, _bindings: bindings, remarks, constructed: OnceLock::new() }
    }

    /// The public function `name`.
    pub fn function(&self, name: &str) -> Result<Function<'_>, Error> {
        let missing = || {
            let hint = suggestion(name, self.function_names());
            Error::Signature(Diagnostic::error(self.location, format_args!("there is no function '{name}'{hint}")))
        };
        let signature = self.signatures.get(name).ok_or_else(missing)?;
        let signature = signature.as_ref().map_err(|why| Error::Signature(why.clone()))?;
        let address = self.jit.address(&entry_name(name)).ok_or_else(missing)?;
        // SAFETY: the stub takes one pointer.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(address) };
        Ok(Function { module: self, signature, entry })
    }

    /// The functions that can be called, in order of name.
    pub fn function_names(&self) -> impl Iterator<Item = &'static str> {
        self.signatures.values().flatten().map(|signature| signature.name)
    }

    /// What the optimiser did, or why it did not.
    pub fn remarks(&self) -> &[Diagnostic] {
        &self.remarks
    }
}

impl Drop for Compiled {
    fn drop(&mut self) {
        if let Some(Ok(())) = self.constructed.get() {
            // SAFETY: whoever made the first call vouched for them. There is nobody to tell of a failure.
            _ = unsafe { self.jit.run_destructors() };
        }
    }
}

impl fmt::Debug for Compiled {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Compiled").field(&Vec::from_iter(self.function_names())).finish()
    }
}

type Entry = unsafe extern "C" fn(*mut u8);

/// A function of a [`Compiled`] module, which it borrows.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    module: &'a Compiled,
    signature: &'a Signature,
    entry: Entry,
}

impl Function<'_> {
    /// The types that it takes and gives, as the module had them before it was lowered.
    pub fn ty(&self) -> &'static FunctionType {
        self.signature.ty
    }

    /// Runs the function on this thread's stack, and flushes what it has printed.
    ///
    /// # Errors
    /// [`Error::Signature`] if the number, types, shapes or strides of the [`Arguments`] are wrong, if one that may be
    /// written is not mutable, or if `R` is not what it gives. [`Error::Check`] if a run-time check or a host function
    /// fails on any thread: mutable arguments are then partly written, and what the call had allocated is leaked.
    ///
    /// # Safety
    /// MLIR is no safer than C. With these arguments the function, and the module's constructors and destructors, must:
    ///
    /// - stay inside their memrefs, read only what is initialised, and call outside functions correctly;
    /// - keep no argument's address after the call;
    /// - return only memrefs that lie in an argument, in a global, or in a heap allocation that the module gives up;
    /// - not race with calls on other threads, which share the module's mutable globals.
    ///
    /// A module that was translated from Mountain Goat always does.
    pub unsafe fn call<R: Results>(&self, arguments: impl Arguments) -> Result<R, Error> {
        let types = &self.signature.ty.results;
        let mut row = Frame::fill(self.signature, arguments).map_err(Error::Signature)?;
        let unread = &mut types.iter();
        if !R::accept(unread) || unread.next().is_some() {
            let given = Vec::from_iter(types.iter().map(Type::to_string)).join(", ");
            let error = self.signature.error(format_args!("gives ({given}), but was asked for {}", type_name::<R>()));
            return Err(Error::Signature(error));
        }
        row.resize(row.len().max(words::count(types)), 0);
        // SAFETY: the caller vouches for the code, and the row fits the stub, which has no Rust frame to skip.
        unsafe {
            self.module.constructed.get_or_init(|| self.module.jit.run_constructors()).clone()?;
            let outcome = tahr_runtime::guard(self.entry, row.as_mut_ptr().cast());
            // A closed output is no failure of the call.
            _ = tahr_runtime::flush_stdout();
            outcome?;
            Ok(results::take(types, &row))
        }
    }
}

impl fmt::Debug for Function<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Signature { name, ty, .. } = self.signature;
        write!(out, "@{name} : {}", Type::function(&ty.inputs, &ty.results))
    }
}
