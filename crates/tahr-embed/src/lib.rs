//! Embeds the static library that Cargo built for a dependency.
//!
//! A crate with `crate-type = ["rlib", "staticlib"]` is archived with all that it depends on before
//! any dependent crate is compiled. Stable Cargo tells no build script where that archive is, but it
//! lies beside the `.rlib` named on the compiler's command line, which a procedural macro can read.

#![forbid(unsafe_code)]

mod archive;
mod command_line;
mod elf;

use proc_macro::{Delimiter, Group, Literal, TokenStream, TokenTree};

/// Expands `static_library!(some_crate)` to an `Option<&'static [u8]>` with that crate's archive,
/// less its debug information and bitcode.
///
/// The crate must be a direct dependency with `crate-type = ["rlib", "staticlib"]`. The value is
/// `None` only where no machine code is made (`cargo check`, `cargo doc`, an editor). In a real
/// build a missing archive is a compile error.
#[proc_macro]
pub fn static_library(input: TokenStream) -> TokenStream {
    match load(input) {
        Ok(Some(bytes)) => call("::core::option::Option::<&'static [u8]>::Some", Literal::byte_string(&bytes)),
        Ok(None) => tokens("::core::option::Option::<&'static [u8]>::None"),
        Err(message) => call("::core::compile_error!", Literal::string(&message)),
    }
}

fn load(input: TokenStream) -> Result<Option<Vec<u8>>, String> {
    let input: Vec<_> = input.into_iter().collect();
    let [TokenTree::Ident(name)] = input.as_slice() else {
        return Err("expected the name of a crate, as in `static_library!(some_crate)`".into());
    };
    let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let arguments = command_line::expand_argument_files(arguments)?;
    let Some(path) = command_line::archive_path(&arguments, &name.to_string())? else {
        return Ok(None);
    };
    let bytes = std::fs::read(&path).map_err(|error| {
        format!("cannot read {}: {error}; `{name}` needs `crate-type = [\"rlib\", \"staticlib\"]`", path.display())
    })?;
    // An archive in a format that is not understood still links; it is only larger.
    Ok(Some(archive::map_members(&bytes, elf::strip).unwrap_or(bytes)))
}

fn tokens(source: &str) -> TokenStream {
    source.parse().expect("fixed text is valid Rust")
}

fn call(callee: &str, argument: Literal) -> TokenStream {
    let mut stream = tokens(callee);
    let arguments = Group::new(Delimiter::Parenthesis, TokenTree::from(argument).into());
    stream.extend([TokenTree::from(arguments)]);
    stream
}
