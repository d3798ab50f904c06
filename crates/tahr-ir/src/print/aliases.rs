//! Hoisting maps, sets and locations out of the ops, under names such as `#map1`.
//!
//! Definitions stand in order of depth, so that each follows those that it uses, then of prefix, then of first use.
//! They are numbered in that order.

use rustc_hash::FxHashMap;

use super::Printer;
use super::attrs::ShowType;
use crate::{Attr, AttrKind, Type, TypeKind, with_stack};

/// A tuple of more types than this gets an alias.
pub(super) const LONGEST_PLAIN_TUPLE: usize = 16;

struct Alias {
    attr: Attr,
    prefix: &'static str,
    number: usize,
    /// The aliases in its definition.
    children: Vec<usize>,
    depth: usize,
    /// Whether its definition may follow the ops, as is so for what only their locations use.
    at_end: bool,
}

#[derive(Default)]
pub(super) struct Aliases {
    all: Vec<Alias>,
    ids: FxHashMap<Attr, usize>,
    counts: FxHashMap<&'static str, usize>,
    /// Each use, in the order that counts as "first", and whether it allows a definition at the end.
    pub(super) uses: Vec<(usize, bool)>,
    order: Vec<usize>,
    /// Whether what is being written may use aliases but not add any.
    only_known: bool,
    /// Whether something was written in full there that may get an alias later.
    missed: bool,
}

fn prefix(attr: Attr) -> Option<&'static str> {
    match attr.kind() {
        AttrKind::AffineMap(_) => Some("map"),
        AttrKind::IntegerSet(_) => Some("set"),
        AttrKind::Location(_) => Some("loc"),
        AttrKind::Distinct(_, inner) if *inner != Attr::unit() => Some("distinct"),
        AttrKind::Type(ty) => {
            matches!(ty.kind(), TypeKind::Tuple(parts) if parts.len() > LONGEST_PLAIN_TUPLE).then_some("!tuple")
        }
        AttrKind::Custom(value) => value.0.alias(),
        _ => None,
    }
}

impl Aliases {
    fn next_number(&mut self, prefix: &'static str) -> usize {
        let count = self.counts.entry(prefix).or_default();
        std::mem::replace(count, *count + 1)
    }
}

impl Printer<'_> {
    /// Writes the alias of `attr` and says so, if it is of a kind that gets one.
    pub(super) fn alias(&mut self, attr: Attr, may_follow: bool) -> bool {
        self.note_alias(attr, may_follow).map(|id| self.alias_name(id)).is_some()
    }

    pub(super) fn note_alias(&mut self, attr: Attr, may_follow: bool) -> Option<usize> {
        let prefix = prefix(attr).filter(|_| !self.options.local)?;
        if self.aliases.only_known {
            self.aliases.missed |= !self.aliases.ids.contains_key(&attr);
            return self.aliases.ids.get(&attr).copied();
        }
        let id = self.aliases.ids.get(&attr).copied().unwrap_or_else(|| self.new_alias(attr, prefix));
        self.aliases.uses.push((id, may_follow));
        Some(id)
    }

    /// Finds the aliases inside `attr` by printing it and taking the text back.
    fn new_alias(&mut self, attr: Attr, prefix: &'static str) -> usize {
        let (length, uses) = (self.out.len(), self.aliases.uses.len());
        with_stack(|| self.definition(attr));
        self.out.truncate(length);
        let aliases = &mut self.aliases;
        let children: Vec<_> = aliases.uses.drain(uses..).map(|child| child.0).collect();
        let depth = children.iter().map(|&child| aliases.all[child].depth + 1).max().unwrap_or(0);
        let number = aliases.next_number(prefix);
        aliases.ids.insert(attr, aliases.all.len());
        aliases.all.push(Alias { attr, prefix, number, children, depth, at_end: true });
        aliases.all.len() - 1
    }

    fn alias_name(&mut self, id: usize) {
        let Alias { prefix, number, .. } = self.aliases.all[id];
        self.out.extend([if prefix.starts_with('!') { "" } else { "#" }, prefix]);
        if number > 0 {
            self.integer(number as i64);
        }
    }

    /// Fixes the order and the numbers, and says whether the text so far no longer fits them.
    pub(super) fn settle_aliases(&mut self) -> bool {
        let aliases = &mut self.aliases;
        let (mut seen, mut order) = (vec![false; aliases.all.len()], Vec::new());
        let mut pending = std::mem::take(&mut aliases.uses);
        pending.reverse();
        while let Some((id, may_follow)) = pending.pop() {
            let alias = &mut aliases.all[id];
            let is_new = !std::mem::replace(&mut seen[id], true);
            order.extend(is_new.then_some(id));
            if is_new || (alias.at_end && !may_follow) {
                alias.at_end = may_follow && alias.prefix == "loc";
                pending.extend(alias.children.iter().rev().map(|&child| (child, alias.at_end)));
            }
        }
        order.sort_by_key(|&id| (aliases.all[id].depth, aliases.all[id].prefix));
        aliases.counts.clear();
        let mut changed = aliases.missed;
        for &id in &order {
            let number = aliases.next_number(aliases.all[id].prefix);
            changed |= std::mem::replace(&mut aliases.all[id].number, number) != number;
        }
        aliases.order = order;
        changed
    }

    /// Writes what an alias stands for.
    fn definition(&mut self, attr: Attr) {
        match attr.as_type().map(Type::kind) {
            Some(TypeKind::Tuple(parts)) => self.tuple(parts),
            _ => self.plain_attr(attr, ShowType::Always),
        }
    }

    /// Writes the definitions that follow the ops, or those that precede them.
    pub(super) fn definitions(&mut self, at_end: bool) {
        for position in 0..self.aliases.order.len() {
            let id = self.aliases.order[position];
            if self.aliases.all[id].at_end == at_end {
                self.alias_name(id);
                self.text(" = ");
                self.definition(self.aliases.all[id].attr);
                self.text("\n");
            }
        }
    }

    /// Puts the definitions before and after the text so far.
    pub(super) fn alias_definitions(&mut self) {
        self.definitions(true);
        let start = self.out.len();
        self.definitions(false);
        if self.out.len() > start {
            let head = self.out.split_off(start);
            self.out.insert_str(0, &head);
            for (_, span) in self.spans.iter_mut().flatten() {
                *span = span.start + head.len()..span.end + head.len();
            }
        }
    }

    /// Writes `attr` with only the aliases that something else calls for.
    pub(super) fn attr_without_new_aliases(&mut self, attr: Attr) {
        self.aliases.only_known = true;
        self.attr(attr);
        self.aliases.only_known = false;
    }
}
