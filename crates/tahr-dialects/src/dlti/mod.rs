//! Attributes that describe a target and how it lays data out. Tahr checks and keeps them, and acts on none.

mod verify;

use std::fmt;

use rustc_hash::FxHashSet;
use tahr_ir::{Attr, Custom, CustomDef, Diagnostic, DialectDef, Parser, Printer, Result, TokenKind, Type, intern};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("dlti")
    .summary("Attributes that describe data layouts and targets.")
    .attributes(&[
        CustomDef::attr::<Entry>(),
        CustomDef::attr::<DataLayoutSpec>(),
        CustomDef::attr::<Map>(),
        CustomDef::attr::<TargetSystemSpec>(),
        CustomDef::attr::<TargetDeviceSpec>(),
        CustomDef::attr::<FunctionPointerAlignment>(),
    ])
    .verify_attribute(verify::attribute);

/// What an [`Entry`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// A named fact, such as `"dlti.endianness"`.
    Name(&'static str),
    /// The layout of a type.
    Type(Type),
}

impl Key {
    fn parse(p: &mut Parser) -> Result<Self> {
        match p.peek().kind {
            TokenKind::String => Ok(Self::Name(intern(&String::from_utf8_lossy(&p.string()?)))),
            _ if p.at_type() => p.ty().map(Self::Type),
            _ => Err(p.error(format_args!("expected a type or a string as the key, found {}", p.peek()))),
        }
    }

    fn print(self, p: &mut Printer) {
        match self {
            Self::Name(name) => p.string(name.as_bytes()),
            Self::Type(ty) => p.ty(ty),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(out, "\"{name}\""),
            Self::Type(ty) => ty.fmt(out),
        }
    }
}

/// `#dlti.dl_entry<key, value>`, written `key = value` in lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// What it is about.
    pub key: Key,
    /// What it says.
    pub value: Attr,
}

impl Entry {
    fn parse_with(p: &mut Parser, separator: &str) -> Result<Self> {
        let key = Key::parse(p)?;
        p.expect(separator)?;
        Ok(Self { key, value: p.attr()? })
    }

    fn print_with(&self, p: &mut Printer, separator: &str) {
        self.key.print(p);
        p.text(separator);
        p.attr(self.value);
    }

    fn parse_in_list(p: &mut Parser) -> Result<Self> {
        if !p.at_kind(TokenKind::Hash) {
            return Self::parse_with(p, "=");
        }
        let (location, attr) = (p.location(), p.attr()?);
        let other_kind = || Diagnostic::error(location, format_args!("expected a #dlti.dl_entry, found {attr}"));
        attr.downcast().copied().ok_or_else(other_kind)
    }
}

impl Custom for Entry {
    const NAME: &str = "dlti.dl_entry";

    fn parse(p: &mut Parser) -> Result<Self> {
        p.between("<", ">", |p| Self::parse_with(p, ","))
    }

    fn print(&self, p: &mut Printer) {
        p.list("<", ">", [self], |p, entry| entry.print_with(p, ", "));
    }
}

/// Reads a list of entries with distinct keys. `fault` says what else is wrong with it, if anything.
fn parse_entries(p: &mut Parser, type_keys: bool, fault: fn(&[Entry]) -> Option<&'static str>) -> Result<Vec<Entry>> {
    let location = p.location();
    let entries = p.list("<", ">", |p| match p.at_type() && !type_keys {
        true => Err(p.error("the keys of a target's description are strings")),
        false => Entry::parse_in_list(p),
    })?;
    let mut seen = FxHashSet::default();
    for Entry { key, .. } in &entries {
        if *key == Key::Name("") {
            return Err(Diagnostic::error(location, "a key cannot be the empty string"));
        } else if !seen.insert(*key) {
            return Err(Diagnostic::error(location, format_args!("the key {key} is given twice")));
        }
    }
    fault(&entries).map_or(Ok(entries), |why| Err(Diagnostic::error(location, why)))
}

fn device_fault(entries: &[Entry]) -> Option<&'static str> {
    let has_type_key = entries.iter().any(|entry| matches!(entry.key, Key::Type(_)));
    (entries.is_empty() || has_type_key)
        .then_some("a target's description needs one or more entries, with strings as keys")
}

fn system_fault(entries: &[Entry]) -> Option<&'static str> {
    let has_other_value = entries.iter().any(|entry| entry.value.downcast::<TargetDeviceSpec>().is_none());
    device_fault(entries).or(has_other_value.then_some("each value must be a #dlti.target_device_spec"))
}

macro_rules! entry_lists {
    ($($(#[$doc:meta])* $name:ident = $attr:literal, $type_keys:literal, $fault:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub Vec<Entry>);

        impl Custom for $name {
            const NAME: &str = $attr;

            fn parse(p: &mut Parser) -> Result<Self> {
                parse_entries(p, $type_keys, $fault).map(Self)
            }

            fn print(&self, p: &mut Printer) {
                p.list("<", ">", &self.0, |p, entry| entry.print_with(p, " = "));
            }
        }
    )*};
}

entry_lists! {
    /// `#dlti.dl_spec<...>`: sizes, alignments and other facts of a data layout.
    DataLayoutSpec = "dlti.dl_spec", true, |_| None;
    /// `#dlti.map<...>`: entries of any meaning.
    Map = "dlti.map", true, |_| None;
    /// `#dlti.target_system_spec<...>`: devices by name.
    TargetSystemSpec = "dlti.target_system_spec", false, system_fault;
    /// `#dlti.target_device_spec<...>`: facts about one device.
    TargetDeviceSpec = "dlti.target_device_spec", false, device_fault;
}

/// `#dlti.function_pointer_alignment<32, function_dependent = false>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionPointerAlignment {
    /// The alignment in bits.
    pub alignment: u64,
    /// Whether a function's own alignment adds to it.
    pub function_dependent: bool,
}

impl Custom for FunctionPointerAlignment {
    const NAME: &str = "dlti.function_pointer_alignment";

    fn parse(p: &mut Parser) -> Result<Self> {
        p.between("<", ">", |p| {
            let alignment = p.integer()?;
            [",", "function_dependent", "="].into_iter().try_for_each(|token| p.expect(token))?;
            let function_dependent = p.eat("true") || (!p.eat("false") && p.integer::<u8>()? != 0);
            Ok(Self { alignment, function_dependent })
        })
    }

    fn print(&self, p: &mut Printer) {
        write!(p, "<{}, function_dependent = {}>", self.alignment, self.function_dependent);
    }
}
