//! The one kind of metadata that other dialects' ops have as a property.

use tahr_ir::{Attr, Property, PropertyKind, Type};

use super::node::print_stripped;
use super::schemas::CONSTANT_RANGE;

/// `#llvm.constant_range<i32, 0, 10>`: the integers from `lower` to below `upper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstantRange {
    /// The first integer.
    pub lower: Attr,
    /// The integer after the last, of the same type.
    pub upper: Attr,
}

impl ConstantRange {
    /// The range for values of the integer type `ty`.
    pub fn new(ty: Type, lower: i64, upper: i64) -> Self {
        Self { lower: Attr::integer(ty, lower), upper: Attr::integer(ty, upper) }
    }
}

impl Property for ConstantRange {
    const KIND: PropertyKind =
        PropertyKind::of::<Self>("a #llvm.constant_range").syntax(|p| CONSTANT_RANGE.parse_stripped(p), print_stripped);

    fn from_attr(attr: Attr) -> Option<Self> {
        let &[lower, upper] = CONSTANT_RANGE.view(attr)?.get("bounds")?.as_array()? else { return None };
        Some(Self { lower, upper })
    }

    fn into_attr(self) -> Attr {
        CONSTANT_RANGE.make(vec![Some(Attr::array([self.lower, self.upper]))])
    }
}
