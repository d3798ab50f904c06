//! Reading the assembly-format language.

use super::Result;
use crate::model::{Op, Place};

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Part(Place),
    Type(Place),
    Operands,
    OperandTypes,
    ResultTypes,
}

pub struct Argument {
    pub field: Field,
    /// Whether it is `ref(...)`, which the directive only looks at.
    is_reference: bool,
}

pub enum Item {
    Literal(String),
    Space(&'static str),
    Field(Field),
    Qualified(usize),
    FunctionalType(Field, Field),
    AttrDict { keyword: bool },
    Optional { anchors: Vec<Field>, then: Vec<Item>, otherwise: Vec<Item> },
    AnyOrder(Vec<Item>),
    Custom(syn::Path, Vec<Argument>),
}

impl Item {
    /// Adds the fields that the item reads and writes.
    pub fn bound_fields(&self, fields: &mut Vec<Field>) {
        match self {
            Self::Literal(_) | Self::Space(_) | Self::AttrDict { .. } => {}
            Self::Field(field) => fields.push(*field),
            Self::Qualified(slot) => fields.push(Field::Part(Place::Property(*slot))),
            Self::FunctionalType(inputs, results) => fields.extend([inputs, results]),
            Self::Optional { then, otherwise, .. } => {
                then.iter().chain(otherwise).for_each(|item| item.bound_fields(fields))
            }
            Self::AnyOrder(clauses) => clauses.iter().for_each(|item| item.bound_fields(fields)),
            Self::Custom(_, arguments) => {
                fields.extend(arguments.iter().filter(|one| !one.is_reference).map(|one| one.field))
            }
        }
    }
}

pub fn parse(op: &Op, format: &str) -> Result<Vec<Item>> {
    let mut reader = Reader { op, rest: format.trim_start() };
    let (items, anchors) = reader.items()?;
    if !anchors.is_empty() {
        return Err("`^` belongs inside an optional group".into());
    }
    if reader.rest.is_empty() { Ok(items) } else { Err(reader.expected("an element")) }
}

struct Reader<'a> {
    op: &'a Op,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn expected(&self, what: &str) -> String {
        format!("expected {what} at \"{}\"", self.rest.chars().take(24).collect::<String>())
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.starts_with(text) && !self.take(text.len()).is_empty()
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let value = inside(self)?;
        self.expect(")").map(|()| value)
    }

    /// Reads up to a `)`, a `|` or the end, and gives the items and the fields of those marked `^`.
    fn items(&mut self) -> Result<(Vec<Item>, Vec<Field>)> {
        let (mut items, mut anchors) = (Vec::new(), Vec::new());
        while !self.rest.is_empty() && !self.rest.starts_with([')', '|']) {
            let item = self.item()?;
            if self.eat("^") {
                item.bound_fields(&mut anchors);
            }
            items.push(item);
        }
        Ok((items, anchors))
    }

    fn item(&mut self) -> Result<Item> {
        if let Some(quoted) = self.rest.strip_prefix('`') {
            let length = quoted.find('`').ok_or_else(|| self.expected("a closing backquote"))?;
            return Ok(match self.take(length + 2).trim_matches('`') {
                "" => Item::Space(""),
                " " => Item::Space(" "),
                "\n" | "\\n" => Item::Space("\n"),
                text => Item::Literal(text.into()),
            });
        }
        if self.rest.starts_with('(') {
            self.optional_group()
        } else if self.eat("attr-dict") {
            Ok(Item::AttrDict { keyword: self.eat("-with-keyword") })
        } else if self.eat("functional-type") {
            self.parenthesized(|r| Ok(Item::FunctionalType(r.typed()?, r.expect(",").and_then(|()| r.typed())?)))
        } else if self.eat("oilist") {
            self.parenthesized(Self::clauses)
        } else if self.eat("custom") {
            self.custom()
        } else {
            match (self.rest.starts_with("qualified"), self.field()?) {
                (true, Field::Part(Place::Property(slot))) => Ok(Item::Qualified(slot)),
                (_, Field::Part(Place::Result(_))) => Err("a result can only stand in `type(...)`".into()),
                (_, field) => Ok(Item::Field(field)),
            }
        }
    }

    fn optional_group(&mut self) -> Result<Item> {
        let (then, anchors) = self.parenthesized(Self::items)?;
        let otherwise = if self.eat(":") { self.parenthesized(Self::items)?.0 } else { Vec::new() };
        if anchors.is_empty() {
            return Err("an optional group needs a part marked `^` before any `:`".into());
        }
        self.expect("?").map(|()| Item::Optional { anchors, then, otherwise })
    }

    fn clauses(&mut self) -> Result<Item> {
        let mut clauses = Vec::new();
        while clauses.is_empty() || self.eat("|") {
            let (then, mut anchors) = (self.items()?.0, Vec::new());
            then.iter().for_each(|item| item.bound_fields(&mut anchors));
            if !matches!(then.first(), Some(Item::Literal(_))) {
                return Err("each clause of `oilist` starts with a literal".into());
            }
            clauses.push(Item::Optional { anchors, then, otherwise: Vec::new() });
        }
        Ok(Item::AnyOrder(clauses))
    }

    fn custom(&mut self) -> Result<Item> {
        self.expect("<")?;
        let path = self.take(self.rest.find('>').ok_or_else(|| self.expected("`>`"))?);
        let path = syn::parse_str(path).map_err(|_| format!("`{path}` is not the path of a directive"))?;
        self.expect(">")?;
        self.parenthesized(|r| {
            let mut arguments = Vec::new();
            while !r.rest.starts_with(')') && (arguments.is_empty() || r.eat(",")) {
                let is_reference = r.eat("ref");
                arguments.push(Argument {
                    field: if is_reference { r.parenthesized(Self::field)? } else { r.field()? },
                    is_reference,
                });
            }
            Ok(Item::Custom(path, arguments))
        })
    }

    fn field(&mut self) -> Result<Field> {
        if self.eat("qualified") {
            self.parenthesized(Self::field)
        } else if self.eat("type") {
            self.parenthesized(Self::typed)
        } else if self.eat("operands") {
            Ok(Field::Operands)
        } else if self.eat("$") {
            let name = self.take(self.rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(self.rest.len()));
            self.op.find(name).map(Field::Part).ok_or_else(|| format!("the op has no part `${name}`"))
        } else {
            Err(self.expected("an element"))
        }
    }

    /// Reads what may stand in `type(...)`, and gives its types.
    fn typed(&mut self) -> Result<Field> {
        if self.eat("results") {
            return Ok(Field::ResultTypes);
        }
        match self.field()? {
            Field::Operands => Ok(Field::OperandTypes),
            Field::Part(place @ (Place::Operand(_) | Place::Result(_))) => Ok(Field::Type(place)),
            _ => Err("only operands and results have a `type(...)`".into()),
        }
    }
}
