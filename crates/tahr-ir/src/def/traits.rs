//! The yes-or-no facts about an op that the core acts on.

/// A set of facts about a kind of op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits(u32);

#[expect(non_upper_case_globals, reason = "these are written in op definitions, under the names that MLIR users know")]
impl Traits {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// It neither reads nor writes memory, and has no other side effect.
    pub const NoMemoryEffect: Self = Self(1);
    /// It cannot trap or loop forever, so it may run where the program would not have run it.
    pub const Speculatable: Self = Self(1 << 1);
    /// Both `NoMemoryEffect` and `Speculatable`.
    pub const Pure: Self = Self::NoMemoryEffect.with(Self::Speculatable);
    /// Its effects are those of the ops inside it, and any that it declares.
    pub const RecursiveEffects: Self = Self(1 << 2);
    /// The order of its operands does not matter.
    pub const Commutative: Self = Self(1 << 3);
    /// It ends a block.
    pub const Terminator: Self = Self(1 << 4);
    /// A terminator that hands its operands to the op around it.
    pub const ReturnLike: Self = Self(1 << 5).with(Self::Terminator);
    /// Its result is a constant: what it folds to, or without a fold its first property.
    pub const ConstantLike: Self = Self(1 << 6);
    /// Its regions use no value from outside, so passes can work on it alone.
    pub const IsolatedFromAbove: Self = Self(1 << 7);
    /// It defines the name in its `sym_name`.
    pub const Symbol: Self = Self(1 << 8);
    /// The names of the symbols directly inside it are unique, and references resolve against them.
    pub const SymbolTable: Self = Self(1 << 9);
    /// Each region has at most one block.
    pub const SingleBlock: Self = Self(1 << 10);
    /// Its blocks need no terminator.
    pub const NoTerminator: Self = Self(1 << 11);
    /// Its regions have no arguments.
    pub const NoRegionArguments: Self = Self(1 << 12);
    /// In its regions a use may precede the definition.
    pub const GraphRegions: Self = Self(1 << 13);
    /// On vectors and tensors it works element by element; all such operands and results have one shape.
    pub const Elementwise: Self = Self(1 << 14);
    /// A function: it has `sym_name`, `function_type`, `arg_attrs` and `res_attrs`, and a body that may be empty.
    pub const FunctionLike: Self = Self(1 << 15).with(Self::Symbol).with(Self::IsolatedFromAbove);
    /// The values defined directly in its regions are valid affine symbols.
    pub const AffineScope: Self = Self(1 << 16);
    /// Stack allocations inside it end when it does.
    pub const AllocationScope: Self = Self(1 << 17);
    /// All operands have one type.
    pub const SameTypeOperands: Self = Self(1 << 18);
    /// All operands and results have one type.
    pub const SameOperandsAndResultType: Self = Self(1 << 19);
    /// Its variadic operands all have the same length, so it needs no `operandSegmentSizes`.
    pub const SameVariadicOperandSize: Self = Self(1 << 20);
    /// Each of its regions has a block.
    pub const NonEmptyRegions: Self = Self(1 << 21);
    /// It changes what the ops inside it do, so they neither equal an op outside nor may be moved out.
    pub const ReinterpretsBody: Self = Self(1 << 22);
    /// Its `verify` bears malformed ops in its regions, so its own faults are reported before theirs.
    pub const VerifiedFirst: Self = Self(1 << 23);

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
