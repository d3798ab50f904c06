//! Macros for properties that are one of a few words, or a set of flags.

use crate::{Parser, Printer, Result, TokenKind};

/// Reads one of `words`, bare or quoted, and gives its position.
#[doc(hidden)]
pub fn parse_case(p: &mut Parser, words: &[&str]) -> Result<usize> {
    let token = p.peek();
    let word = if token.kind == TokenKind::String { token.text.trim_matches('"') } else { token.text };
    let position = words.iter().position(|case| *case == word);
    let position = position.ok_or_else(|| p.error(format!("expected one of {}, found {token}", words.join(", "))))?;
    p.advance();
    Ok(position)
}

/// Reads flags joined by `separator`.
#[doc(hidden)]
pub fn parse_flags(p: &mut Parser, cases: &[(&str, u32)], separator: &str) -> Result<u32> {
    let words: smallvec::SmallVec<[&str; 12]> = cases.iter().map(|case| case.0).collect();
    let mut bits = cases[parse_case(p, &words)?].1;
    while p.eat(separator.trim()) {
        bits |= cases[parse_case(p, &words)?].1;
    }
    Ok(bits)
}

/// Writes the cases that make up `bits`, those that stand for several flags first.
#[doc(hidden)]
pub fn print_flags(p: &mut Printer, cases: &[(&str, u32)], separator: &str, bits: u32) {
    let mut left = bits;
    let groups = cases.iter().filter(|case| case.1.count_ones() > 1);
    for &(word, case) in groups.chain(cases.iter().filter(|case| case.1.count_ones() <= 1)) {
        if left & case == case && (case != 0 || bits == 0) {
            p.text(if left == bits { "" } else { separator });
            p.text(word);
            left &= !case;
        }
    }
}

/// Makes a type that implements [`Custom`](crate::Custom) and `Clone` usable as a property. Formats write it without
/// its `#dialect.name`, and read it with or without.
#[macro_export]
macro_rules! custom_property {
    ($name:ty) => {
        impl $crate::Property for $name {
            const KIND: $crate::PropertyKind = $crate::PropertyKind::of::<Self>(<Self as $crate::Custom>::NAME)
                .syntax(|p| p.stripped_attr::<Self>(), |p, attr| p.stripped_attr(attr));

            fn from_attr(attr: $crate::Attr) -> Option<Self> {
                attr.downcast::<Self>().cloned()
            }

            fn into_attr(self) -> $crate::Attr {
                $crate::Attr::custom(self)
            }
        }
    };
}

/// Declares an enum that is a [`Property`](crate::Property), with a word for each case.
///
/// After the name comes how it is stored: `: i64` or `: i32` for an integer attribute; `= "dialect.name"` for the
/// attribute `#dialect.name<word>`; `= "dialect.name" bare` for `#dialect<name word>`. List the last two in the
/// dialect's attributes.
///
/// ```
/// tahr_ir::enum_property! {
///     /// Which way to round.
///     pub enum Rounding: i32 { Down = 0 => "down", Up = 1 => "up" }
/// }
/// assert_eq!(Rounding::Up.word(), "up");
/// ```
#[macro_export]
macro_rules! enum_property {
    ($(#[$meta:meta])* $vis:vis enum $name:ident: $storage:ty { $($cases:tt)* }) => {
        $crate::enum_property!(@declare $(#[$meta])* $vis $name { $($cases)* });

        impl $crate::Property for $name {
            const KIND: $crate::PropertyKind = $crate::PropertyKind::of::<Self>(Self::SUMMARY).syntax(
                |p| Self::parse_word(p).map($crate::Property::into_attr),
                |p, attr| p.keyword_or_string(Self::from_attr(attr).map_or("", Self::word)),
            );

            fn from_attr(attr: $crate::Attr) -> Option<Self> {
                let number = <$storage as $crate::Property>::from_attr(attr)?;
                Self::ALL.iter().copied().find(|&case| case as $storage == number)
            }

            fn into_attr(self) -> $crate::Attr {
                $crate::Property::into_attr(self as $storage)
            }
        }
    };
    ($(#[$meta:meta])* $vis:vis enum $name:ident = $attr:literal { $($cases:tt)* }) => {
        $crate::enum_property!(@declare $(#[$meta])* $vis $name { $($cases)* });
        $crate::enum_property!(@custom $name $attr |p| p.between("<", ">", Self::parse_word), "<{}>",
            concat!("`#", $attr, "<word>`"), { $($cases)* });
    };
    ($(#[$meta:meta])* $vis:vis enum $name:ident = $attr:literal bare { $($cases:tt)* }) => {
        $crate::enum_property!(@declare $(#[$meta])* $vis $name { $($cases)* });
        $crate::enum_property!(@custom $name $attr Self::parse_word, " {}", "Written in the dialect's brackets after its mnemonic", { $($cases)* });
    };
    (@custom $name:ident $attr:literal $parse:expr, $format:literal, $form:expr,
        { $($case:ident $(= $number:literal)? => $word:literal),* $(,)? }) => {
        impl $crate::Custom for $name {
            const NAME: &'static str = $attr;
            const DOC: &'static str = concat!($form, ", with one of", $(" `", $word, "`",)* ".");

            fn parse(p: &mut $crate::Parser) -> $crate::Result<Self> {
                let parse: fn(&mut $crate::Parser) -> $crate::Result<Self> = $parse;
                parse(p)
            }

            fn print(&self, p: &mut $crate::Printer) {
                write!(p, $format, self.word());
            }
        }

        $crate::custom_property!($name);
    };
    (@declare $(#[$meta:meta])* $vis:vis $name:ident { $($case:ident $(= $number:literal)? => $word:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $vis enum $name {
            $(#[doc = concat!("`", $word, "`")] $case $(= $number)?,)*
        }

        impl $name {
            /// Every case.
            pub const ALL: &'static [Self] = &[$(Self::$case),*];
            #[doc(hidden)]
            pub const SUMMARY: &'static str = concat!("one of", $(" ", $word),*);

            /// How the case is written.
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$case => $word,)*
                }
            }

            /// The case that is written `word`.
            pub fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|case| case.word() == word)
            }

            /// Reads a case, bare or quoted.
            pub fn parse_word(p: &mut $crate::Parser) -> $crate::Result<Self> {
                Ok(Self::ALL[$crate::__private::parse_case(p, &[$($word),*])?])
            }
        }

        impl $crate::Parameter for $name {
            fn parse_parameter(p: &mut $crate::Parser) -> $crate::Result<Self> {
                Self::parse_word(p)
            }

            fn print_parameter(&self, p: &mut $crate::Printer) {
                p.keyword_or_string(self.word());
            }
        }
    };
}

/// Declares a set of flags that is a [`Property`](crate::Property), stored as the attribute `#dialect.name<a, b>`.
/// The string after the name joins the flags in print. A case may stand for no flag or for several.
///
/// ```
/// tahr_ir::flags_property! {
///     /// What may be assumed not to wrap.
///     pub struct Overflow = "toy.overflow", ", " { NONE = 0 => "none", NSW = 1 => "nsw", NUW = 2 => "nuw" }
/// }
/// let both = Overflow::NSW | Overflow::NUW;
/// assert_eq!(tahr_ir::Attr::custom(both).to_string(), "#toy.overflow<nsw, nuw>");
/// ```
#[macro_export]
macro_rules! flags_property {
    ($(#[$meta:meta])* $vis:vis struct $name:ident = $attr:literal, $separator:literal {
        $($case:ident = $bits:literal => $word:literal),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        $vis struct $name(u32);

        impl $name {
            $(#[doc = concat!("`", $word, "`")] pub const $case: Self = Self($bits);)*
            /// Each word with its bits.
            pub const CASES: &'static [(&'static str, u32)] = &[$(($word, $bits)),*];

            /// The flags of the given bits; bits that stand for nothing are dropped.
            pub fn from_bits(bits: u32) -> Self {
                Self(Self::CASES.iter().fold(0, |known, case| known | case.1) & bits)
            }

            /// The flags that `word` stands for.
            pub fn from_word(word: &str) -> Option<Self> {
                Self::CASES.iter().find(|case| case.0 == word).map(|case| Self(case.1))
            }

            /// The bits.
            pub fn bits(self) -> u32 {
                self.0
            }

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

        impl std::ops::BitAnd for $name {
            type Output = Self;

            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }

        impl $crate::Custom for $name {
            const NAME: &'static str = $attr;
            const DOC: &'static str = concat!("`#", $attr, "<a", $separator, "b>`, with any of", $(" `", $word, "`",)* ".");

            fn parse(p: &mut $crate::Parser) -> $crate::Result<Self> {
                p.between("<", ">", |p| $crate::__private::parse_flags(p, Self::CASES, $separator)).map(Self)
            }

            fn print(&self, p: &mut $crate::Printer) {
                p.text("<");
                $crate::__private::print_flags(p, Self::CASES, $separator, self.0);
                p.text(">");
            }
        }

        $crate::custom_property!($name);
    };
}
