//! Reading and writing the types. Inside one of them, those that LLVM has go without `!llvm.`.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_ir::{Attr, Custom, CustomDef, Diagnostic, Parser, Printer, Result, TokenKind, Type, with_stack};

use super::{
    AmxType, ArrayType, Body, DoubleDoubleType, FuncType, LabelType, MetadataType, PointerType, StructType, TargetType,
    TokenType, VoidType, array_type, bodiless_struct, is, struct_type_with, void_type,
};

macro_rules! own_types {
    ($($word:literal: $ty:ty = $parse:expr,)*) => {
        pub const TYPES: &[CustomDef<Type>] = &[$(CustomDef::new(<$ty>::NAME, $parse)),*];

        fn parser_for(word: &str) -> Option<fn(&mut Parser) -> Result<Type>> {
            match word {
                $($word => Some($parse),)*
                _ => None,
            }
        }

        fn print_inner(p: &mut Printer, ty: Type) {
            $(if let Some(own) = ty.downcast::<$ty>().filter(|_| super::is_compatible(ty)) {
                p.text($word);
                return with_stack(|| own.print(p));
            })*
            p.ty(ty);
        }
    };
}

own_types! {
    "ptr": PointerType = parse_as::<PointerType>,
    "array": ArrayType = parse_array,
    "struct": StructType = parse_struct,
    "func": FuncType = parse_as::<FuncType>,
    "void": VoidType = parse_as::<VoidType>,
    "token": TokenType = parse_as::<TokenType>,
    "label": LabelType = parse_as::<LabelType>,
    "metadata": MetadataType = parse_as::<MetadataType>,
    "x86_amx": AmxType = parse_as::<AmxType>,
    "ppc_fp128": DoubleDoubleType = parse_as::<DoubleDoubleType>,
    "target": TargetType = parse_as::<TargetType>,
}

fn parse_as<T: Custom>(p: &mut Parser) -> Result<Type> {
    T::parse(p).map(Type::custom)
}

fn parse_inner(p: &mut Parser) -> Result<Type> {
    let Some(parse) = parser_for(p.peek().text) else { return p.ty() };
    p.advance();
    p.nested(parse)
}

/// Reads a type that must pass `test` to serve as `role`.
fn parse_part(p: &mut Parser, role: &str, test: fn(Type) -> bool) -> Result<Type> {
    let (location, ty) = (p.location(), parse_inner(p)?);
    if test(ty) { Ok(ty) } else { Err(Diagnostic::error(location, format_args!("{ty} cannot be {role}"))) }
}

impl FuncType {
    pub(in crate::llvm) fn can_take(ty: Type) -> bool {
        !is::<VoidType>(ty) && !is::<FuncType>(ty)
    }

    pub(in crate::llvm) fn can_return(ty: Type) -> bool {
        !is::<FuncType>(ty) && !is::<MetadataType>(ty) && !is::<LabelType>(ty)
    }
}

fn is_member(ty: Type) -> bool {
    FuncType::can_take(ty) && FuncType::can_return(ty) && !is::<TokenType>(ty)
}

fn parse_array(p: &mut Parser) -> Result<Type> {
    p.between("<", ">", |p| {
        let len = p.integer()?;
        p.expect("x")?;
        Ok(array_type(len, parse_part(p, "the element of an array", |ty| is_member(ty) && !is::<AmxType>(ty))?))
    })
}

/// The named structs of the file being read: a name stands for one body throughout.
#[derive(Default)]
struct StructNames {
    open: FxHashSet<&'static str>,
    known: FxHashMap<&'static str, Type>,
}

fn parse_fields(p: &mut Parser, name: Option<&str>) -> Result<Type> {
    let packed = p.eat("packed");
    let fields = p.list("(", ")", |p| parse_part(p, "a field of a struct", is_member))?;
    Ok(struct_type_with(name, &fields, packed))
}

fn parse_struct(p: &mut Parser) -> Result<Type> {
    p.between("<", ">", |p| if p.at_kind(TokenKind::String) { parse_named_struct(p) } else { parse_fields(p, None) })
}

fn parse_named_struct(p: &mut Parser) -> Result<Type> {
    let (location, name) = (p.location(), p.keyword_or_string()?);
    let fail = |problem| Err(Diagnostic::error(location, format_args!("the struct \"{name}\" {problem}")));
    match (p.at(">"), p.scratch::<StructNames>().open.contains(name)) {
        (true, true) => return Ok(bodiless_struct(name, Body::Enclosing)),
        (true, false) => return fail("needs its fields here; only inside itself is the name enough"),
        (false, true) => return fail("is defined again inside itself"),
        (false, false) => p.expect(",")?,
    }
    p.scratch::<StructNames>().open.insert(name);
    let ty = if p.eat("opaque") { Ok(bodiless_struct(name, Body::Opaque)) } else { parse_fields(p, Some(name)) };
    let names = p.scratch::<StructNames>();
    names.open.remove(name);
    let ty = ty?;
    let earlier = *names.known.entry(name).or_insert(ty);
    if earlier == ty || agree(earlier, ty) { Ok(ty) } else { fail("was defined with other fields before") }
}

/// Whether two spellings of a named struct have the same fields. Structs that contain each other are spelled in
/// several ways, depending on which is outermost, so the named ones inside are compared by name.
fn agree(one: Type, other: Type) -> bool {
    let name = |ty: Type| super::as_struct(ty)?.name;
    let mut pending = vec![(one, other)];
    let mut seen = FxHashSet::default();
    while let Some((a, b)) = pending.pop() {
        if a == b || (a != one && name(a).is_some() && name(a) == name(b)) || !seen.insert((a, b)) {
            continue;
        }
        let outline = |record: &StructType| (record.name, record.packed, record.body, record.fields.len());
        match (super::as_struct(a).zip(super::as_struct(b)), super::as_array(a).zip(super::as_array(b))) {
            (Some((a, b)), _) if outline(a) == outline(b) => {
                pending.extend(a.fields.iter().copied().zip(b.fields.iter().copied()));
            }
            (_, Some((a, b))) if a.len == b.len => pending.push((a.element, b.element)),
            _ => return false,
        }
    }
    true
}

impl Custom for PointerType {
    const NAME: &str = "llvm.ptr";

    fn parse(p: &mut Parser) -> Result<Self> {
        Ok(Self { address_space: if p.at("<") { p.between("<", ">", Parser::integer)? } else { 0 } })
    }

    fn print(&self, p: &mut Printer) {
        if self.address_space != 0 {
            write!(p, "<{}>", self.address_space);
        }
    }

    fn is_element(&self) -> bool {
        true
    }
}

impl Custom for ArrayType {
    const NAME: &str = "llvm.array";

    fn parse(p: &mut Parser) -> Result<Self> {
        let array = super::as_array(parse_array(p)?).expect("an array was read");
        Ok(Self { ..*array })
    }

    fn print(&self, p: &mut Printer) {
        write!(p, "<{} x ", self.len);
        print_inner(p, self.element);
        p.text(">");
    }
}

impl Custom for StructType {
    const NAME: &str = "llvm.struct";

    fn parse(p: &mut Parser) -> Result<Self> {
        let record = super::as_struct(parse_struct(p)?).expect("a struct was read");
        Ok(Self { fields: record.fields.clone(), offsets: record.offsets.clone(), ..*record })
    }

    fn print(&self, p: &mut Printer) {
        p.text("<");
        if let Some(name) = self.name {
            p.attr(Attr::string(name));
            p.text(if self.body == Body::Enclosing { "" } else { ", " });
        }
        match self.body {
            Body::Fields => p.list(if self.packed { "packed (" } else { "(" }, ")", &self.fields, |p, &field| {
                let is_self =
                    super::as_struct(field).is_some_and(|inner| inner.name.is_some() && inner.name == self.name);
                if is_self && !self.facts.compatible { p.ty(field) } else { print_inner(p, field) }
            }),
            Body::Opaque => p.text("opaque"),
            Body::Enclosing => {}
        }
        p.text(">");
    }
}

impl Custom for FuncType {
    const NAME: &str = "llvm.func";

    fn parse(p: &mut Parser) -> Result<Self> {
        p.between("<", ">", |p| {
            let result = parse_part(p, "the result of a function", Self::can_return)?;
            let mut function = Self::new(&[], (result != void_type()).then_some(result));
            p.list("(", ")", |p| {
                if function.variadic {
                    return Err(p.error("'...' must be the last parameter"));
                } else if p.eat("...") {
                    function.variadic = true;
                } else {
                    function.params.push(parse_part(p, "a parameter of a function", Self::can_take)?);
                }
                Ok(())
            })?;
            Ok(function)
        })
    }

    fn print(&self, p: &mut Printer) {
        p.text("<");
        print_inner(p, self.result.unwrap_or_else(void_type));
        let params = self.params.iter().map(Some).chain(self.variadic.then_some(None));
        p.list(" (", ")>", params, |p, param| match param {
            Some(&ty) => print_inner(p, ty),
            None => p.text("..."),
        });
    }
}

impl Custom for TargetType {
    const NAME: &str = "llvm.target";

    fn parse(p: &mut Parser) -> Result<Self> {
        p.between("<", ">", |p| {
            let mut target = Self { name: p.keyword_or_string()?, types: Vec::new(), integers: Vec::new() };
            while p.eat(",") {
                if p.at_integer() || !target.integers.is_empty() {
                    target.integers.push(p.integer()?);
                } else {
                    target.types.push(parse_inner(p)?);
                }
            }
            Ok(target)
        })
    }

    fn print(&self, p: &mut Printer) {
        p.text("<");
        p.string(self.name.as_bytes());
        for &ty in &self.types {
            p.text(", ");
            p.ty(ty);
        }
        self.integers.iter().for_each(|integer| write!(p, ", {integer}"));
        p.text(">");
    }
}
