//! The dialect's types.

use tahr_ir::{
    Custom, CustomDef, DYNAMIC, Diagnostic, Parser, Printer, Result, Signedness, Type, TypeConstraint, TypeKind,
};

macro_rules! plain_types {
    ($($(#[$doc:meta])* $vis:vis $make:ident, $ty:ident = $name:literal;)*) => {$(
        #[derive(Debug, PartialEq, Eq, Hash)]
        struct $ty;

        impl Custom for $ty {
            const NAME: &str = $name;

            fn parse(_: &mut Parser) -> Result<Self> {
                Ok(Self)
            }

            fn print(&self, _: &mut Printer) {}
        }

        $(#[$doc])*
        $vis fn $make() -> Type {
            Type::custom($ty)
        }
    )*};
}

plain_types! {
    /// `!gpu.async.token`, which stands for the end of an op that the host does not wait for.
    pub token_type, Token = "gpu.async.token";
    pub(super) dense_handle, DenseHandle = "gpu.sparse.dntensor_handle";
    pub(super) sparse_handle, SparseHandle = "gpu.sparse.spmat_handle";
    pub(super) product_handle, ProductHandle = "gpu.sparse.spgemmop_handle";
}

pub(super) const TYPES: &[CustomDef<Type>] = &[
    CustomDef::ty::<Token>(),
    CustomDef::ty::<DenseHandle>(),
    CustomDef::ty::<SparseHandle>(),
    CustomDef::ty::<ProductHandle>(),
    CustomDef::ty::<MatrixType>(),
];

pub(super) const TOKEN: TypeConstraint = TypeConstraint::new("!gpu.async.token", |ty| ty.downcast::<Token>().is_some());

/// Which operand of `A * B + C` a matrix is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatrixRole {
    /// `"AOp"`.
    A,
    /// `"BOp"`.
    B,
    /// `"COp"`, which is also the result.
    C,
}

/// `!gpu.mma_matrix<16x16xf16, "AOp">`: a matrix that is spread over the registers of a subgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatrixType {
    /// The numbers of rows and columns.
    pub shape: [i64; 2],
    /// The type of an element.
    pub element: Type,
    /// Its place in a product, which decides the layout.
    pub role: MatrixRole,
}

pub(super) fn is_byte(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Integer(8, Signedness::Signed | Signedness::Unsigned))
}

pub(super) fn is_matrix_float(ty: Type) -> bool {
    [Type::f16(), Type::f32(), Type::f64()].contains(&ty)
}

impl Custom for MatrixType {
    const NAME: &str = "gpu.mma_matrix";

    fn parse(p: &mut Parser) -> Result<Self> {
        let location = p.location();
        let (shape, element, role) =
            p.between("<", ">", |p| Ok((p.shape()?, p.ty()?, p.expect(",").and_then(|()| p.string())?)))?;
        let error = |message: &str| Diagnostic::error(location, message);
        let role = match &role[..] {
            b"AOp" => MatrixRole::A,
            b"BOp" => MatrixRole::B,
            b"COp" => MatrixRole::C,
            _ => return Err(error(r#"a matrix is for "AOp", "BOp" or "COp""#)),
        };
        let shape = <[i64; 2]>::try_from(shape).ok().filter(|shape| !shape.contains(&DYNAMIC));
        let shape = shape.ok_or_else(|| error("a matrix has two static sizes"))?;
        if !is_byte(element) && !is_matrix_float(element) && element != Type::i32() {
            return Err(error("the elements of a matrix are si8, ui8, i32, f16, f32 or f64"));
        }
        Ok(Self { shape, element, role })
    }

    fn print(&self, p: &mut Printer) {
        write!(p, "<{}x{}x{}, \"{:?}Op\">", self.shape[0], self.shape[1], self.element, self.role);
    }
}
