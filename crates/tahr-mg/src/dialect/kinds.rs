//! The choices that `mg` ops spell as strings.

use tahr_ir::{Attr, Property, PropertyKind};

macro_rules! string_property {
    ($(#[$doc:meta])* $name:ident, $summary:literal { $($(#[$case_doc:meta])* $case:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$case_doc])* $case,)*
        }

        impl Property for $name {
            const KIND: PropertyKind = PropertyKind::of::<Self>($summary);

            fn from_attr(attr: Attr) -> Option<Self> {
                match attr.as_str()? {
                    $($word => Some(Self::$case),)*
                    _ => None,
                }
            }

            fn into_attr(self) -> Attr {
                Attr::string(match self {
                    $(Self::$case => $word,)*
                })
            }
        }
    };
}

string_property! {
    /// One of the four basic operations.
    Arithmetic, r#""add", "sub", "mul" or "div""# {
        /// `+`.
        Add = "add",
        /// `-`.
        Sub = "sub",
        /// `*`.
        Mul = "mul",
        /// `/`.
        Div = "div",
    }
}

impl Arithmetic {
    /// `lhs op rhs`.
    pub fn apply(self, lhs: f64, rhs: f64) -> f64 {
        match self {
            Self::Add => lhs + rhs,
            Self::Sub => lhs - rhs,
            Self::Mul => lhs * rhs,
            Self::Div => lhs / rhs,
        }
    }
}

string_property! {
    /// How the elements along an axis become one.
    Reduction, r#""sum", "max" or "mean""# {
        /// Their sum, which starts at +0.
        Sum = "sum",
        /// The largest; NaN if one is NaN, and negative infinity if there are none.
        Max = "max",
        /// Their sum, divided by their number.
        Mean = "mean",
    }
}
