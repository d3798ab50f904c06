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
