//! Undefined behaviour: values and places that a correct program never observes.

use tahr_ir::constraints::ANY;
use tahr_ir::{Attr, Custom, CustomDef, DialectDef, Parser, Printer, Result, custom_property, ops};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("ub")
    .summary("Poison, and code that is never reached.")
    .ops(&[OPS])
    .attributes(&[CustomDef::attr::<PoisonAttr>()])
    .materialize_constant(|b, value, ty| is_poison(value).then(|| Poison::emit(b, ty)));

/// `#ub.poison`, the constant that a poison value folds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PoisonAttr;

impl Custom for PoisonAttr {
    const NAME: &'static str = "ub.poison";

    fn parse(_: &mut Parser) -> Result<Self> {
        Ok(Self)
    }

    fn print(&self, _: &mut Printer) {}
}

custom_property!(PoisonAttr);

/// `#ub.poison`.
pub fn poison() -> Attr {
    Attr::custom(PoisonAttr)
}

/// Whether a constant is `#ub.poison`.
pub fn is_poison(value: Attr) -> bool {
    value.downcast::<PoisonAttr>().is_some()
}

ops! {
    /// A value that may be anything, and that spreads to whatever is computed from it.
    op Poison = "ub.poison" {
        results: { result: ANY },
        properties: { value: PoisonAttr = PoisonAttr },
        traits: [Pure, ConstantLike],
        format: "attr-dict (`<` $value^ `>`)? `:` type($result)",
    }

    /// Ends a block that is never reached.
    op Unreachable = "ub.unreachable" {
        traits: [Terminator],
        format: "attr-dict",
    }
}
