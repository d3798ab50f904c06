//! Reading declarations.

use std::collections::BTreeMap;

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Expr, Ident, LitStr, Result, Token, Type, braced, bracketed, parenthesized, token};

use crate::custom::{Custom, Kind};

pub struct Input {
    /// The path of `tahr_ir`.
    pub ir: TokenStream,
    pub ops: Vec<Declaration>,
    pub customs: Vec<Custom>,
}

pub struct Declaration {
    pub attributes: Vec<Attribute>,
    pub view: Ident,
    pub name: LitStr,
    pub keys: Keys,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

#[derive(Clone)]
pub enum Constraint {
    None,
    Set(Expr),
    Exact(Expr),
}

#[derive(Clone)]
pub struct Part {
    pub name: Ident,
    pub arity: Arity,
    pub constraint: Constraint,
}

#[derive(Clone)]
pub struct Property {
    pub name: Ident,
    pub optional: bool,
    pub ty: Type,
    pub default: Option<Expr>,
    pub constraint: Option<Expr>,
}

/// `target = source` or `target = map(source)`.
#[derive(Clone)]
pub struct Rule {
    pub target: Ident,
    pub source: Ident,
    pub map: Option<syn::Path>,
}

#[derive(Clone, Default)]
pub struct Keys {
    pub operands: Vec<Part>,
    pub results: Vec<Part>,
    pub regions: Vec<Part>,
    pub successors: Vec<Part>,
    pub properties: Vec<Property>,
    pub traits: Vec<Ident>,
    pub rules: Vec<Rule>,
    pub same_type: Vec<Vec<Ident>>,
    pub parents: Vec<LitStr>,
    /// Each effect's kind, and what it is confined to.
    pub effects: Option<Vec<(Ident, Option<Ident>)>>,
    pub patterns: Vec<Expr>,
    pub interfaces: Vec<Expr>,
    pub format: Option<LitStr>,
    /// The keys whose value is one expression.
    pub single: BTreeMap<String, Expr>,
}

const SINGLE_KEYS: [&str; 10] = [
    "infer",
    "terminator",
    "default_dialect",
    "parse",
    "print",
    "names",
    "verify",
    "verify_regions",
    "verify_symbols",
    "fold",
];

impl Parse for Input {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut ir = TokenStream::new();
        while input.parse::<Option<Token![;]>>()?.is_none() {
            ir.extend([input.parse::<TokenTree>()?]);
        }
        let (mut ops, mut customs, mut families) = (Vec::new(), Vec::new(), BTreeMap::new());
        while !input.is_empty() {
            let (attributes, keyword, view) =
                (input.call(Attribute::parse_outer)?, Ident::parse_any(input)?, input.parse()?);
            if keyword == "op" {
                input.parse::<Token![=]>()?;
                ops.push(Declaration { attributes, view, name: input.parse()?, keys: body(input, &families)? });
            } else if keyword == "family" {
                families.insert(view, body(input, &families)?);
            } else if keyword == "type" {
                customs.push(Custom::parse(input, Kind::Type, attributes, view)?);
            } else if keyword == "attribute" {
                customs.push(Custom::parse(input, Kind::Attribute, attributes, view)?);
            } else {
                return Err(Error::new(keyword.span(), "expected `op`, `family`, `type` or `attribute`"));
            }
        }
        Ok(Self { ir, ops, customs })
    }
}

/// Reads `: Family + Family`, then `{ keys }` or `;`.
fn body(input: ParseStream, families: &BTreeMap<Ident, Keys>) -> Result<Keys> {
    let mut keys = Keys::default();
    let mut more = input.parse::<Option<Token![:]>>()?.is_some();
    while more {
        let name: Ident = input.parse()?;
        keys.add(
            families
                .get(&name)
                .ok_or_else(|| Error::new(name.span(), "no family of this name is declared above"))?
                .clone(),
        );
        more = input.parse::<Option<Token![+]>>()?.is_some();
    }
    if input.parse::<Option<Token![;]>>()?.is_none() {
        in_braces(input, key)?.into_iter().for_each(|own| keys.add(own));
    }
    Ok(keys)
}

impl Keys {
    fn add(&mut self, later: Self) {
        self.operands.extend(later.operands);
        self.results.extend(later.results);
        self.regions.extend(later.regions);
        self.successors.extend(later.successors);
        self.properties.extend(later.properties);
        self.traits.extend(later.traits);
        self.rules.extend(later.rules);
        self.same_type.extend(later.same_type);
        self.parents.extend(later.parents);
        if let Some(effects) = later.effects {
            self.effects.get_or_insert_default().extend(effects);
        }
        self.patterns.extend(later.patterns);
        self.interfaces.extend(later.interfaces);
        if later.format.is_some() || later.single.contains_key("parse") {
            self.format = later.format;
            self.single.remove("parse");
        }
        self.single.extend(later.single);
    }
}

pub fn in_braces<T>(input: ParseStream, item: fn(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let content;
    braced!(content in input);
    Ok(content.parse_terminated(item, Token![,])?.into_iter().collect())
}

pub fn in_brackets<T>(input: ParseStream, item: fn(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let content;
    bracketed!(content in input);
    Ok(content.parse_terminated(item, Token![,])?.into_iter().collect())
}

fn key(input: ParseStream) -> Result<Keys> {
    let (name, mut keys) = (input.parse::<Ident>()?, Keys::default());
    input.parse::<Token![:]>()?;
    match name.to_string().as_str() {
        "operands" => keys.operands = in_braces(input, typed_part)?,
        "results" => keys.results = in_braces(input, typed_part)?,
        "regions" => keys.regions = in_braces(input, part)?,
        "successors" => keys.successors = in_braces(input, part)?,
        "properties" => keys.properties = in_braces(input, property)?,
        "traits" => keys.traits = in_brackets(input, Ident::parse)?,
        "types" => keys.rules = in_braces(input, rule)?,
        "same_type" => keys.same_type.push(in_brackets(input, Ident::parse_any)?),
        "parents" => keys.parents = in_brackets(input, |input| input.parse())?,
        "effects" => keys.effects = Some(in_brackets(input, |input| Ok((input.parse()?, argument(input)?)))?),
        "canonicalize" => keys.patterns = in_brackets(input, Expr::parse)?,
        "interfaces" => keys.interfaces = in_brackets(input, Expr::parse)?,
        "format" => keys.format = Some(input.parse()?),
        known if SINGLE_KEYS.contains(&known) => _ = keys.single.insert(known.into(), input.parse()?),
        _ => return Err(Error::new(name.span(), "ops have no such key; the docs of `ops!` list them")),
    }
    Ok(keys)
}

fn part(input: ParseStream) -> Result<Part> {
    let name = Ident::parse_any(input)?;
    let arity = if input.parse::<Option<Token![?]>>()?.is_some() {
        Arity::Optional
    } else if input.parse::<Option<Token![*]>>()?.is_some() {
        Arity::Variadic
    } else {
        Arity::One
    };
    Ok(Part { name, arity, constraint: Constraint::None })
}

fn typed_part(input: ParseStream) -> Result<Part> {
    let part = part(input)?;
    if input.parse::<Option<Token![=]>>()?.is_some() {
        return Ok(Part { constraint: Constraint::Exact(input.parse()?), ..part });
    }
    input.parse::<Token![:]>()?;
    Ok(Part { constraint: Constraint::Set(input.parse()?), ..part })
}

fn property(input: ParseStream) -> Result<Property> {
    let (name, optional) = (Ident::parse_any(input)?, input.parse::<Option<Token![?]>>()?.is_some());
    input.parse::<Token![:]>()?;
    let ty = input.parse()?;
    let default = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
    let constraint = input.parse::<Option<Token![where]>>()?.map(|_| input.parse()).transpose()?;
    Ok(Property { name, optional, ty, default, constraint })
}

/// Reads `(name)` if it is next.
fn argument(input: ParseStream) -> Result<Option<Ident>> {
    if !input.peek(token::Paren) {
        return Ok(None);
    }
    let content;
    parenthesized!(content in input);
    Ident::parse_any(&content).map(Some)
}

fn rule(input: ParseStream) -> Result<Rule> {
    let target = Ident::parse_any(input)?;
    input.parse::<Token![=]>()?;
    if !input.peek2(token::Paren) && !input.peek2(Token![::]) {
        return Ok(Rule { target, source: Ident::parse_any(input)?, map: None });
    }
    let map = input.call(syn::Path::parse_mod_style)?;
    Ok(Rule { target, source: argument(input)?.ok_or_else(|| input.error("expected `(part)`"))?, map: Some(map) })
}
