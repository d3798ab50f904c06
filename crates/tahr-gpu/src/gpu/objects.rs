//! The attributes that hold compiled kernels.

use tahr_ir::{Attr, AttrKind, Custom, Diagnostic, Parser, Printer, Result, TokenKind, Type, enum_property};

use crate::{fields, nvvm};

enum_property! {
    /// What the bytes of an object are: bitcode, text such as PTX, machine code, or a bundle of these.
    pub enum ObjectFormat: i32 {
        Offload = 1 => "offload", Assembly = 2 => "assembly", Binary = 3 => "bin", Fatbin = 4 => "fatbin",
    }
}

/// Whether `attr` may describe a device. That of an unregistered dialect is taken on trust.
pub(super) fn is_target(attr: Attr) -> bool {
    attr.downcast::<nvvm::Target>().is_some() || matches!(attr.kind(), AttrKind::Opaque(..))
}

/// `#gpu.object<target, assembly = "...">`: a `gpu.module` as it was compiled for one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Object {
    /// The device that it is for.
    pub target: Attr,
    /// What the bytes are.
    pub format: ObjectFormat,
    /// The code.
    pub bytes: &'static [u8],
    /// A dictionary. `O` in it says how hard the driver optimises assembly.
    pub properties: Option<Attr>,
    /// A [`KernelTable`].
    pub kernels: Option<Attr>,
}

impl Object {
    /// An object with no properties and no table of kernels.
    pub fn new(target: Attr, format: ObjectFormat, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = Attr::string(bytes).as_bytes().unwrap_or_default();
        Self { target, format, bytes, properties: None, kernels: None }
    }
}

/// Reads `name = value,` if it is next.
fn optional_field(p: &mut Parser, name: &str, value: fn(&mut Parser) -> Result<Attr>) -> Result<Option<Attr>> {
    p.eat(name).then(|| p.between("=", ",", value)).transpose()
}

/// Reads the attribute `T`, with or without its name.
fn stripped<T: Custom>(p: &mut Parser) -> Result<Attr> {
    let (location, attr) = (p.location(), p.stripped_attr::<T>()?);
    let error = || Diagnostic::error(location, format_args!("expected #{}, found {attr}", T::NAME));
    attr.downcast::<T>().map(|_| attr).ok_or_else(error)
}

impl Custom for Object {
    const NAME: &str = "gpu.object";

    fn parse(p: &mut Parser) -> Result<Self> {
        p.between("<", ">", |p| {
            let target = fields::attr(p, "a target such as #nvvm.target", |attr| is_target(attr).then_some(attr))?;
            p.expect(",")?;
            let properties = optional_field(p, "properties", fields::dictionary)?;
            let kernels = optional_field(p, "kernels", stripped::<KernelTable>)?;
            let mut format = ObjectFormat::Fatbin;
            if p.at_kind(TokenKind::Word) {
                format = ObjectFormat::parse_word(p)?;
                p.expect("=")?;
            }
            Ok(Self { target, format, bytes: fields::attr(p, "a string", Attr::as_bytes)?, properties, kernels })
        })
    }

    fn print(&self, p: &mut Printer) {
        p.text("<");
        p.attr(self.target);
        for (name, value) in [("properties", self.properties), ("kernels", self.kernels)] {
            if let Some(value) = value {
                write!(p, ", {name} = ");
                p.stripped_attr(value);
            }
        }
        p.text(", ");
        if self.format != ObjectFormat::Fatbin {
            write!(p, "{} = ", self.format.word());
        }
        p.string(self.bytes);
        p.text(">");
    }
}

/// `#gpu.kernel_metadata<"name", type>`: what is known of a compiled kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KernelMetadata {
    /// Its symbol.
    pub name: &'static str,
    /// Its signature.
    pub function_type: Type,
    /// A list with a dictionary for each argument.
    pub arg_attrs: Option<Attr>,
    /// A dictionary of facts, such as the number of registers.
    pub metadata: Option<Attr>,
}

impl Custom for KernelMetadata {
    const NAME: &str = "gpu.kernel_metadata";

    fn parse(p: &mut Parser) -> Result<Self> {
        p.between("<", ">", |p| {
            let name = fields::attr(p, "a kernel's name", |attr| attr.as_str().filter(|name| !name.is_empty()))?;
            p.expect(",")?;
            let mut kernel = Self { name, function_type: p.ty()?, arg_attrs: None, metadata: None };
            if p.eat(",") {
                fields::parse(p, &["arg_attrs", "metadata"], |p, name| {
                    if name == "metadata" {
                        kernel.metadata = Some(fields::dictionary(p)?);
                    } else {
                        let list = |attr| tahr_dialects::func::is_dictionary_list(attr).then_some(attr);
                        kernel.arg_attrs = Some(fields::attr(p, "a list of dictionaries", list)?);
                    }
                    Ok(())
                })?;
            }
            Ok(kernel)
        })
    }

    fn print(&self, p: &mut Printer) {
        p.text("<");
        p.string(self.name.as_bytes());
        p.text(", ");
        p.ty(self.function_type);
        for (name, value) in [("arg_attrs", self.arg_attrs), ("metadata", self.metadata)] {
            if let Some(value) = value {
                write!(p, ", {name} = ");
                p.attr(value);
            }
        }
        p.text(">");
    }
}

/// `#gpu.kernel_table<[...]>`: the kernels of an object, sorted by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KernelTable(pub Vec<KernelMetadata>);

impl Custom for KernelTable {
    const NAME: &str = "gpu.kernel_table";

    fn parse(p: &mut Parser) -> Result<Self> {
        let location = p.location();
        let entries =
            p.between("<", ">", |p| if p.at("[") { p.list("[", "]", stripped::<KernelMetadata>) } else { Ok(vec![]) })?;
        let mut kernels: Vec<KernelMetadata> = entries.iter().filter_map(|entry| entry.downcast().copied()).collect();
        kernels.sort_by_key(|kernel| kernel.name);
        match kernels.windows(2).find(|pair| pair[0].name == pair[1].name) {
            Some(pair) => {
                Err(Diagnostic::error(location, format_args!("the kernel '{}' is listed twice", pair[0].name)))
            }
            None => Ok(Self(kernels)),
        }
    }

    fn print(&self, p: &mut Printer) {
        if self.0.is_empty() {
            p.text("<>");
        } else {
            p.list("<[", "]>", &self.0, |p, &kernel| p.attr(Attr::custom(kernel)));
        }
    }
}

/// `#gpu.select_object<...>`: which object of a `gpu.binary` is loaded, by position or by target; else the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SelectObject(pub Option<Attr>);

impl Custom for SelectObject {
    const NAME: &str = "gpu.select_object";

    fn parse(p: &mut Parser) -> Result<Self> {
        let selects = |attr: Attr| (is_target(attr) || attr.as_i64().is_some_and(|index| index >= 0)).then_some(attr);
        let choice = |p: &mut Parser| fields::attr(p, "a target or the position of an object", selects);
        p.at("<").then(|| p.between("<", ">", choice)).transpose().map(Self)
    }

    fn print(&self, p: &mut Printer) {
        if let Some(choice) = self.0 {
            p.list("<", ">", [choice], Printer::attr);
        }
    }
}
