//! The properties that are sets of flags.

use tahr_ir::{Attr, Parser, Printer, Property, PropertyKind, Result};

tahr_ir::flags_property! {
    /// The liberties that may be taken with a float operation.
    pub struct FastMath = "llvm.fastmath", ", " {
        NONE = 0 => "none", NNAN = 1 => "nnan", NINF = 2 => "ninf", NSZ = 4 => "nsz", ARCP = 8 => "arcp",
        CONTRACT = 16 => "contract", AFN = 32 => "afn", REASSOC = 64 => "reassoc", FAST = 127 => "fast",
    }
}

tahr_ir::flags_property! {
    /// [`Overflow`] as an attribute of its own, which is how earlier releases of MLIR stored it.
    pub struct OverflowAttr = "llvm.overflow", ", " { NONE = 0 => "none", NSW = 1 => "nsw", NUW = 2 => "nuw" }
}

/// Words with their bits; those that stand for several come first.
pub(in crate::llvm) type Words = &'static [(&'static str, u32)];

/// Reads words joined by `separator`.
pub(in crate::llvm) fn parse_bits(p: &mut Parser, words: Words, separator: &str) -> Result<u32> {
    let mut bits = 0;
    loop {
        let names = || words.iter().map(|word| word.0).collect::<Vec<_>>().join(", ");
        let found = words.iter().find(|word| p.at(word.0));
        bits |= found.ok_or_else(|| p.expected(format_args!("one of {}", names())))?.1;
        p.advance();
        if !p.eat(separator) {
            return Ok(bits);
        }
    }
}

/// The words that make up `bits`, joined by `separator`.
pub(in crate::llvm) fn spell_bits(bits: u32, words: Words, separator: &str) -> String {
    let (mut left, mut chosen) = (bits, Vec::new());
    for &(word, part) in words {
        if left & part == part && (part != 0 || bits == 0) {
            chosen.push(word);
            left &= !part;
        }
    }
    chosen.join(separator)
}

/// Declares flags that an op stores as an `i32`.
macro_rules! integer_flags {
    (
        $(#[$doc:meta])* $name:ident, $parse:path, $print:path $(, also $attr:ty)?
        { $($flag:ident = $bits:literal => $word:literal,)* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(u32);

        impl $name {
            $(#[doc = concat!("`", $word, "`")] pub const $flag: Self = Self($bits);)*
            const WORDS: Words = &[$(($word, $bits)),*];

            /// Whether all of `other` are set.
            pub fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl Property for $name {
            const KIND: PropertyKind = PropertyKind::of::<Self>(concat!("an i32 with the bits of", $(" ", $word),*))
                .syntax(
                    |p| $parse(p).map(Self::into_attr),
                    |p, attr| $print(p, Self::from_attr(attr).unwrap_or_default()),
                );

            fn from_attr(attr: Attr) -> Option<Self> {
                $(if let Some(flags) = attr.downcast::<$attr>() {
                    return Some(Self(flags.bits()));
                })?
                let bits = u32::try_from(i32::from_attr(attr)?).ok()?;
                (bits & !(0 $(| $bits)*) == 0).then_some(Self(bits))
            }

            fn into_attr(self) -> Attr {
                self.0.cast_signed().into_attr()
            }
        }
    };
}

integer_flags! {
    /// The kinds of wrapping that make an integer result poison.
    Overflow, parse_overflow, print_overflow, also OverflowAttr {
        NONE = 0 => "none", NSW = 1 => "nsw", NUW = 2 => "nuw",
    }
}

fn parse_overflow(p: &mut Parser) -> Result<Overflow> {
    p.expect("overflow")?;
    p.between("<", ">", |p| parse_bits(p, Overflow::WORDS, ",")).map(Overflow)
}

fn print_overflow(p: &mut Printer, flags: Overflow) {
    write!(p, "overflow<{}>", spell_bits(flags.0, Overflow::WORDS, ", "));
}

integer_flags! {
    /// What the address arithmetic of `llvm.getelementptr` promises.
    GepFlags, parse_gep_flags, print_gep_flags {
        INBOUNDS = 3 => "inbounds", NONE = 0 => "none", INBOUNDS_FLAG = 1 => "inbounds_flag", NUSW = 2 => "nusw",
        NUW = 4 => "nuw",
    }
}

fn parse_gep_flags(p: &mut Parser) -> Result<GepFlags> {
    parse_bits(p, GepFlags::WORDS, "|").map(GepFlags)
}

fn print_gep_flags(p: &mut Printer, flags: GepFlags) {
    p.text(&spell_bits(flags.0, GepFlags::WORDS, "|"));
}
