//! Finds what a program uses but does not define.

use std::path::PathBuf;

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
use rustc_hash::FxHashMap;
use tahr_ir::{Diagnostic, Diagnostics, suggestion};

use crate::program::Program;

/// The C library's mathematical part, which this process need not have loaded.
const MATH_LIBRARY: &str = "libm.so.6";

/// Open shared libraries, in the order in which they are searched.
pub(crate) struct Libraries(Vec<Library>);

impl Libraries {
    pub fn open(paths: &[PathBuf]) -> Result<Self, String> {
        // SAFETY: the user asked for these libraries, and so for their initializers.
        let open = |path: &PathBuf| unsafe { Library::open(Some(path), RTLD_LAZY | RTLD_GLOBAL) };
        let refuse = |error| format!("cannot load a shared library: {error}");
        // The loader would look for a bare name everywhere but in the current folder.
        let located = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let mut libraries =
            paths.iter().map(|path| open(&located(path)).map_err(refuse)).collect::<Result<Vec<_>, _>>()?;
        libraries.extend(open(&MATH_LIBRARY.into()));
        libraries.push(Library::this());
        Ok(Self(libraries))
    }

    fn find(&self, name: &str) -> Option<usize> {
        // SAFETY: the symbol is read as a bare address.
        let address = |library: &Library| unsafe { library.get::<*const u8>(name.as_bytes()) }.ok();
        self.0.iter().find_map(address).map(|symbol| symbol.into_raw() as usize)
    }

    /// The address of each symbol that `program` imports, or an error at the first use of each that is missing.
    pub fn resolve(&self, program: &Program) -> Result<FxHashMap<&'static str, usize>, Diagnostics> {
        let runtime: FxHashMap<_, _> =
            tahr_runtime::symbols().map(|(name, address)| (name, address as usize)).collect();
        let (mut addresses, mut errors) = (FxHashMap::default(), Vec::new());
        for (name, location) in program.imports() {
            let found = runtime.get(name).copied().or_else(|| self.find(name));
            match found.or(program.weak_imports.contains(name).then_some(0)) {
                Some(address) => drop(addresses.insert(name, address)),
                None => {
                    let hint = suggestion(name, runtime.keys().copied());
                    let places = "the module, the runtime, the shared libraries and the C library";
                    errors.push(Diagnostic::error(location, format!("'{name}' is undefined in {places}{hint}")));
                }
            }
        }
        Diagnostics(errors).into_result().map(|()| addresses)
    }
}
