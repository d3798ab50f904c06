//! The dialect's types. Integers, floats and one-dimensional vectors are the builtin ones.

pub(super) mod constraints;
mod layout;
mod syntax;

pub use layout::{Layout, layout_of};
pub(super) use syntax::TYPES;
use tahr_ir::{FloatKind, Type};

/// `!llvm.ptr`, or `!llvm.ptr<3>` in another address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerType {
    /// The address space; 0 is ordinary memory.
    pub address_space: u32,
}

/// `!llvm.array<4 x i32>`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    /// The type of an element.
    pub element: Type,
    /// The number of elements.
    pub len: u64,
    facts: Facts,
}

/// `!llvm.struct<(i32, ptr)>`, which may be packed and may have a name.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// The name, which sets it apart from other structs with the same fields.
    pub name: Option<&'static str>,
    /// Whether there is no padding.
    pub packed: bool,
    /// The types of the fields; none if it is opaque.
    pub fields: Vec<Type>,
    body: Body,
    offsets: Vec<u64>,
    facts: Facts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Body {
    Fields,
    Opaque,
    /// `struct<"name">` inside the struct of that name.
    Enclosing,
}

/// What an aggregate works out from its parts when it is made, so that no query has to descend into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Facts {
    layout: Option<Layout>,
    compatible: bool,
}

/// `!llvm.func<i32 (ptr, ...)>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FuncType {
    /// The type of the result; `None` for `void`.
    pub result: Option<Type>,
    /// The types of the fixed parameters.
    pub params: Vec<Type>,
    /// Whether more arguments may follow.
    pub variadic: bool,
}

/// `!llvm.target<"name", types, integers>`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct TargetType {
    pub name: &'static str,
    types: Vec<Type>,
    integers: Vec<u32>,
}

macro_rules! plain_types {
    ($($ty:ident = $name:literal,)*) => {$(
        #[derive(Debug, PartialEq, Eq, Hash)]
        pub(super) struct $ty;

        impl tahr_ir::Custom for $ty {
            const NAME: &str = $name;

            fn parse(_: &mut tahr_ir::Parser) -> tahr_ir::Result<Self> {
                Ok(Self)
            }

            fn print(&self, _: &mut tahr_ir::Printer) {}

            fn is_element(&self) -> bool {
                Self::NAME == DoubleDoubleType::NAME
            }
        }
    )*};
}

plain_types! {
    VoidType = "llvm.void",
    TokenType = "llvm.token",
    LabelType = "llvm.label",
    MetadataType = "llvm.metadata",
    AmxType = "llvm.x86_amx",
    DoubleDoubleType = "llvm.ppc_fp128",
}

/// `!llvm.ptr`.
pub fn ptr_type() -> Type {
    static PTR: std::sync::LazyLock<Type> = std::sync::LazyLock::new(|| ptr_type_in(0));
    *PTR
}

/// The pointer type of an address space.
pub fn ptr_type_in(address_space: u32) -> Type {
    Type::custom(PointerType { address_space })
}

/// `!llvm.void`.
pub fn void_type() -> Type {
    Type::custom(VoidType)
}

pub(super) fn token_type() -> Type {
    Type::custom(TokenType)
}

/// `!llvm.array<len x element>`.
pub fn array_type(len: u64, element: Type) -> Type {
    let facts = Facts { layout: layout::of_array(len, element), compatible: is_compatible(element) };
    Type::custom(ArrayType { element, len, facts })
}

/// The struct with these fields, no name and natural padding.
pub fn struct_type(fields: &[Type]) -> Type {
    struct_type_with(None, fields, false)
}

/// A struct that may have a name and may be packed.
pub fn struct_type_with(name: Option<&str>, fields: &[Type], packed: bool) -> Type {
    let (layout, offsets) = layout::of_struct(fields, packed).unzip();
    Type::custom(StructType {
        name: name.map(tahr_ir::intern),
        packed,
        fields: fields.to_vec(),
        body: Body::Fields,
        offsets: offsets.unwrap_or_default(),
        facts: Facts { layout, compatible: fields.iter().copied().all(is_compatible) },
    })
}

/// A named struct whose fields are not known.
pub fn opaque_struct_type(name: &str) -> Type {
    bodiless_struct(name, Body::Opaque)
}

fn bodiless_struct(name: &str, body: Body) -> Type {
    let (name, facts) = (Some(tahr_ir::intern(name)), Facts { layout: None, compatible: true });
    Type::custom(StructType { name, packed: false, fields: Vec::new(), body, offsets: Vec::new(), facts })
}

impl StructType {
    /// Whether its fields are not known.
    pub fn is_opaque(&self) -> bool {
        self.body != Body::Fields
    }

    /// How many bytes from the start a field lies, if there is such a field and the struct has a size.
    pub fn field_offset(&self, field: usize) -> Option<u64> {
        self.offsets.get(field).copied()
    }
}

impl FuncType {
    /// The type of a function with a fixed number of parameters.
    pub fn new(params: &[Type], result: Option<Type>) -> Self {
        Self { result, params: params.to_vec(), variadic: false }
    }

    /// The same with `...` after the parameters.
    pub fn variadic(self) -> Self {
        Self { variadic: true, ..self }
    }

    /// The interned form, which is what ops hold.
    pub fn intern(self) -> &'static Self {
        Type::custom(self).downcast().expect("a type holds what it was made from")
    }
}

impl From<FuncType> for Type {
    fn from(function: FuncType) -> Self {
        Self::custom(function)
    }
}

impl tahr_ir::Property for &'static FuncType {
    const KIND: tahr_ir::PropertyKind = tahr_ir::PropertyKind::of::<Self>("an !llvm.func type");

    fn from_attr(attr: tahr_ir::Attr) -> Option<Self> {
        attr.as_type()?.downcast()
    }

    fn into_attr(self) -> tahr_ir::Attr {
        Type::custom(self.clone()).into()
    }
}

/// Whether `ty` is a pointer, in any address space.
pub fn is_ptr(ty: Type) -> bool {
    address_space(ty).is_some()
}

/// The address space, if `ty` is a pointer.
pub fn address_space(ty: Type) -> Option<u32> {
    ty.downcast::<PointerType>().map(|pointer| pointer.address_space)
}

/// The parts of `ty`, if it is an array.
pub fn as_array(ty: Type) -> Option<&'static ArrayType> {
    ty.downcast()
}

/// The parts of `ty`, if it is a struct.
pub fn as_struct(ty: Type) -> Option<&'static StructType> {
    ty.downcast()
}

/// Whether `ty` is an array or a struct.
pub fn is_aggregate(ty: Type) -> bool {
    facts(ty).is_some()
}

fn facts(ty: Type) -> Option<Facts> {
    as_struct(ty).map(|record| record.facts).or_else(|| as_array(ty).map(|array| array.facts))
}

/// The type of what lies at `position` in nested arrays and structs, if anything does.
pub fn member_type(aggregate: Type, position: &[i64]) -> Option<Type> {
    position.iter().try_fold(aggregate, |ty, &index| match as_array(ty) {
        Some(array) => (u64::try_from(index).ok()? < array.len).then_some(array.element),
        None => as_struct(ty)?.fields.get(usize::try_from(index).ok()?).copied(),
    })
}

/// Whether LLVM has the float type `ty`.
pub fn is_compatible_float(ty: Type) -> bool {
    use FloatKind::{BF16, F16, F32, F64, F80, F128};
    matches!(ty.as_float(), Some(F16 | BF16 | F32 | F64 | F80 | F128)) || ty.downcast::<DoubleDoubleType>().is_some()
}

/// Whether `ty` is a vector that LLVM has: one dimension of integers, floats or pointers.
pub fn is_compatible_vector(ty: Type) -> bool {
    let is_lane = |lane: Type| lane.is_signless_integer() || is_compatible_float(lane) || is_ptr(lane);
    ty.as_vector().is_some_and(|vector| vector.shape.len() == 1 && is_lane(vector.element))
}

/// Whether LLVM has the type `ty`, with all that is inside it.
pub fn is_compatible(ty: Type) -> bool {
    if let Some(facts) = facts(ty) {
        facts.compatible
    } else if let Some(function) = ty.downcast::<FuncType>() {
        tahr_ir::with_stack(|| function.params.iter().chain(&function.result).copied().all(is_compatible))
    } else {
        ty.is_signless_integer() || is_compatible_float(ty) || is_compatible_vector(ty) || is_own(ty)
    }
}

/// Whether this dialect defines `ty`.
fn is_own(ty: Type) -> bool {
    matches!(ty.kind(), tahr_ir::TypeKind::Custom(value) if value.name().starts_with("llvm."))
}

fn is<T: tahr_ir::Custom>(ty: Type) -> bool {
    ty.downcast::<T>().is_some()
}
