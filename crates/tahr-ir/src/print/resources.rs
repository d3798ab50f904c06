//! The section between `{-#` and `#-}` that ends a file.

use rustc_hash::FxHashSet;

use super::Printer;
use crate::Module;

impl Printer<'_> {
    /// Writes the blobs that the text so far refers to, and all external resources.
    pub(super) fn resource_section(&mut self, module: &Module) {
        let mut seen = FxHashSet::default();
        let used = self.resources.iter().filter(|&&key| seen.insert(key));
        let blobs: Vec<_> = used.filter_map(|key| module.resources.get_key_value(key)).collect();
        let external: Vec<_> = module.external_resources.iter().filter(|group| !group.1.is_empty()).collect();
        if blobs.is_empty() && external.is_empty() {
            return;
        }
        self.text("\n{-#");
        self.indent += 1;
        if !blobs.is_empty() {
            self.resource_group("dialect_resources", [blobs], |p, blobs| {
                p.resource_group("builtin", blobs, |p, (key, blob)| p.resource(key, |p| p.hex_string(blob)));
            });
            self.text(if external.is_empty() { "" } else { "," });
        }
        if !external.is_empty() {
            self.resource_group("external_resources", external, |p, (owner, entries)| {
                p.resource_group(owner, entries, |p, (key, value)| p.resource(key, |p| p.text(value)));
            });
        }
        self.indent -= 1;
        self.text("\n#-}\n");
    }

    fn resource_group<T>(&mut self, name: &str, items: impl IntoIterator<Item = T>, item: impl Fn(&mut Self, T)) {
        self.resource(name, |p| p.text("{"));
        self.indented(|p| {
            for (position, next) in items.into_iter().enumerate() {
                p.text(if position == 0 { "" } else { "," });
                item(p, next);
            }
        });
        self.newline();
        self.text("}");
    }

    fn resource(&mut self, key: &str, value: impl FnOnce(&mut Self)) {
        self.newline();
        self.keyword_or_string(key);
        self.text(": ");
        value(self);
    }
}
