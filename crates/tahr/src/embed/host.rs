//! Rust functions that compiled code calls.

use std::any::{Any, type_name};
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice::{self, Iter};
use std::sync::Arc;

use tahr_ir::{Diagnostic, FunctionType, Location, Type};

use super::scalar::Scalar;
use super::words::{self, Reader, Words};

/// A function or closure that takes up to 12 [`HostArgument`]s and gives [`HostResults`].
///
/// It may be called from any thread, and from several at once. `Signature` is inferred.
pub trait HostFunction<Signature>: Send + Sync + 'static {
    #[doc(hidden)]
    fn erase(self) -> Host;
}

/// What a [`HostFunction`] can take: a [`Scalar`], or a memref with no layout as `&[T]` or `&mut [T]` in row-major order.
pub trait HostArgument {
    /// The same type, borrowing for one call.
    #[doc(hidden)]
    type Lent<'call>;

    #[doc(hidden)]
    const MAY_WRITE: bool = false;

    #[doc(hidden)]
    fn fits(ty: Type) -> bool;

    /// # Safety
    /// The reader's next type must fit, and a memref must be alive and not otherwise in use for `'call`.
    #[doc(hidden)]
    unsafe fn read<'call>(reader: &mut Reader<'call>) -> Result<Self::Lent<'call>, String>;
}

/// What a [`HostFunction`] can give: a [`Scalar`], a tuple of them, `()`, or a `Result` of these.
///
/// `Err` and a panic stop the compiled code as a failed check does.
pub trait HostResults {
    /// Takes the types that it stands for, and says whether they fit.
    #[doc(hidden)]
    fn accept(types: &mut Iter<Type>) -> bool;

    #[doc(hidden)]
    fn write(self, out: &mut Writer) -> Result<(), String>;
}

pub struct Writer(Words);

type Body = dyn Fn(&mut Reader, &mut Writer) -> Result<(), String> + Send + Sync;

/// A host function without its type.
pub struct Host {
    rust_type: &'static str,
    fits: fn(&FunctionType) -> bool,
    may_write: Vec<bool>,
    body: Box<Body>,
}

/// A host function behind a declaration that it fits.
pub(super) struct Binding {
    host: Arc<Host>,
    pub name: &'static str,
    pub ty: &'static FunctionType,
    pub location: Location,
}

impl Binding {
    pub fn new(host: Arc<Host>, name: &'static str, ty: Type, location: Location) -> tahr_ir::Result<Self> {
        let can_cross = |ty: &FunctionType| ty.inputs.iter().chain(&ty.results).all(|&ty| words::can_cross(ty));
        let Some(ty) = ty.as_function().filter(|ty| can_cross(ty) && (host.fits)(ty)) else {
            let message = format_args!("'{name}' is declared as {ty}, but the host function is {}", host.rust_type);
            return Err(Diagnostic::error(location, message));
        };
        Ok(Self { host, name, ty, location })
    }

    pub fn only_reads(&self, position: usize) -> bool {
        !self.host.may_write[position]
    }

    /// What compiled code calls, with room for the arguments' words and for the results' in their place.
    ///
    /// # Safety
    /// The caller must be this binding's stub, inside a guard, and the memrefs must be as [`HostArgument::read`] asks.
    pub unsafe extern "C" fn enter(&self, row: *mut u64) {
        unsafe extern "C" {
            fn tahr_check_failed(message: *const c_char) -> !;
        }
        // SAFETY: the caller's promise. All that the call owned has been dropped when the failure jumps past this frame.
        unsafe {
            if let Err(message) = self.call(row).map_err(keep_for_thread) {
                tahr_check_failed(message);
            }
        }
    }

    /// # Safety
    /// As for [`enter`](Self::enter).
    unsafe fn call(&self, row: *mut u64) -> Result<(), Diagnostic> {
        // SAFETY: the stub has written the arguments.
        let arguments = unsafe { slice::from_raw_parts(row, words::count(&self.ty.inputs)) };
        let (mut reader, mut results) = (Reader::new(&self.ty.inputs, arguments), Writer(Words::new()));
        let refuse = |how| Diagnostic::error(self.location, format_args!("the host function '{}' {how}", self.name));
        catch_unwind(AssertUnwindSafe(|| (self.host.body)(&mut reader, &mut results)))
            .map_err(|panic| refuse(format!("panicked: {}", panic_message(&*panic))))?
            .map_err(|message| refuse(format!("failed: {message}")))?;
        // SAFETY: the results fit the declaration, for which the stub has made room.
        unsafe { row.copy_from(results.0.as_ptr(), results.0.len()) };
        Ok(())
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref().copied()).unwrap_or("with no message")
}

/// Gives the text an owner that is not on the stack, until the thread's next failure.
fn keep_for_thread(failure: Diagnostic) -> *const c_char {
    thread_local!(static MESSAGE: RefCell<CString> = RefCell::default());
    let text = CString::new(failure.to_string().replace('\0', "\\0")).unwrap_or_default();
    let keep = |kept: &RefCell<CString>| {
        kept.replace(text);
        kept.borrow().as_ptr()
    };
    MESSAGE.try_with(keep).unwrap_or(c"error: a host function failed while its thread was ending".as_ptr())
}

impl<T: Scalar> HostArgument for T {
    type Lent<'call> = T;

    fn fits(ty: Type) -> bool {
        <T as super::scalar::Word>::fits(ty)
    }

    unsafe fn read<'call>(reader: &mut Reader<'call>) -> Result<T, String> {
        Ok(reader.scalar())
    }
}

impl<T: Scalar> HostArgument for &[T] {
    type Lent<'call> = &'call [T];

    fn fits(ty: Type) -> bool {
        words::holds::<T>(ty) && words::is_row_major(ty)
    }

    unsafe fn read<'call>(reader: &mut Reader<'call>) -> Result<&'call [T], String> {
        // SAFETY: the caller's promise, and the reader has lent none of it mutably.
        reader.slice::<T>(false).map(|slice| unsafe { &*slice })
    }
}

impl<T: Scalar> HostArgument for &mut [T] {
    type Lent<'call> = &'call mut [T];

    const MAY_WRITE: bool = true;

    fn fits(ty: Type) -> bool {
        ty.is_memref() && <&[T]>::fits(ty)
    }

    unsafe fn read<'call>(reader: &mut Reader<'call>) -> Result<&'call mut [T], String> {
        // SAFETY: the caller's promise, and the reader has lent none of it.
        reader.slice::<T>(true).map(|slice| unsafe { &mut *slice })
    }
}

impl<T: Scalar> HostResults for T {
    fn accept(types: &mut Iter<Type>) -> bool {
        <T as super::Results>::accept(types)
    }

    fn write(self, out: &mut Writer) -> Result<(), String> {
        out.0.push(self.to_word());
        Ok(())
    }
}

impl<T: HostResults, E: Display> HostResults for Result<T, E> {
    fn accept(types: &mut Iter<Type>) -> bool {
        T::accept(types)
    }

    fn write(self, out: &mut Writer) -> Result<(), String> {
        self.map_err(|error| error.to_string())?.write(out)
    }
}

macro_rules! tuple {
    ($($Type:ident $value:ident),*) => {
        impl<$($Type: HostResults),*> HostResults for ($($Type,)*) {
            fn accept(_types: &mut Iter<Type>) -> bool {
                true $(&& $Type::accept(_types))*
            }

            fn write(self, _out: &mut Writer) -> Result<(), String> {
                let ($($value,)*) = self;
                $($value.write(_out)?;)*
                Ok(())
            }
        }

        // The first bound lets the argument types be inferred. The second keeps the slices from outliving a call.
        impl<Function, Output: HostResults, $($Type: HostArgument),*> HostFunction<fn($($Type),*) -> Output> for Function
        where
            Function: Fn($($Type),*) -> Output + Send + Sync + 'static,
            Function: for<'call> Fn($($Type::Lent<'call>),*) -> Output,
        {
            fn erase(self) -> Host {
                #[allow(clippy::too_many_arguments, reason = "it has as many as the host function")]
                fn apply<Output, $($Type),*>(function: &impl Fn($($Type),*) -> Output, $($value: $Type),*) -> Output {
                    function($($value),*)
                }
                let fits = |ty: &FunctionType| {
                    let (inputs, results) = (&mut ty.inputs.iter(), &mut ty.results.iter());
                    $(inputs.next().is_some_and(|&ty| $Type::fits(ty)) &&)*
                        inputs.next().is_none() && Output::accept(results) && results.next().is_none()
                };
                let body = move |_reader: &mut Reader, out: &mut Writer| {
                    $(
                        // SAFETY: only a `Binding` calls this. It has checked the types, and its caller the memrefs.
                        let $value = unsafe { $Type::read(_reader) }?;
                    )*
                    apply::<Output, $($Type::Lent<'_>),*>(&self, $($value),*).write(out)
                };
                let rust_type = type_name::<fn($($Type),*) -> Output>();
                Host { rust_type, fits, may_write: vec![$($Type::MAY_WRITE),*], body: Box::new(body) }
            }
        }
    };
}

for_each_tuple!(tuple);
