//! The procedural half of `tahr_ir::ops!`, which documents the language. Use that macro, not this crate.
#![forbid(unsafe_code)]

mod custom;
mod format;
mod model;
mod syntax;
mod table;
mod view;

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, LitStr};

/// Expands `path_of_tahr_ir; declarations`.
#[proc_macro]
pub fn define_ops(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse(input).and_then(expand).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand(input: syntax::Input) -> syn::Result<TokenStream> {
    let (ir, mut items, mut tables) = (&input.ir, TokenStream::new(), Vec::new());
    items.extend(check_names(input.ops.iter().map(|op| &op.name))?);
    let needs_ops = !input.ops.is_empty() || input.customs.is_empty();
    for declaration in input.ops {
        let op = model::Op::new(declaration)?;
        items.extend(table::table(ir, &op)?);
        items.extend(view::view(ir, &op));
        tables.push(op.table_name());
    }
    items.extend(needs_ops.then(|| {
        quote! {
            /// The ops that are declared here.
            pub(crate) static OPS: &[&#ir::OpDef] = &[#(&#tables),*];
        }
    }));
    for kind in [custom::Kind::Type, custom::Kind::Attribute] {
        let customs: Vec<_> = input.customs.iter().filter(|custom| custom.kind == kind).collect();
        items.extend(check_names(customs.iter().map(|custom| &custom.name))?);
        items.extend(custom::expand(ir, kind, &customs)?);
    }
    Ok(items)
}

/// Refuses malformed and repeated names. Only the compiler can see the dialect's name, so it gets that check.
fn check_names<'a>(names: impl Iterator<Item = &'a LitStr>) -> syn::Result<TokenStream> {
    let mut seen = HashSet::new();
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c));
    let check = |name: &LitStr| {
        let text = name.value();
        if !text.contains('.') || !text.split('.').all(is_word) {
            return Err(Error::new(name.span(), "a name is `dialect.mnemonic`, of letters, digits and `_`"));
        } else if !seen.insert(text) {
            return Err(Error::new(name.span(), "this name is declared above"));
        }
        Ok(quote_spanned! {shown_at(name)=>
            const _: () = ::core::assert!(DIALECT.owns(#name), "the name must start with that of `DIALECT`");
        })
    };
    names.map(check).collect()
}

/// A span for generated code whose errors belong to the user's `tokens`.
fn shown_at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

#[cfg(test)]
mod tests {
    fn fault(keys: &str) -> String {
        let text = format!(r#"ir; op A = "x.a" {{ operands: {{ a: ANY, b*: ANY }}, results: {{ r: ANY }}, {keys} }}"#);
        syn::parse_str(&text).and_then(super::expand).err().map(|error| error.to_string()).unwrap_or_default()
    }

    #[test]
    fn mistakes_are_compile_errors() {
        assert_eq!(fault(r#"same_type: [a, b, r], format: "$a (`,` $b^)? attr-dict `:` type($r)""#), "");
        for (keys, words) in [
            ("colour: red", "no such key"),
            ("regions: { a }", "another part of this name"),
            ("types: { r = c }", "no such operand, result or property"),
            ("effects: [smell(a)]", "an effect is"),
            ("parse: f", "go together"),
            (r#"format: "operands `:` functional-type(operands, results)""#, "one `attr-dict`"),
            (r#"format: "$a attr-dict `:` functional-type(operands, results)""#, "`$b` is missing"),
            (r#"format: "operands attr-dict `:` type(operands)""#, "the type of `$r` is not shown"),
            (r#"format: "$c attr-dict""#, "no part `$c`"),
            (r#"format: "$r attr-dict""#, "only stand in `type(...)`"),
            (r#"format: "$a (`,` $b)? attr-dict""#, "needs a part marked `^`"),
            (r#"format: "$a `, attr-dict""#, "a closing backquote"),
        ] {
            assert!(fault(keys).contains(words), "{keys}: {}", fault(keys));
        }
    }
}
