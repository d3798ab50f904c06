//! Declarations of types and attributes.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Expr, Ident, LitStr, Result, Token, Type};

use crate::model::spelling;
use crate::shown_at;
use crate::syntax::{in_braces, in_brackets};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Type,
    Attribute,
}

struct Parameter {
    name: Ident,
    ty: Type,
}

pub struct Custom {
    pub kind: Kind,
    pub name: LitStr,
    attributes: Vec<Attribute>,
    view: Ident,
    parameters: Vec<Parameter>,
    format: Option<LitStr>,
    interfaces: Vec<Expr>,
    verify: Option<Expr>,
    element: Option<Expr>,
    alias: Option<Expr>,
}

/// A step of the syntax.
#[derive(PartialEq)]
enum Item {
    Literal(String),
    Parameter(usize),
    /// Two backquotes, which stand for no space.
    Tight,
}

impl Custom {
    /// Reads `= "name"`, then `{ keys }` or `;`.
    pub fn parse(input: ParseStream, kind: Kind, attributes: Vec<Attribute>, view: Ident) -> Result<Self> {
        input.parse::<Token![=]>()?;
        let mut custom = Self {
            kind,
            name: input.parse()?,
            attributes,
            view,
            parameters: Vec::new(),
            format: None,
            interfaces: Vec::new(),
            verify: None,
            element: None,
            alias: None,
        };
        if input.parse::<Option<Token![;]>>()?.is_none() {
            let keys;
            syn::braced!(keys in input);
            while !keys.is_empty() {
                custom.key(&keys)?;
                if !keys.is_empty() {
                    keys.parse::<Token![,]>()?;
                }
            }
        }
        Ok(custom)
    }

    fn key(&mut self, input: ParseStream) -> Result<()> {
        let key: Ident = input.parse()?;
        input.parse::<Token![:]>()?;
        match (key.to_string().as_str(), self.kind) {
            ("parameters", _) => {
                for parameter in in_braces(input, parameter)? {
                    if self.parameters.iter().any(|other| other.name == parameter.name) {
                        return Err(Error::new(parameter.name.span(), "there is another parameter of this name"));
                    }
                    self.parameters.push(parameter);
                }
            }
            ("interfaces", _) => self.interfaces.extend(in_brackets(input, Expr::parse)?),
            ("format", _) => self.format = Some(input.parse()?),
            ("verify", _) => self.verify = Some(input.parse()?),
            ("element", Kind::Type) => self.element = Some(input.parse()?),
            ("alias", Kind::Attribute) => self.alias = Some(input.parse()?),
            (_, kind) => {
                let own = if kind == Kind::Type { "element" } else { "alias" };
                let message = format!("the keys are `parameters`, `format`, `verify`, `interfaces` and `{own}`");
                return Err(Error::new(key.span(), message));
            }
        }
        Ok(())
    }

    /// The given format, or else `<a, b>`.
    fn format_text(&self) -> String {
        let names: Vec<_> = self.parameters.iter().map(|parameter| format!("${}", spelling(&parameter.name))).collect();
        match &self.format {
            Some(format) => format.value(),
            None if names.is_empty() => String::new(),
            None => format!("`<` {} `>`", names.join(" `,` ")),
        }
    }

    fn items(&self) -> std::result::Result<Vec<Item>, String> {
        let (text, mut items) = (self.format_text(), Vec::new());
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let (item, after) = if let Some(quoted) = rest.strip_prefix('`') {
                let (literal, after) = quoted.split_once('`').ok_or("a backquote is never closed")?;
                (if literal.is_empty() { Item::Tight } else { Item::Literal(literal.into()) }, after)
            } else if let Some(named) = rest.strip_prefix('$') {
                let end = named.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(named.len());
                let (name, after) = named.split_at(end);
                let position = self.parameters.iter().position(|parameter| spelling(&parameter.name) == name);
                (Item::Parameter(position.ok_or_else(|| format!("there is no parameter `${name}`"))?), after)
            } else {
                return Err(format!("expected a `literal` or a $parameter at \"{rest}\""));
            };
            items.push(item);
            rest = after.trim_start();
        }
        for (position, Parameter { name, .. }) in self.parameters.iter().enumerate() {
            if items.iter().filter(|&item| *item == Item::Parameter(position)).count() != 1 {
                return Err(format!("`${}` must stand once", spelling(name)));
            }
        }
        match &items[..] {
            [] => Ok(items),
            [Item::Literal(open), .., Item::Literal(close)] if open == "<" && close == ">" => Ok(items),
            _ => Err("it must start with `<` and end with `>`".into()),
        }
    }

    /// The statements that read the parameters into `self`'s fields, those that write them, and how the text looks.
    fn syntax(&self, ir: &TokenStream) -> Result<(TokenStream, TokenStream, String)> {
        let place = self.format.as_ref().map_or(self.view.span(), LitStr::span);
        let items =
            self.items().map_err(|why| Error::new(place, format!("in the format of `{}`: {why}", self.view)))?;
        let (mut parse, mut print, mut sample) = (TokenStream::new(), TokenStream::new(), String::new());
        let mut is_tight = true;
        for item in items {
            let is_one_of =
                |signs: &str| matches!(&item, Item::Literal(text) if text.len() == 1 && signs.contains(text));
            let space = if is_tight || is_one_of("<>()[]{},") { "" } else { " " };
            is_tight = item == Item::Tight || is_one_of("<([{");
            match item {
                Item::Tight => {}
                Item::Literal(text) => {
                    let spaced = format!("{space}{text}");
                    parse.extend(quote!(__parser.expect(#text)?;));
                    print.extend(quote!(__printer.text(#spaced);));
                    sample += &spaced;
                }
                Item::Parameter(position) => {
                    let Parameter { name, ty } = &self.parameters[position];
                    parse.extend(quote!(let #name = <#ty as #ir::Parameter>::parse_parameter(__parser)?;));
                    print.extend(quote!(__printer.text(#space); <#ty as #ir::Parameter>::print_parameter(&self.#name, __printer);));
                    sample += &format!("{space}${}", spelling(name));
                }
            }
        }
        Ok((parse, print, sample))
    }

    fn expand(&self, ir: &TokenStream) -> Result<TokenStream> {
        let Self { attributes, view, name, interfaces, .. } = self;
        let (parse, print, sample) = self.syntax(ir)?;
        let sample = format!("{}{}{sample}", if self.kind == Kind::Type { '!' } else { '#' }, name.value());
        let summary = format!("\n`{sample}`");
        let doc = crate::table::doc(attributes) + "\n" + &summary;
        let names: Vec<_> = self.parameters.iter().map(|parameter| &parameter.name).collect();
        let fields = self.parameters.iter().map(|Parameter { name, ty }| {
            let doc = format!("`${}`.", spelling(name));
            quote!(#[doc = #doc] pub #name: #ty)
        });
        let body = if names.is_empty() { quote!(;) } else { quote!({ #(#fields),* }) };
        let verify = self.verify.as_ref().map(|hook| {
            let hook = quote_spanned! {shown_at(hook)=>
                let __verify: fn(&Self) -> ::std::result::Result<(), ::std::string::String> = #hook;
            };
            quote! {
                #hook
                __verify(&__value).map_err(|why| #ir::Diagnostic::error(__start, why))?;
            }
        });
        let element = self.element.iter().map(|value| quote!(fn is_element(&self) -> bool { #value }));
        let alias = self.alias.iter().map(|name| quote!(fn alias(&self) -> Option<&'static str> { Some(#name) }));
        let (handle, more) = match self.kind {
            Kind::Type => {
                let constraint = format!("a !{}", name.value());
                let constraint = quote!(#ir::TypeConstraint::new(#constraint, |ty| ty.downcast::<Self>().is_some()));
                let more = quote! {
                    #[allow(dead_code)]
                    impl #view {
                        /// The constraint that accepts this type, with any parameters.
                        pub const ANY: #ir::TypeConstraint = #constraint;
                    }
                };
                (quote!(#ir::Type), more)
            }
            Kind::Attribute => (quote!(#ir::Attr), quote!(#ir::custom_property!(#view);)),
        };
        Ok(quote! {
            #(#attributes)*
            #[doc = #summary]
            #[derive(Clone, Debug, PartialEq, Eq, Hash)]
            pub struct #view #body

            impl #ir::Custom for #view {
                const NAME: &'static str = #name;
                const DOC: &'static str = #doc;
                const INTERFACES: #ir::Interfaces = &[#(&#interfaces),*];

                fn parse(__parser: &mut #ir::Parser) -> #ir::Result<Self> {
                    let __start = __parser.location();
                    #parse
                    let __value = Self { #(#names),* };
                    #verify
                    Ok(__value)
                }

                fn print(&self, __printer: &mut #ir::Printer) {
                    #print
                }

                #(#element)*
                #(#alias)*
            }

            impl From<#view> for #handle {
                fn from(value: #view) -> Self {
                    Self::custom(value)
                }
            }

            #more
        })
    }
}

fn parameter(input: ParseStream) -> Result<Parameter> {
    let name = input.parse::<Ident>().map_err(|error| match input.fork().call(Ident::parse_any) {
        Ok(keyword) => Error::new(keyword.span(), format!("a parameter is a field, so write `r#{keyword}`")),
        Err(_) => error,
    })?;
    input.parse::<Token![:]>()?;
    Ok(Parameter { name, ty: input.parse()? })
}

/// The items for all types or all attributes of an invocation, and their list.
pub fn expand(ir: &TokenStream, kind: Kind, customs: &[&Custom]) -> Result<TokenStream> {
    let mut items = customs.iter().map(|custom| custom.expand(ir)).collect::<Result<TokenStream>>()?;
    let views = customs.iter().map(|custom| &custom.view);
    items.extend((!customs.is_empty()).then(|| match kind {
        Kind::Type => quote! {
            /// The types that are declared here.
            pub(crate) const TYPES: &[#ir::CustomDef<#ir::Type>] = &[#(#ir::CustomDef::ty::<#views>()),*];
        },
        Kind::Attribute => quote! {
            /// The attributes that are declared here.
            pub(crate) const ATTRIBUTES: &[#ir::CustomDef<#ir::Attr>] = &[#(#ir::CustomDef::attr::<#views>()),*];
        },
    }));
    Ok(items)
}
