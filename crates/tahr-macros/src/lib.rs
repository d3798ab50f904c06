//! The procedural half of `tahr_ir::ops!`, which documents the language. Use that macro, not this crate.
#![forbid(unsafe_code)]

mod format;
mod model;
mod syntax;
mod table;
mod view;

use proc_macro2::TokenStream;
use quote::quote;

/// Expands `path_of_tahr_ir; declarations`.
#[proc_macro]
pub fn define_ops(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse(input).and_then(expand).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand(input: syntax::Input) -> syn::Result<TokenStream> {
    let (ir, mut items, mut tables) = (&input.ir, TokenStream::new(), Vec::new());
    for declaration in input.ops {
        let op = model::Op::new(declaration)?;
        items.extend(table::table(ir, &op)?);
        items.extend(view::view(ir, &op));
        tables.push(op.table_name());
    }
    Ok(quote! {
        #items
        /// The ops that are declared here.
        pub(crate) static OPS: &[&#ir::OpDef] = &[#(&#tables),*];
    })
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
