//! The dialect's attributes, and the lists that its ops keep as properties.

use std::ops::Deref;

use tahr_ir::{AffineMap, Attr, Property, PropertyKind, enum_property};

enum_property! {
    /// How a reduction joins two numbers.
    pub enum CombiningKind = "vector.kind" {
        Add => "add",
        Mul => "mul",
        MinUI => "minui",
        MinSI => "minsi",
        MinNumF => "minnumf",
        MaxUI => "maxui",
        MaxSI => "maxsi",
        MaxNumF => "maxnumf",
        And => "and",
        Or => "or",
        Xor => "xor",
        MaximumF => "maximumf",
        MinimumF => "minimumf",
    }
}

enum_property! {
    /// Whether a contraction keeps a dimension or sums over it.
    pub enum IteratorType = "vector.iterator_type" { Parallel => "parallel", Reduction => "reduction" }
}

enum_property! {
    /// What `vector.print` writes after its value: nothing, a line break, `, `, `( ` or ` )`.
    pub enum Punctuation = "vector.punctuation" {
        None => "no_punctuation",
        NewLine => "newline",
        Comma => "comma",
        Open => "open",
        Close => "close",
    }
}

macro_rules! list_properties {
    ($($(#[$doc:meta])* $name:ident of $item:ty: $summary:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name(pub Vec<$item>);

        impl Deref for $name {
            type Target = [$item];

            fn deref(&self) -> &[$item] {
                &self.0
            }
        }

        impl Property for $name {
            const KIND: PropertyKind = PropertyKind::of::<Self>($summary);

            fn from_attr(attr: Attr) -> Option<Self> {
                attr.as_array()?.iter().map(|&item| Property::from_attr(item)).collect::<Option<_>>().map(Self)
            }

            fn into_attr(self) -> Attr {
                Attr::array(self.0.into_iter().map(Property::into_attr))
            }
        }
    )*};
}

list_properties! {
    /// The type of each loop of a contraction.
    IteratorTypes of IteratorType: "a list of #vector.iterator_type";
    /// The maps from a contraction's loops to the dimensions of `lhs`, `rhs` and `acc`.
    IndexingMaps of &'static AffineMap: "a list of affine maps";
    /// For each dimension of a transfer, whether it is promised to stay inside the buffer.
    InBounds of bool: "a list of true and false";
}
