//! The yes-or-no facts about an op that the core acts on.

/// A set of facts about a kind of op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits(u32);

macro_rules! traits {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        #[expect(non_upper_case_globals, reason = "op definitions write these under the names that MLIR users know")]
        impl Traits {
            $($(#[$doc])* pub const $name: Self = $value;)*
            const NAMED: &[(&str, Self)] = &[$((stringify!($name), Self::$name)),*];
        }
    };
}

traits! {
    /// It neither reads nor writes memory, and has no other side effect.
    NoMemoryEffect = Self(1);
    /// It cannot trap or loop forever, so it may run where the program would not have run it.
    Speculatable = Self(1 << 1);
    /// Both `NoMemoryEffect` and `Speculatable`.
    Pure = Self::NoMemoryEffect.with(Self::Speculatable);
    /// Its effects are those of the ops inside it, and any that it declares.
    RecursiveEffects = Self(1 << 2);
    /// The order of its operands does not matter.
    Commutative = Self(1 << 3);
    /// It ends a block.
    Terminator = Self(1 << 4);
    /// A terminator that hands its operands to the op around it.
    ReturnLike = Self(1 << 5).with(Self::Terminator);
    /// Its result is a constant: what it folds to, or without a fold its first property.
    ConstantLike = Self(1 << 6);
    /// Its regions use no value from outside, so passes can work on it alone.
    IsolatedFromAbove = Self(1 << 7);
    /// It defines the name in its `sym_name`.
    Symbol = Self(1 << 8);
    /// The names of the symbols directly inside it are unique, and references resolve against them.
    SymbolTable = Self(1 << 9);
    /// Each region has at most one block.
    SingleBlock = Self(1 << 10);
    /// Its blocks need no terminator.
    NoTerminator = Self(1 << 11);
    /// Its regions have no arguments.
    NoRegionArguments = Self(1 << 12);
    /// In its regions a use may precede the definition.
    GraphRegions = Self(1 << 13);
    /// On vectors and tensors it works element by element; all such operands and results have one shape.
    Elementwise = Self(1 << 14);
    /// A function: it has `sym_name`, `function_type`, `arg_attrs` and `res_attrs`, and a body that may be empty.
    FunctionLike = Self(1 << 15).with(Self::Symbol).with(Self::IsolatedFromAbove);
    /// The values defined directly in its regions are valid affine symbols.
    AffineScope = Self(1 << 16);
    /// Stack allocations inside it end when it does.
    AllocationScope = Self(1 << 17);
    /// All operands have one type.
    SameTypeOperands = Self(1 << 18);
    /// All operands and results have one type.
    SameOperandsAndResultType = Self(1 << 19);
    /// Its variadic operands all have the same length, so it needs no `operandSegmentSizes`.
    SameVariadicOperandSize = Self(1 << 20);
    /// Each of its regions has a block.
    NonEmptyRegions = Self(1 << 21);
    /// It changes what the ops inside it do, so they neither equal an op outside nor may be moved out.
    ReinterpretsBody = Self(1 << 22);
    /// Its `verify` bears malformed ops in its regions, so its own faults are reported before theirs.
    VerifiedFirst = Self(1 << 23);
}

impl Traits {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// The names of the members, without those that another one implies.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let members = Self::NAMED.iter().filter(move |named| self.contains(named.1));
        let all = members.clone();
        let is_implied = move |member: Self| all.clone().any(|other| other.1 != member && other.1.contains(member));
        members.filter(move |named| !is_implied(named.1)).map(|named| named.0)
    }

    /// The union.
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether all of `other` are in the set.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}
