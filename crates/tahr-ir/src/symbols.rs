//! Symbols: ops that are referred to by name.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Attr, AttrKind, Ir, Op, Traits, intern};

impl Op {
    /// The name that the op defines.
    pub fn symbol_name(self, ir: &Ir) -> Option<&'static str> {
        self.attr(ir, "sym_name")?.as_str()
    }

    /// Whether code outside the module may refer to this symbol.
    pub fn is_public(self, ir: &Ir) -> bool {
        self.attr(ir, "sym_visibility").and_then(Attr::as_str).is_none_or(|visibility| visibility == "public")
    }

    /// The nearest symbol table around the op.
    pub fn symbol_scope(self, ir: &Ir) -> Option<Op> {
        self.ancestors(ir).find(|op| op.has(ir, Traits::SymbolTable))
    }

    /// Every symbol reference in the op's properties and attributes, at any depth of lists and dictionaries.
    pub fn symbol_references(self, ir: &Ir) -> Vec<Attr> {
        let own = self.properties(ir).iter().flatten().chain(self.attributes(ir).iter().map(|entry| &entry.1));
        let (mut pending, mut found): (smallvec::SmallVec<[Attr; 8]>, _) = (own.copied().collect(), Vec::new());
        while let Some(attr) = pending.pop() {
            match attr.kind() {
                AttrKind::Symbol(_) => found.push(attr),
                AttrKind::Array(elements) => pending.extend_from_slice(elements),
                AttrKind::Dictionary(entries) => pending.extend(entries.iter().map(|entry| entry.1)),
                _ => {}
            }
        }
        found
    }
}

/// The symbols directly inside one op, as they were when the table was made or were added through it.
pub struct SymbolTable {
    symbols: FxHashMap<&'static str, Op>,
    next_suffix: usize,
}

impl SymbolTable {
    /// Reads the symbols inside `scope`.
    pub fn new(ir: &Ir, scope: Op) -> Self {
        let mut symbols = FxHashMap::default();
        for op in scope.regions(ir).iter().flat_map(|region| region.ops(ir)) {
            if let Some(name) = op.symbol_name(ir) {
                symbols.entry(name).or_insert(op);
            }
        }
        Self { symbols, next_suffix: 0 }
    }

    /// The op that defines `name`.
    pub fn get(&self, name: &str) -> Option<Op> {
        self.symbols.get(name).copied()
    }

    /// Records a new symbol, or the op that now defines an old one.
    pub fn insert(&mut self, name: &str, op: Op) {
        self.symbols.insert(intern(name), op);
    }

    /// `name`, with a number after it if it is taken.
    pub fn unused_name(&mut self, name: &str) -> &'static str {
        let mut candidate = name.to_string();
        while self.get(&candidate).is_some() {
            candidate = format!("{name}_{}", self.next_suffix);
            self.next_suffix += 1;
        }
        intern(&candidate)
    }

    /// `; did you mean 'x'?` for the symbol that `name` most likely misspells, or nothing.
    pub fn suggestion(&self, name: &str) -> String {
        crate::suggestion(name, self.symbols.keys().copied())
    }
}

/// The tables of many scopes, each read on first use. They hold until an op with regions moves to another scope.
#[derive(Default)]
pub struct SymbolTables {
    tables: FxHashMap<Op, SymbolTable>,
    /// The table around each op that a search has passed, so that deep nests are climbed only once.
    scopes: FxHashMap<Op, Op>,
    labels: FxHashMap<Op, FxHashSet<Attr>>,
}

impl SymbolTables {
    /// The table of `scope`.
    pub fn table(&mut self, ir: &Ir, scope: Op) -> &mut SymbolTable {
        self.tables.entry(scope).or_insert_with(|| SymbolTable::new(ir, scope))
    }

    /// Whether `label` is among the names that `symbol` gives to places inside it. `read` lists those on first use.
    pub fn has_label<L: Iterator<Item = Attr>>(&mut self, symbol: Op, label: Attr, read: impl FnOnce() -> L) -> bool {
        self.labels.entry(symbol).or_insert_with(|| read().collect()).contains(&label)
    }

    fn scope(&mut self, ir: &Ir, user: Op) -> Option<Op> {
        let known = |op: Op| if op.has(ir, Traits::SymbolTable) { Some(op) } else { self.scopes.get(&op).copied() };
        let (passed, scope) = user.ancestors(ir).enumerate().find_map(|(passed, op)| Some((passed, known(op)?)))?;
        self.scopes.extend(user.ancestors(ir).take(passed).map(|op| (op, scope)));
        Some(scope)
    }

    /// The op that `@name` means where `user` stands.
    pub fn lookup(&mut self, ir: &Ir, user: Op, name: &str) -> Option<Op> {
        let scope = self.scope(ir, user)?;
        self.table(ir, scope).get(name)
    }

    /// The op that a reference such as `@outer::@inner` means where `user` stands.
    pub fn resolve(&mut self, ir: &Ir, user: Op, reference: Attr) -> Option<Op> {
        reference.as_symbol()?.iter().try_fold(self.scope(ir, user)?, |scope, name| {
            scope.has(ir, Traits::SymbolTable).then(|| self.table(ir, scope).get(name))?
        })
    }
}
