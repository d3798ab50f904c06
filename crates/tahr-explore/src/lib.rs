//! A program after each pass, as one self-contained web page.
//!
//! ```
//! use tahr_explore::Page;
//! use tahr_ir::{Context, Module};
//! use tahr_rewrite::{PassManager, Passes, Pipeline, Report, transforms};
//!
//! let (context, source) = (Context::new(), "module @unused attributes {sym_visibility = \"private\"} {}\nmodule {}");
//! let mut passes = Passes::default();
//! passes.register(transforms::PASSES.iter().copied());
//! let mut module = Module::parse(&context, source, "two.mlir")?;
//! let mut page = Page::new("two.mlir", source);
//! page.add_input(&module);
//! for (pass, single) in Pipeline::parse(&passes, "cse,symbol-dce")?.split() {
//!     page.run_pass(&PassManager::new(&context), pass, &single, &mut module, &mut Report::default())?;
//! }
//! assert!(page.to_html().contains("symbol-dce"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The page's markup, style and script are in `web/`. `web/page.js` starts with the types of the data that it gets.
#![forbid(unsafe_code)]

mod diff;
mod lines;
mod page;

pub use page::Page;
