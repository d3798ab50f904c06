//! How arguments and results cross a call.

use tahr_dialects::llvm::{self, FuncType};
use tahr_ir::{Builder, DYNAMIC, FunctionType, Ir, Op, Type, Value};
use tahr_rewrite::{Types, Values};

use crate::to_llvm::descriptor::{self, Descriptor, Parts};
use crate::to_llvm::types::{convert_type, pointer_type};

/// What a memref is at a call. Either way, several results are packed into one struct.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Convention {
    /// An argument is the fields of its descriptor one by one, and a result is the struct.
    Descriptors,
    /// It is the aligned pointer alone, and its type says the rest.
    BarePointers,
}

impl Convention {
    /// That of one function, which may ask for bare pointers by itself.
    pub fn of(self, ir: &Ir, function: Op) -> Self {
        if function.attr(ir, "llvm.bareptr").is_some() { Self::BarePointers } else { self }
    }

    fn is_bare(self, ty: Type) -> bool {
        self == Self::BarePointers && ty.is_memref()
    }

    /// The one type that a result of the type `ty` has.
    fn result_type(self, ty: Type) -> Option<Type> {
        if !self.is_bare(ty) {
            return convert_type(ty);
        }
        let memref = convert_type(ty).and(ty.as_memref())?;
        let layout = memref.strided_layout()?;
        let is_static = !memref.shape.iter().chain(&layout.strides).chain([&layout.offset]).any(|&n| n == DYNAMIC);
        pointer_type(ty).filter(|_| is_static)
    }

    /// The types as which an argument of the type `ty` is passed.
    pub fn argument_types(self, ty: Type) -> Option<Types> {
        match self {
            Self::Descriptors if ty.is_memref() => descriptor::field_types(ty).map(Types::from),
            _ => self.result_type(ty).map(|ty| Types::from_slice(&[ty])),
        }
    }

    /// The converted type of a function.
    pub fn signature(self, ty: &FunctionType) -> Option<FuncType> {
        let inputs: Vec<Types> = ty.inputs.iter().map(|&input| self.argument_types(input)).collect::<Option<_>>()?;
        let results: Types = ty.results.iter().map(|&result| self.result_type(result)).collect::<Option<_>>()?;
        let result = if results.len() > 1 { Some(llvm::struct_type(&results)) } else { results.first().copied() };
        Some(FuncType::new(&inputs.iter().flatten().copied().collect::<Vec<_>>(), result))
    }

    /// What is returned for `value`, which is the converted form of a value of the type `ty`.
    pub fn send_result(self, b: &mut Builder, ty: Type, value: Value) -> Value {
        self.is_bare(ty).then(|| Descriptor::new(ty, value)).flatten().map_or(value, |memref| memref.aligned(b))
    }

    /// What is passed for such a value.
    pub fn send_argument(self, b: &mut Builder, ty: Type, value: Value) -> Values {
        match self {
            Self::Descriptors if ty.is_memref() => descriptor::unpack(b, ty, value).into(),
            _ => Values::from_slice(&[self.send_result(b, ty, value)]),
        }
    }

    /// Undoes [`send_result`](Self::send_result) or [`send_argument`](Self::send_argument).
    pub fn receive(self, b: &mut Builder, ty: Type, parts: &[Value]) -> Value {
        let bare = ty.as_memref().filter(|_| self.is_bare(ty));
        match (bare.and_then(|memref| Some((memref, memref.strided_layout()?))), parts) {
            (Some((memref, layout)), &[pointer]) => {
                let known = |numbers: &[i64]| numbers.iter().map(|&number| number.into()).collect();
                let (sizes, strides) = (known(&memref.shape), known(&layout.strides));
                Parts { allocated: pointer, aligned: pointer, offset: layout.offset.into(), sizes, strides }.pack(b)
            }
            (_, &[value]) => value,
            _ => descriptor::pack(b, parts),
        }
    }
}
