//! The writer of MLIR's text. This file has the output and the small words; its neighbours have the grammar.

mod affine;
mod aliases;
mod attrs;
mod elements;
mod format;
mod names;
mod ops;
mod resources;
mod types;

use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::LazyLock;

use aliases::Aliases;
pub use format::PrintedFields;
use names::Names;
pub use ops::RegionStyle;
use rustc_hash::FxHashMap;

use crate::{AffineExpr, AffineMap, Attr, IntegerSet, Ir, Location, Module, Op, Type};

/// What to print besides the program's meaning.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Whether every op takes the generic form, which works on IR that does not verify.
    pub generic: bool,
    /// Whether locations are shown.
    pub locations: bool,
    /// Whether maps, sets and locations stay where they are used, and get no aliases.
    pub local: bool,
}

impl PrintOptions {
    /// The options for the generic form.
    pub fn generic() -> Self {
        Self { generic: true, ..Self::default() }
    }
}

/// Text being written, with the names of the values in it. Custom syntax is written through it; `write!` works too.
pub struct Printer<'a> {
    ir: &'a Ir,
    out: String,
    options: PrintOptions,
    indent: usize,
    default_dialect: &'static str,
    names: Names,
    aliases: Aliases,
    distinct: FxHashMap<u64, usize>,
    /// The keys of the resources in use, in order of use.
    resources: Vec<&'static str>,
    /// The bytes of each op, if they are asked for.
    spans: Option<Vec<(Op, Range<usize>)>>,
}

impl<'a> Printer<'a> {
    fn new(ir: &'a Ir, options: PrintOptions) -> Self {
        let (names, aliases, distinct) = Default::default();
        Self {
            ir,
            out: String::new(),
            options,
            indent: 0,
            default_dialect: "builtin",
            names,
            aliases,
            distinct,
            resources: Vec::new(),
            spans: None,
        }
    }

    /// The arena of the ops being printed.
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    /// Writes text as it is.
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// What `write!` calls. Writing cannot fail, so it gives no result.
    pub fn write_fmt(&mut self, text: fmt::Arguments) {
        self.out.write_fmt(text).expect("no value fails to format");
    }

    /// Writes a number.
    pub fn integer(&mut self, value: i64) {
        self.out.push_str(itoa::Buffer::new().format(value));
    }

    /// Starts a new line at the current indentation.
    pub fn newline(&mut self) {
        self.out.push('\n');
        static SPACES: LazyLock<String> = LazyLock::new(|| " ".repeat(1024));
        let (mut missing, spaces) = (2 * self.indent, SPACES.as_str());
        while missing > 0 {
            let piece = &spaces[..missing.min(spaces.len())];
            self.out.push_str(piece);
            missing -= piece.len();
        }
    }

    /// Runs `body` with new lines indented one step more.
    pub fn indented(&mut self, body: impl FnOnce(&mut Self)) {
        self.indent += 1;
        body(self);
        self.indent -= 1;
    }

    /// Writes items with commas between them.
    pub fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut item: impl FnMut(&mut Self, T)) {
        for (position, next) in items.into_iter().enumerate() {
            if position > 0 {
                self.text(", ");
            }
            item(self, next);
        }
    }

    /// Writes items with commas between them, between `open` and `close`.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        items: impl IntoIterator<Item = T>,
        item: impl FnMut(&mut Self, T),
    ) {
        self.text(open);
        self.separated(items, item);
        self.text(close);
    }

    /// Writes bytes in quotes, with escapes.
    pub fn string(&mut self, bytes: &[u8]) {
        self.out.push('"');
        for &byte in bytes {
            match byte {
                b'\\' => self.text("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => write!(self, "\\{byte:02X}"),
            }
        }
        self.out.push('"');
    }

    /// Writes a name bare if it would be read back as one word, and else in quotes.
    pub fn keyword_or_string(&mut self, name: &str) {
        let is_bare = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.'));
        if is_bare { self.text(name) } else { self.string(name.as_bytes()) }
    }

    /// Writes `@name`.
    pub fn symbol_name(&mut self, name: &str) {
        self.text("@");
        self.keyword_or_string(name);
    }

    fn hex_string(&mut self, bytes: &[u8]) {
        self.text("\"0x");
        let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
        self.out.extend(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
        self.text("\"");
    }
}

/// `module` has the resources that follow the ops.
pub(crate) fn print_file(ir: &Ir, root: Op, options: PrintOptions, module: Option<&Module>) -> String {
    let mut p = Printer::new(ir, options);
    file(&mut p, root, module);
    p.out
}

pub(crate) fn print_with_spans(module: &Module, options: PrintOptions) -> (String, Vec<(Op, Range<usize>)>) {
    let mut p = Printer { spans: Some(Vec::new()), ..Printer::new(&module.ir, options) };
    file(&mut p, module.root, Some(module));
    let mut spans = p.spans.unwrap_or_default();
    spans.sort_unstable_by_key(|span| span.1.start);
    (p.out, spans)
}

fn file(p: &mut Printer, root: Op, module: Option<&Module>) {
    p.names = Names::new(p.ir, root, p.options.generic);
    p.op(root);
    // An alias is named when it is first met. Where the order of definition turns out to differ, all is printed again.
    // So it is for distinct attributes, which are numbered from the top of the text.
    if p.settle_aliases() | !p.distinct.is_empty() {
        p.distinct.clear();
        p.definitions(false);
        p.out.clear();
        p.spans.iter_mut().for_each(Vec::clear);
        p.op(root);
    }
    p.text("\n");
    p.alias_definitions();
    module.inspect(|module| p.resource_section(module));
}

impl Op {
    /// The op and all inside it as text. It must verify, unless the form is generic.
    pub fn print(self, ir: &Ir, options: PrintOptions) -> String {
        print_file(ir, self, options, None)
    }
}

fn display(out: &mut fmt::Formatter<'_>, body: impl FnOnce(&mut Printer)) -> fmt::Result {
    static EMPTY: LazyLock<Ir> = LazyLock::new(Ir::default);
    let mut p = Printer::new(&EMPTY, PrintOptions { local: true, ..PrintOptions::default() });
    body(&mut p);
    out.pad(&p.out)
}

macro_rules! displayed {
    ($($ty:ty: |$p:ident, $value:ident| $print:expr;)*) => {$(
        impl fmt::Display for $ty {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                let $value = self;
                display(out, |$p| $print)
            }
        }

        impl fmt::Debug for $ty {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, out)
            }
        }
    )*};
}

displayed! {
    Type: |p, ty| p.ty(*ty);
    Attr: |p, attr| p.attr(*attr);
    Location: |p, location| p.attr((*location).into());
    AffineExpr: |p, expr| p.affine_expr(*expr);
    AffineMap: |p, map| p.affine_map(map);
    IntegerSet: |p, set| p.integer_set(set);
}
