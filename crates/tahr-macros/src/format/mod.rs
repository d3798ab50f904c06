//! Checking an assembly format against its op, and compiling it to elements with the spaces filled in.

mod grammar;

use grammar::{Field, Item};
use proc_macro2::TokenStream;
use quote::quote;

use crate::model::{Op, Place, spelling};

type Result<T> = std::result::Result<T, String>;

/// Gives an expression of type `&[Element]`.
pub fn compile(ir: &TokenStream, op: &Op, format: &str) -> Result<TokenStream> {
    let items = grammar::parse(op, format)?;
    let mut fields = Vec::new();
    items.iter().for_each(|item| item.bound_fields(&mut fields));
    check(op, &items, &fields)?;
    let is_shown = |part: &(Place, _)| matches!(part.0, Place::Property(_)) && fields.contains(&Field::Part(part.0));
    let shown = op.places().filter(is_shown).map(|part| spelling(part.1)).collect();
    Ok(Compiler { ir, op, shown, space_wanted: true, after_punctuation: false }.list(&items, false))
}

fn check(op: &Op, items: &[Item], fields: &[Field]) -> Result<()> {
    if items.iter().filter(|item| matches!(item, Item::AttrDict { .. })).count() != 1 {
        return Err("there must be one `attr-dict`, outside any group".into());
    }
    for (place, name) in op.places() {
        let all_operands = matches!(place, Place::Operand(_)) && fields.contains(&Field::Operands);
        if !matches!(place, Place::Result(_) | Place::Property(_))
            && !all_operands
            && !fields.contains(&Field::Part(place))
        {
            return Err(format!("`${name}` is missing"));
        }
    }
    if op.has_segments && fields.contains(&Field::Operands) {
        return Err("`operands` cannot be split into several groups of varying size".into());
    }
    let all_of_kind = |place| if matches!(place, Place::Operand(_)) { Field::OperandTypes } else { Field::ResultTypes };
    match op.undetermined(|place| fields.contains(&Field::Type(place)) || fields.contains(&all_of_kind(place))).first()
    {
        Some((_, name)) => Err(format!("the type of `${name}` is not shown, and follows from no rule")),
        None => Ok(()),
    }
}

/// The two flags follow MLIR's rules for spaces, which look only at the format and not at the op.
struct Compiler<'a> {
    ir: &'a TokenStream,
    op: &'a Op,
    shown: Vec<String>,
    space_wanted: bool,
    after_punctuation: bool,
}

impl Compiler<'_> {
    fn field(&self, field: &Field) -> TokenStream {
        let ir = self.ir;
        let variant = match *field {
            Field::Part(Place::Operand(group)) => quote!(Operand(#group)),
            Field::Part(Place::Property(slot)) => quote!(Property(#slot)),
            Field::Part(Place::Region(group)) => quote!(Region(#group)),
            Field::Part(Place::Successor(group)) => quote!(Successor(#group)),
            Field::Part(place @ Place::Result(_)) | Field::Type(place) => {
                let side = place.side(ir);
                quote!(Type(#side))
            }
            Field::Operands => quote!(Operands),
            Field::OperandTypes => quote!(OperandTypes),
            Field::ResultTypes => quote!(ResultTypes),
        };
        quote!(#ir::__private::Field::#variant)
    }

    /// Whether a space goes before `item`.
    fn space_before(&mut self, item: &Item) -> bool {
        let (wanted, after_punctuation) = (self.space_wanted, self.after_punctuation);
        match item {
            Item::Literal(text) => {
                let is_one_of = |signs: &str| text.len() == 1 && signs.contains(text.as_str());
                self.space_wanted = !is_one_of("<({[");
                self.after_punctuation = !text.starts_with(|c: char| c.is_alphabetic() || c == '_');
                wanted && !is_one_of(if after_punctuation { ">)}]," } else { "<>(){}[]," })
            }
            Item::Space(text) => {
                (self.space_wanted, self.after_punctuation) = (false, *text != " ");
                false
            }
            Item::AttrDict { .. } => {
                self.after_punctuation = false;
                false
            }
            Item::Optional { .. } | Item::AnyOrder(_) => false,
            _ => {
                (self.space_wanted, self.after_punctuation) = (true, false);
                wanted || !after_punctuation
            }
        }
    }

    fn list(&mut self, items: &[Item], in_group: bool) -> TokenStream {
        let (ir, mut elements) = (self.ir, Vec::new());
        for (position, item) in items.iter().enumerate() {
            match *item {
                Item::Field(Field::Part(Place::Property(slot)))
                    if in_group && position > 0 && self.op.keys.properties[slot].is_flag() =>
                {
                    elements.push(quote!(Flag(#slot)));
                }
                _ => {
                    elements.extend(self.space_before(item).then(|| quote!(Space(" "))));
                    elements.push(self.element(item));
                }
            }
        }
        quote!(&[#(#ir::__private::Element::#elements),*])
    }

    fn element(&mut self, item: &Item) -> TokenStream {
        match item {
            Item::Literal(text) => quote!(Literal(#text)),
            Item::Space(text) => quote!(Space(#text)),
            Item::Field(field) => {
                let field = self.field(field);
                quote!(Field(#field))
            }
            Item::Qualified(slot) => quote!(Qualified(#slot)),
            Item::FunctionalType(inputs, results) => {
                let (inputs, results) = (self.field(inputs), self.field(results));
                quote!(FunctionalType(#inputs, #results))
            }
            Item::AttrDict { keyword } => {
                let shown = &self.shown;
                quote!(AttrDict { keyword: #keyword, shown: &[#(#shown),*] })
            }
            Item::Optional { anchors, then, otherwise } => {
                let anchors: Vec<_> = anchors.iter().map(|anchor| self.field(anchor)).collect();
                let (then, otherwise) = (self.list(then, true), self.list(otherwise, true));
                quote!(Optional { anchors: &[#(#anchors),*], then: #then, otherwise: #otherwise })
            }
            Item::AnyOrder(clauses) => {
                let clauses = self.list(clauses, false);
                quote!(AnyOrder(#clauses))
            }
            Item::Custom(path, arguments) => {
                let fields = arguments.iter().map(|argument| self.field(&argument.field));
                quote!(Custom(&#path, &[#(#fields),*]))
            }
        }
    }
}
