//! Operations on vectors of any rank.

mod attrs;
mod combine;
mod contract;
mod elements;
mod mask;
mod memory;
mod rearrange;
mod reduce;
mod shape;
mod simplify;
mod slices;
mod transfer;
mod transfer_syntax;
mod utility;

pub use attrs::{CombiningKind, InBounds, IndexingMaps, IteratorType, IteratorTypes, Punctuation};
pub use contract::{Contract, OuterProduct};
pub use elements::{Extract, FromElements, Insert, POISON_INDEX, ToElements};
pub use mask::{ConstantMask, CreateMask, Mask, Yield};
pub use memory::{
    CompressStore, ExpandLoad, Gather, Load, MaskedLoad, MaskedStore, Scatter, Store, TypeCast, has_unit_stride,
};
pub use rearrange::{BitCast, Broadcast, Deinterleave, Interleave, ShapeCast, Shuffle, Transpose};
pub use reduce::{MultiReduction, Reduction, Scan};
pub use slices::{ExtractStridedSlice, InsertStridedSlice, ScalableExtract, ScalableInsert};
use tahr_ir::{CustomDef, DialectDef};
pub use transfer::{Transfer, TransferRead, TransferWrite};
pub use utility::{Fma, Print, Step, VScale};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("vector")
    .summary("Ops on vectors of any rank.")
    .ops(&[
        contract::OPS,
        elements::OPS,
        mask::OPS,
        memory::OPS,
        rearrange::OPS,
        reduce::OPS,
        slices::OPS,
        transfer::OPS,
        utility::OPS,
    ])
    .attributes(&[
        CustomDef::attr::<CombiningKind>(),
        CustomDef::attr::<IteratorType>(),
        CustomDef::attr::<Punctuation>(),
    ])
    .materialize_constant(|b, value, ty| b.constant_of(&crate::arith::DIALECT, value, ty));
