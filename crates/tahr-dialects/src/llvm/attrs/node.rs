//! Metadata: the attributes for debug information, aliasing, loops and the like. They are only checked and carried
//! along, so one type holds them all, and [`schemas`](super::schemas) says which fields each has.

use std::hash::{Hash, Hasher};

use tahr_ir::{Attr, Custom, Diagnostic, Directive, Parser, Printer, Property, Result, TokenKind, Type};

use super::flags::{Words, parse_bits, spell_bits};

/// What a kind of metadata looks like.
#[derive(Debug)]
pub struct Schema {
    /// `llvm.mnemonic`.
    pub name: &'static str,
    /// Whether the printer hoists it under its mnemonic.
    pub hoisted: bool,
    pub shape: Shape,
    pub fields: &'static [FieldDef],
    /// What must hold of the values beyond their kinds.
    pub check: fn(&[Option<Attr>]) -> Result<(), &'static str>,
}

#[derive(Debug)]
pub enum Shape {
    /// `<name = value, ...>` in any order.
    Named,
    /// The same, or nothing at all.
    NamedOrBare,
    /// The values in order: what stands before them, between them and after them.
    Ordered(&'static str, &'static str, &'static str),
}

#[derive(Debug)]
pub struct FieldDef {
    pub name: &'static str,
    pub optional: bool,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    /// An attribute that passes a test, with words for what does.
    Attribute(&'static str, fn(Attr) -> bool),
    /// An integer without a type. If it is optional and `true` is given here, 0 is the same as none.
    Number(bool),
    /// `true` or `false`. If it is optional, `false` is the same as none.
    Switch,
    /// One of some words. If it is optional, the first is the same as none.
    Word(&'static [&'static str]),
    /// A DWARF constant whose name starts so.
    Dwarf(&'static str),
    /// Words joined by `|`.
    Flags(Words),
    /// Metadata of one kind, which may go without its name.
    Exact(&'static Schema),
    /// Items with commas between them, after and before the given brackets.
    List(&'static str, &'static Kind, &'static str),
    /// A DWARF operation, as in `DW_OP_plus_uconst(4)`.
    Operation,
    /// The bounds of a range, as in `i32, 0, 10`.
    Bounds,
}

/// A value for each field of a schema.
#[derive(Debug)]
pub struct Node {
    pub schema: &'static Schema,
    values: Vec<Option<Attr>>,
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.schema, other.schema) && self.values == other.values
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.schema.name, &self.values).hash(state);
    }
}

impl Custom for Node {
    // The mnemonic depends on the value, so `print` writes it.
    const NAME: &str = "llvm.";

    fn parse(p: &mut Parser) -> Result<Self> {
        Err(p.expected("the name of an attribute"))
    }

    fn print(&self, p: &mut Printer) {
        p.text(self.schema.mnemonic());
        self.print_fields(p);
    }

    fn alias(&self) -> Option<&'static str> {
        self.schema.hoisted.then(|| self.schema.mnemonic())
    }
}

impl Node {
    /// The value of the field `name`.
    pub fn get(&self, name: &str) -> Option<Attr> {
        self.values[self.schema.fields.iter().position(|field| field.name == name)?]
    }

    fn print_fields(&self, p: &mut Printer) {
        let present = self.schema.fields.iter().zip(&self.values).filter_map(|(field, value)| Some((field, (*value)?)));
        match self.schema.shape {
            Shape::NamedOrBare if self.values.iter().all(Option::is_none) => {}
            Shape::Named | Shape::NamedOrBare => p.list("<", ">", present, |p, (field, value)| {
                write!(p, "{} = ", field.name);
                field.kind.print(p, value);
            }),
            Shape::Ordered(open, between, close) => {
                p.text(open);
                for (position, (field, value)) in present.enumerate() {
                    p.text(if position == 0 { "" } else { between });
                    field.kind.print(p, value);
                }
                p.text(close);
            }
        }
    }
}

fn expect_unless_blank(p: &mut Parser, text: &str) -> Result {
    if text.trim().is_empty() { Ok(()) } else { p.expect(text.trim()) }
}

impl Schema {
    fn mnemonic(&self) -> &'static str {
        self.name.strip_prefix("llvm.").unwrap_or(self.name)
    }

    /// The parts of `attr`, if it is of this kind.
    pub fn view(&self, attr: Attr) -> Option<&'static Node> {
        attr.downcast::<Node>().filter(|node| std::ptr::eq(node.schema, self))
    }

    /// Whether `attr` is of this kind.
    pub fn has(&self, attr: Attr) -> bool {
        self.view(attr).is_some()
    }

    /// Whether `attr` is a list of this kind.
    pub fn has_all(&self, attr: Attr) -> bool {
        attr.as_array().is_some_and(|all| all.iter().all(|&one| self.has(one)))
    }

    /// The attribute with the given value for each field.
    pub fn make(&'static self, values: Vec<Option<Attr>>) -> Attr {
        Attr::custom(Node { schema: self, values })
    }

    /// Reads what follows the mnemonic.
    pub fn parse(&'static self, p: &mut Parser) -> Result<Attr> {
        let (location, mut values) = (p.location(), vec![None; self.fields.len()]);
        match self.shape {
            Shape::NamedOrBare if !p.at("<") => {}
            Shape::Named | Shape::NamedOrBare => _ = p.list("<", ">", |p| self.parse_named(p, &mut values))?,
            Shape::Ordered(open, between, close) => {
                expect_unless_blank(p, open)?;
                for (position, field) in self.fields.iter().enumerate() {
                    expect_unless_blank(p, if position == 0 { "" } else { between })?;
                    values[position] = if field.optional && p.at(close) { None } else { Some(field.kind.parse(p)?) };
                }
                expect_unless_blank(p, close)?;
            }
        }
        let fail = |problem: &str| Diagnostic::error(location, format_args!("#{} {problem}", self.name));
        for (field, value) in self.fields.iter().zip(&mut values) {
            if !field.optional && value.is_none() {
                return Err(fail(&format!("needs '{}'", field.name)));
            }
            value.take_if(|value| field.optional && field.kind.is_default(*value));
        }
        (self.check)(&values).map_err(fail)?;
        Ok(self.make(values))
    }

    fn parse_named(&self, p: &mut Parser, values: &mut [Option<Attr>]) -> Result {
        let name = p.peek().text;
        let Some(position) = self.fields.iter().position(|field| field.name == name) else {
            let hint = tahr_ir::suggestion(name, self.fields.iter().map(|field| field.name));
            return Err(p.error(format_args!("#{} has no field {}{hint}", self.name, p.peek())));
        };
        if values[position].is_some() {
            return Err(p.error(format_args!("the field '{name}' is given twice")));
        }
        p.advance();
        p.expect("=")?;
        values[position] = Some(self.fields[position].kind.parse(p)?);
        Ok(())
    }

    /// Reads an attribute of this kind, with or without its name.
    pub fn parse_stripped(&'static self, p: &mut Parser) -> Result<Attr> {
        if p.at_kind(TokenKind::Hash) {
            parse_tested(p, self.name, |attr| self.has(attr))
        } else {
            p.nested(|p| self.parse(p))
        }
    }
}

/// Writes metadata as its alias if it has one, and else without its name.
pub(super) fn print_stripped(p: &mut Printer, attr: Attr) {
    match attr.downcast::<Node>() {
        Some(node) if !node.schema.hoisted => node.print_fields(p),
        _ => p.attr(attr),
    }
}

/// Writes the first part of a `custom<...>` as metadata without its name.
pub const fn stripped(parse: fn(&mut Parser, &mut tahr_ir::ParsedFields) -> Result) -> Directive {
    Directive { parse, print: |p, fields| fields.property(0).into_iter().for_each(|attr| print_stripped(p, attr)) }
}

fn parse_tested(p: &mut Parser, summary: &str, test: impl Fn(Attr) -> bool) -> Result<Attr> {
    let (location, attr) = (p.location(), p.attr()?);
    if test(attr) { Ok(attr) } else { Err(Diagnostic::error(location, format_args!("expected {summary} here"))) }
}

fn parse_dwarf<'a>(p: &mut Parser<'a>, prefix: &str) -> Result<&'a str> {
    if p.peek().text.starts_with(prefix) { p.keyword() } else { Err(p.expected(format_args!("a {prefix}* name"))) }
}

fn parse_operation(p: &mut Parser) -> Result<Attr> {
    let mut text = parse_dwarf(p, "DW_OP_")?.to_string();
    if p.at("(") {
        let arguments = p.list("(", ")", |p| match p.at_integer() {
            true => p.integer::<u64>().map(|number| number.to_string()),
            false => parse_dwarf(p, "DW_ATE_").map(String::from),
        })?;
        text = format!("{text}({})", arguments.join(", "));
    }
    Ok(Attr::string(text))
}

fn parse_bounds(p: &mut Parser) -> Result<Attr> {
    let ty = p.ty()?;
    if !ty.is_integer() {
        return Err(p.error(format_args!("a range needs an integer type, not {ty}")));
    }
    let mut bound = || p.expect(",").and_then(|()| Ok(Attr::integer(ty, p.integer::<tahr_ir::IBig>()?)));
    Ok(Attr::array([bound()?, bound()?]))
}

fn parse_flags(p: &mut Parser, words: Words) -> Result<u32> {
    if !p.at_kind(TokenKind::String) {
        return parse_bits(p, words, "|");
    }
    let location = p.location();
    p.keyword_or_string()?.split('|').map(str::trim).try_fold(0, |bits, name| {
        let found = words.iter().find(|word| word.0 == name);
        Ok(bits | found.ok_or_else(|| Diagnostic::error(location, format_args!("there is no flag '{name}'")))?.1)
    })
}

impl Kind {
    fn is_default(&self, value: Attr) -> bool {
        match self {
            Self::Number(true) | Self::Switch | Self::Flags(_) => value.as_i64() == Some(0),
            Self::Word(words) => value.as_str() == words.first().copied(),
            Self::List(..) => value.as_array().is_some_and(<[_]>::is_empty),
            _ => false,
        }
    }

    fn parse(&self, p: &mut Parser) -> Result<Attr> {
        match *self {
            Self::Attribute(summary, test) => parse_tested(p, summary, test),
            Self::Number(_) => p.integer::<i128>().map(|number| Attr::integer(Type::integer(128), number)),
            Self::Switch if p.at_integer() => p.integer::<u8>().map(|number| Attr::bool(number != 0)),
            Self::Switch => parse_tested(p, "true or false", |attr| attr.as_bool().is_some()),
            Self::Word(words) => {
                let (location, word) = (p.location(), p.keyword_or_string()?);
                let fail = || Diagnostic::error(location, format_args!("expected one of {}", words.join(", ")));
                words.contains(&word).then(|| Attr::string(word)).ok_or_else(fail)
            }
            Self::Dwarf(prefix) => parse_dwarf(p, prefix).map(Attr::string),
            Self::Flags(words) => parse_flags(p, words).map(|bits| i64::from(bits).into_attr()),
            Self::Exact(schema) => schema.parse_stripped(p),
            Self::List("", item, _) => {
                let mut items = vec![item.parse(p)?];
                while p.at(",") && p.peek_second().kind != TokenKind::Word {
                    p.advance();
                    items.push(item.parse(p)?);
                }
                Ok(Attr::array(items))
            }
            Self::List(open, item, close) => p.list(open, close, |p| item.parse(p)).map(Attr::array),
            Self::Operation => parse_operation(p),
            Self::Bounds => parse_bounds(p),
        }
    }

    fn print(&self, p: &mut Printer, value: Attr) {
        let (text, items) = (value.as_str().unwrap_or_default(), value.as_array().unwrap_or_default());
        let number =
            |p: &mut Printer, value: Attr| value.as_int().into_iter().for_each(|int| write!(p, "{}", int.signed()));
        match *self {
            Self::Attribute(..) | Self::Switch => p.attr(value),
            Self::Number(_) => number(p, value),
            Self::Word(_) => p.keyword_or_string(text),
            Self::Dwarf(_) | Self::Operation => p.text(text),
            Self::Flags(words) => p.keyword_or_string(&spell_bits(value.as_i64().unwrap_or(0) as u32, words, "|")),
            Self::Exact(_) => print_stripped(p, value),
            Self::List(open, item, close) => p.list(open, close, items, |p, &value| item.print(p, value)),
            Self::Bounds => {
                items.first().and_then(|bound| bound.ty()).into_iter().for_each(|ty| p.ty(ty));
                p.list(", ", "", items.iter().copied(), number);
            }
        }
    }
}
