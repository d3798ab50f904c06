//! The dialects that text may use.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::{Attr, CustomDef, DialectDef, OpDef, Type, builtin};

/// The registered dialects, and how to read text. It is only read while IR is worked on, so threads share it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Context {
    /// Whether ops, types and attributes of dialects that are not registered are accepted.
    pub allow_unregistered: bool,
    /// Whether values remember their names in the source, and print under them.
    pub keep_names: bool,
    dialects: BTreeMap<&'static str, &'static DialectDef>,
    pub(crate) ops: FxHashMap<&'static str, &'static OpDef>,
    pub(crate) types: FxHashMap<&'static str, &'static CustomDef<Type>>,
    pub(crate) attributes: FxHashMap<&'static str, &'static CustomDef<Attr>>,
}

impl Context {
    /// A context with the builtin dialect alone.
    pub fn new() -> Self {
        let mut context = Self {
            allow_unregistered: false,
            keep_names: false,
            dialects: BTreeMap::new(),
            ops: FxHashMap::default(),
            types: FxHashMap::default(),
            attributes: FxHashMap::default(),
        };
        context.register(&builtin::DIALECT);
        context
    }

    /// Adds a dialect.
    pub fn register(&mut self, dialect: &'static DialectDef) {
        self.dialects.insert(dialect.name, dialect);
        self.ops.extend(dialect.all_ops().map(|def| (def.name, def)));
        self.types.extend(dialect.types.iter().map(|def| (def.name, def)));
        self.attributes.extend(dialect.attributes.iter().map(|def| (def.name, def)));
    }

    /// The dialects in order of name.
    pub fn dialects(&self) -> impl Iterator<Item = &'static DialectDef> {
        self.dialects.values().copied()
    }

    /// The dialect called `name`.
    pub fn dialect(&self, name: &str) -> Option<&'static DialectDef> {
        self.dialects.get(name).copied()
    }

    /// The op called `name`.
    pub fn op(&self, name: &str) -> Option<&'static OpDef> {
        self.ops.get(name).copied()
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}
