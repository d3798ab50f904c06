//! The containers of device code, before and after it is compiled.

use tahr_ir::{Attr, AttrKind, Block, Builder, Directive, Ir, Parser, Printer, Result, SymbolName, TokenKind, ops};

use super::objects::is_target;
use super::{DIALECT, Object, SelectObject};
use crate::fields::is_list_of;
use crate::nvvm;

/// The attribute that a `builtin.module` needs if it holds a `gpu.launch_func`.
pub const CONTAINER_MODULE: &str = "gpu.container_module";

ops! {
    /// Holds kernels and all that they use. It is compiled once for each of its `targets`.
    op Module = "gpu.module" {
        properties: {
            sym_name: SymbolName,
            targets?: &'static [Attr] where ("a list of at least one target", |attr| is_filled_with(attr, is_target)),
            offloadingHandler?: Attr where ("a handler such as #gpu.select_object", is_handler),
        },
        regions: { bodyRegion },
        traits: [
            IsolatedFromAbove, Symbol, SymbolTable, SingleBlock, NonEmptyRegions, NoTerminator, NoRegionArguments,
            GraphRegions,
        ],
        format: "$sym_name (`<` $offloadingHandler^ `>`)? (custom<TARGETS>($targets)^)? attr-dict-with-keyword
                 $bodyRegion",
        verify_regions: verify_targets,
    }

    /// A compiled `gpu.module`, with an object for each target.
    op Binary = "gpu.binary" {
        properties: {
            sym_name: SymbolName,
            offloadingHandler?: Attr where ("a handler such as #gpu.select_object", is_handler),
            objects: &'static [Attr]
                where ("a list of at least one #gpu.object", |attr| is_filled_with(attr, is_object)),
        },
        traits: [Symbol],
        format: "$sym_name custom<HANDLER>($offloadingHandler) attr-dict $objects",
    }
}

fn is_filled_with(attr: Attr, test: fn(Attr) -> bool) -> bool {
    is_list_of(attr, test) && attr.as_array() != Some(&[])
}

fn is_object(attr: Attr) -> bool {
    attr.downcast::<Object>().is_some()
}

fn is_handler(attr: Attr) -> bool {
    attr.downcast::<SelectObject>().is_some() || matches!(attr.kind(), AttrKind::Opaque(..))
}

fn first_object() -> Attr {
    Attr::custom(SelectObject(None))
}

/// A plain `$targets` would read the body as a dictionary.
static TARGETS: Directive = Directive {
    parse: |p, fields| {
        if p.at("[") || p.at_kind(TokenKind::Hash) {
            fields.set_property(0, p.attr()?);
        }
        Ok(())
    },
    print: |p, fields| fields.property(0).into_iter().for_each(|targets| p.attr(targets)),
};

static HANDLER: Directive = Directive {
    parse: |p, fields| {
        fields.set_property(0, if p.at("<") { p.between("<", ">", Parser::attr)? } else { first_object() });
        Ok(())
    },
    print: |p, fields| {
        if let Some(handler) = fields.property(0).filter(|&handler: &Attr| handler != first_object()) {
            p.list("<", ">", [handler], Printer::attr);
        }
    },
};

impl Module {
    /// Creates a module with an empty block.
    pub fn create(b: &mut Builder, name: &str) -> Self {
        let module = Self::build(b, name);
        b.new_block(module.body_region(b), &[]);
        module
    }

    /// The block that holds the symbols.
    pub fn body(self, ir: &Ir) -> Block {
        self.body_region(ir).entry(ir).expect("a module that verifies has a block")
    }
}

impl Binary {
    /// Creates a binary of at least one object. Without a `handler`, the first is loaded.
    pub fn create(b: &mut Builder, name: &str, handler: Option<Attr>, objects: &[Object]) -> Self {
        let objects = Attr::array(objects.iter().copied().map(Attr::custom)).as_array().unwrap_or_default();
        Self::build(b, name, objects).set_offloading_handler(b, Some(handler.unwrap_or_else(first_object)))
    }

    /// The object that the handler chooses, if there is such a one.
    pub fn selected(self, ir: &Ir) -> Option<&'static Object> {
        let mut objects = self.objects(ir).iter().filter_map(|object| object.downcast::<Object>());
        match self.offloading_handler(ir).unwrap_or_else(first_object).downcast::<SelectObject>()?.0 {
            None => objects.next(),
            Some(choice) => match choice.as_i64() {
                Some(position) => objects.nth(position.try_into().ok()?),
                None => objects.rfind(|object| object.target == choice),
            },
        }
    }
}

fn verify_targets(op: Module, ir: &Ir) -> Result {
    let mut targets = op.targets(ir).unwrap_or_default().iter().filter_map(|target| target.downcast::<nvvm::Target>());
    targets.try_for_each(|target| target.verify_module(*op, ir))
}
