//! Choosing the names of values and blocks, as MLIR does, so that tests written against its output hold.
//!
//! A region is numbered whole before the regions inside it, which are then taken last to first. In custom form each of
//! them goes on from where its parent stopped, so siblings reuse names. In generic form no name is used twice.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::storage::HandleMap;
use crate::{Block, Ir, Op, Region, Value};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Label {
    /// The value is defined outside what is printed.
    #[default]
    Unknown,
    Number(u32),
    /// A position in [`Names::words`].
    Word(u32),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Name {
    pub(super) label: Label,
    /// For a result that shares its label with others, its position among them plus one.
    pub(super) member: u32,
}

#[derive(Default)]
pub(super) struct Names {
    values: Vec<Name>,
    pub(super) blocks: HandleMap<Block, u32>,
    text: String,
    /// Where each word ends in `text`.
    words: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

struct Chooser<'a> {
    ir: &'a Ir,
    generic: bool,
    names: Names,
    next: Counters,
    /// The words in scope: as a set, and in order of choice.
    taken: HashTable<u32>,
    scope: Vec<u32>,
}

impl Names {
    pub(super) fn new(ir: &Ir, root: Op, generic: bool) -> Self {
        let names = Names { values: vec![Name::default(); ir.value_capacity()], ..Names::default() };
        let mut chooser =
            Chooser { ir, generic, names, next: Counters::default(), taken: HashTable::new(), scope: Vec::new() };
        chooser.name_results(root);
        let mut pending: Vec<_> =
            root.regions(ir).iter().map(|&region| (region, chooser.next, chooser.scope.len())).collect();
        while let Some((region, next, scope)) = pending.pop() {
            if !generic {
                chooser.next = next;
            }
            chooser.leave_scope(scope);
            let inner = chooser.name_region(region);
            pending.extend(inner.into_iter().map(|region| (region, chooser.next, chooser.scope.len())));
        }
        chooser.names
    }

    pub(super) fn get(&self, value: Value) -> Name {
        self.values.get(value.index()).copied().unwrap_or_default()
    }

    pub(super) fn word(&self, word: u32) -> &str {
        let start = word.checked_sub(1).map_or(0, |before| self.words[before as usize]);
        &self.text[start..self.words[word as usize]]
    }
}

impl Chooser<'_> {
    fn leave_scope(&mut self, length: usize) {
        for word in self.scope.drain(length..) {
            if let Ok(entry) =
                self.taken.find_entry(FxBuildHasher.hash_one(self.names.word(word)), |&other| other == word)
            {
                entry.remove();
            }
        }
    }

    fn number(&mut self, value: Value) {
        self.names.values[value.index()].label = Label::Number(self.next.value);
        self.next.value += 1;
    }

    /// Gives `value` a name as close to `wish` as the syntax and the names in scope allow.
    fn suggest(&mut self, value: Value, wish: &str) {
        if self.names.get(value).label != Label::Unknown {
            return;
        }
        if wish.is_empty() {
            return self.number(value);
        }
        let names = &mut self.names;
        let start = names.text.len();
        names.text.extend(wish.starts_with(|c: char| c.is_ascii_digit()).then_some('_'));
        for byte in wish.bytes() {
            match byte {
                b' ' => names.text.push('_'),
                _ if byte.is_ascii_alphanumeric() || b"$._-".contains(&byte) => names.text.push(byte.into()),
                _ => names.text.push_str(&format!("{byte:X}")),
            }
        }
        let stem = names.text.len();
        let hash = loop {
            let candidate = &names.text[start..];
            let hash = FxBuildHasher.hash_one(candidate);
            if self.taken.find(hash, |&word| names.word(word) == candidate).is_none() {
                break hash;
            }
            names.text.truncate(stem);
            names.text.extend(["_", itoa::Buffer::new().format(self.next.conflict)]);
            self.next.conflict += 1;
        };
        let word = names.words.len() as u32;
        names.words.push(names.text.len());
        names.values[value.index()].label = Label::Word(word);
        self.taken.insert_unique(hash, word, |&word| FxBuildHasher.hash_one(names.word(word)));
        self.scope.push(word);
    }

    /// Takes the source's names for `values`, then those that `op` wishes for the values that `wanted` accepts.
    fn take_wishes(&mut self, op: Op, values: &[Value], wanted: impl Fn(Value) -> bool) {
        let ir = self.ir;
        values.iter().for_each(|&value| value.source_name(ir).into_iter().for_each(|name| self.suggest(value, name)));
        if let Some(hook) = op.def(ir).names.filter(|_| !self.generic) {
            hook(op, ir, &mut |value, wish| {
                if wanted(value) {
                    self.suggest(value, wish)
                }
            });
        }
    }

    fn name_results(&mut self, op: Op) {
        let (ir, results) = (self.ir, op.results(self.ir));
        let Some(&first) = results.first() else { return };
        self.take_wishes(op, results, |value| value.op(ir) == Some(op));
        if self.names.get(first).label == Label::Unknown {
            self.number(first);
        }
        for pair in results.windows(2) {
            if self.names.get(pair[1]).label == Label::Unknown {
                let before = &mut self.names.values[pair[0].index()];
                before.member = before.member.max(1);
                self.names.values[pair[1].index()] = Name { label: before.label, member: before.member + 1 };
            }
        }
    }

    /// Names what is directly in `region`, and gives the regions of its ops.
    fn name_region(&mut self, region: Region) -> Vec<Region> {
        let (ir, mut inner) = (self.ir, Vec::new());
        if let Some(op) = region.parent(ir) {
            let is_ours = |value: Value| {
                value.op(ir).is_none() && value.block(ir).and_then(|block| block.region(ir)) == Some(region)
            };
            self.take_wishes(op, region.arguments(ir), is_ours);
        }
        for (number, block) in (0..).zip(region.blocks(ir)) {
            self.names.blocks.insert(block, number);
            for &argument in block.arguments(ir) {
                match argument.source_name(ir) {
                    _ if self.names.get(argument).label != Label::Unknown => {}
                    None if number == 0 => {
                        self.next.argument += 1;
                        self.suggest(argument, &format!("arg{}", self.next.argument - 1));
                    }
                    name => self.suggest(argument, name.unwrap_or_default()),
                }
            }
            for op in block.ops(ir) {
                self.name_results(op);
                inner.extend_from_slice(op.regions(ir));
            }
        }
        inner
    }
}
