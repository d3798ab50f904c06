//! A whole program: an arena and its outermost op.

use std::collections::BTreeMap;
use std::fmt;

use crate::{
    Block, Builder, Context, Diagnostic, Diagnostics, InsertPoint, Ir, Location, Op, OpState, OpView, PrintOptions,
    Result, builtin,
};

/// A program.
///
/// ```
/// use tahr_ir::{Context, Module};
/// let module = Module::parse(&Context::new(), "module @empty {}", "input.mlir")?;
/// assert_eq!(module.to_string(), "module @empty {\n}\n");
/// # Ok::<(), tahr_ir::Diagnostics>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Module {
    /// The arena.
    pub ir: Ir,
    /// The outermost op, a `builtin.module`.
    pub root: Op,
    /// The blob of each `dense_resource` key: its alignment in four bytes, then the elements.
    pub resources: BTreeMap<&'static str, std::sync::Arc<[u8]>>,
    /// What the text holds for other tools: each owner with its keys, and their values as they were spelled.
    pub external_resources: Vec<(&'static str, Vec<(&'static str, String)>)>,
    /// What the parser accepted but thinks is a mistake.
    pub warnings: Vec<Diagnostic>,
}

impl Module {
    /// An empty module.
    pub fn new(location: Location) -> Self {
        let mut ir = Ir::default();
        let (region, block) = (ir.create_region(), ir.create_block());
        ir.append_block(region, block);
        let mut state = OpState::new(builtin::ModuleOp::DEF, location);
        state.regions.push(region);
        Self {
            root: ir.create(state),
            ir,
            resources: BTreeMap::new(),
            external_resources: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Reads and verifies a program. `file` is the name that locations get.
    pub fn parse(context: &Context, text: &str, file: &str) -> Result<Self, Diagnostics> {
        let module = Self::parse_unverified(context, text, Location::file(file, 1, 1))?;
        module.verify(context)?;
        Ok(module)
    }

    /// Reads a program that starts at `start` of some file. Until it is verified, only its generic form can be printed.
    pub fn parse_unverified(context: &Context, text: &str, start: Location) -> Result<Self, Diagnostics> {
        crate::parse::parse_module(context, text, start)
    }

    /// Checks every op.
    pub fn verify(&self, context: &Context) -> Result<(), Diagnostics> {
        crate::verify(context, &self.ir, self.root)
    }

    /// The block of the outermost op.
    pub fn body(&self) -> Block {
        self.root.regions(&self.ir)[0].entry(&self.ir).expect("a module has a block")
    }

    /// A builder for the end of the module, with the module's location.
    pub fn builder(&mut self) -> Builder<'_> {
        let (point, location) = (InsertPoint::End(self.body()), self.root.location(&self.ir));
        Builder::new(&mut self.ir, point, location)
    }

    /// The program as text.
    pub fn print(&self, options: PrintOptions) -> String {
        crate::print::print_file(&self.ir, self.root, options, Some(self))
    }

    /// The program as text, and the bytes of that text that each op takes up, in the order in which they start.
    /// An op that the syntax around it leaves out has none.
    pub fn print_with_spans(&self, options: PrintOptions) -> (String, Vec<(Op, std::ops::Range<usize>)>) {
        crate::print::print_with_spans(self, options)
    }

    /// Frees what erased ops took, by moving the rest to a new arena. Every handle becomes invalid.
    pub fn compact(&mut self) {
        let mut ir = Ir::default();
        self.root = ir.import(&self.ir, self.root);
        self.ir = ir;
    }
}

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.print(PrintOptions::default()))
    }
}
