//! A small binding to isl, which is loaded at run time. It needs only `libloading`, so benchmarks can include it too.
#![allow(dead_code, reason = "each includer uses a part")]

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_ulong, c_void};

type Pointer = *mut c_void;

unsafe extern "C" {
    fn free(memory: Pointer);
}

/// The library and one context. Every operation gives `None` if isl reports an error or reaches its limit.
pub struct Isl {
    library: libloading::Library,
    context: Pointer,
    /// So that a benchmark does not time the dynamic linker.
    functions: RefCell<HashMap<&'static str, Pointer>>,
}

/// An `isl_map` or an `isl_set`. isl gives both one representation, and its `isl_map` functions copy and free either.
pub struct Object<'a> {
    isl: &'a Isl,
    pointer: Pointer,
}

/// Calls a function of isl.
macro_rules! call {
    ($isl:expr, $name:expr, ($($argument:expr => $Type:ty),*) -> $Result:ty) => {{
        let address = $isl.function($name);
        // SAFETY: each use spells out the signature from isl's headers, and passes live objects of this context. Those
        // that isl takes are fresh copies.
        unsafe { std::mem::transmute::<Pointer, unsafe extern "C" fn($($Type),*) -> $Result>(address)($($argument),*) }
    }};
}

impl Isl {
    /// Panics if isl is not installed.
    pub fn load() -> Self {
        // SAFETY: the initialisers of isl and GMP have no preconditions.
        let library = unsafe { libloading::Library::new("libisl.so.23") }.expect("isl is missing: install libisl23");
        let mut isl = Self { library, context: std::ptr::null_mut(), functions: RefCell::default() };
        isl.context = call!(isl, "isl_ctx_alloc", () -> Pointer);
        const CONTINUE: c_int = 1;
        call!(isl, "isl_options_set_on_error", (isl.context => Pointer, CONTINUE => c_int) -> c_int);
        isl
    }

    /// Lets isl do `operations` more pivots and allocations. 0 is no limit.
    pub fn allow(&self, operations: c_ulong) {
        call!(self, "isl_ctx_reset_error", (self.context => Pointer) -> ());
        call!(self, "isl_ctx_reset_operations", (self.context => Pointer) -> ());
        call!(self, "isl_ctx_set_max_operations", (self.context => Pointer, operations => c_ulong) -> ());
    }

    /// Whether any call failed since [`allow`](Self::allow).
    pub fn has_failed(&self) -> bool {
        call!(self, "isl_ctx_last_error", (self.context => Pointer) -> c_int) != 0
    }

    pub fn map(&self, text: &str) -> Option<Object<'_>> {
        self.wrap(self.read("isl_map_read_from_str", text))
    }

    pub fn set(&self, text: &str) -> Option<Object<'_>> {
        self.wrap(self.read("isl_set_read_from_str", text))
    }

    pub fn objective(&self, text: &str) -> Term<'_> {
        let pointer = self.read("isl_aff_read_from_str", text);
        Term { isl: self, pointer, functions: ["isl_aff_to_str", "isl_aff_free"] }
    }

    fn read(&self, function: &'static str, text: &str) -> Pointer {
        let text = CString::new(text).expect("the text has no NUL");
        call!(self, function, (self.context => Pointer, text.as_ptr() => *const c_char) -> Pointer)
    }

    fn function(&self, name: &'static str) -> Pointer {
        // SAFETY: only the address is read, and the library outlives its uses.
        let find = || *unsafe { self.library.get::<Pointer>(name.as_bytes()) }.expect(name);
        *self.functions.borrow_mut().entry(name).or_insert_with(find)
    }

    fn wrap(&self, pointer: Pointer) -> Option<Object<'_>> {
        (!pointer.is_null()).then(|| Object { isl: self, pointer })
    }

    fn text(&self, function: &'static str, object: Pointer) -> Option<String> {
        let text = call!(self, function, (object => Pointer) -> *mut c_char);
        // SAFETY: isl gives a string from `malloc` that the caller owns.
        (!text.is_null()).then(|| unsafe {
            let copy = CStr::from_ptr(text).to_string_lossy().into_owned();
            free(text.cast());
            copy
        })
    }
}

impl Drop for Isl {
    fn drop(&mut self) {
        call!(self, "isl_ctx_free", (self.context => Pointer) -> ());
    }
}

/// Each `function` must name a function of isl with the shape that the method describes.
impl Object<'_> {
    /// Like `isl_map_reverse`: takes one and gives one.
    pub fn unary(&self, function: &'static str) -> Option<Self> {
        self.isl.wrap(call!(self.isl, function, (self.copy() => Pointer) -> Pointer))
    }

    /// Like `isl_map_subtract`: takes two and gives one.
    pub fn binary(&self, function: &'static str, other: &Self) -> Option<Self> {
        self.isl.wrap(call!(self.isl, function, (self.copy() => Pointer, other.copy() => Pointer) -> Pointer))
    }

    /// Like `isl_map_is_subset`: keeps two and gives a truth value.
    pub fn compare(&self, function: &'static str, other: &Self) -> Option<bool> {
        truth(call!(self.isl, function, (self.pointer => Pointer, other.pointer => Pointer) -> c_int))
    }

    pub fn is_empty(&self) -> Option<bool> {
        truth(call!(self.isl, "isl_map_is_empty", (self.pointer => Pointer) -> c_int))
    }

    /// Removes one dimension of the range.
    pub fn project_out(&self, position: c_uint) -> Option<Self> {
        const RANGE: c_int = 3;
        let result = call!(self.isl, "isl_map_project_out",
            (self.copy() => Pointer, RANGE => c_int, position => c_uint, 1 => c_uint) -> Pointer);
        self.isl.wrap(result)
    }

    /// `isl_set_min_val` or `isl_set_max_val` of an expression like `{ [i] -> [(2i)] }`: a number, `infty`, `-infty`,
    /// or `NaN` for an empty set.
    pub fn optimum(&self, function: &'static str, expression: &str) -> Option<String> {
        self.optimise(function, &self.isl.objective(expression)).text()
    }

    /// The same, with no text to read or write.
    pub fn optimise(&self, function: &'static str, objective: &Term) -> Term<'_> {
        let pointer = call!(self.isl, function, (self.pointer => Pointer, objective.pointer => Pointer) -> Pointer);
        Term { isl: self.isl, pointer, functions: ["isl_val_to_str", "isl_val_free"] }
    }

    pub fn text(&self) -> Option<String> {
        self.isl.text("isl_map_to_str", self.pointer)
    }

    fn copy(&self) -> Pointer {
        call!(self.isl, "isl_map_copy", (self.pointer => Pointer) -> Pointer)
    }
}

impl Drop for Object<'_> {
    fn drop(&mut self) {
        call!(self.isl, "isl_map_free", (self.pointer => Pointer) -> Pointer);
    }
}

/// An `isl_aff` or an `isl_val`.
pub struct Term<'a> {
    isl: &'a Isl,
    pointer: Pointer,
    /// Those that print and free it.
    functions: [&'static str; 2],
}

impl Term<'_> {
    pub fn text(&self) -> Option<String> {
        self.isl.text(self.functions[0], self.pointer)
    }
}

impl Drop for Term<'_> {
    fn drop(&mut self) {
        call!(self.isl, self.functions[1], (self.pointer => Pointer) -> Pointer);
    }
}

fn truth(value: c_int) -> Option<bool> {
    (value >= 0).then_some(value > 0)
}
