//! AVX2 and AVX-512 code for the loops that use vectors wider than Cranelift's 128 bits.
//!
//! Such a loop nest becomes a *leaf*: a function that calls nothing, and whose one argument points at a record of the
//! values that go in and come out. Cranelift compiles all that is around it. The emitter knows only the common ops on
//! 32- and 64-bit numbers. It gives up on a nest with any other, which then takes the ordinary way in 128-bit pieces.

mod allocate;
mod builder;
mod code;
mod encode;
mod forms;
mod nest;
mod select;

pub(crate) use nest::Nest;
use rustc_hash::FxHashSet;
use tahr_ir::{Block, DominatorTree, Module, Value};

use crate::codegen::Code;

/// The instructions that leaves may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extension {
    /// With FMA and BMI2.
    Avx2,
    /// The parts F, VL and DQ.
    Avx512,
}

impl Extension {
    /// The widest that this processor has, of at most `bits`.
    #[cfg(target_arch = "x86_64")]
    pub fn of_host(bits: u32) -> Option<Self> {
        use std::arch::is_x86_feature_detected as has;
        let avx2 = has!("avx2") && has!("fma") && has!("bmi2");
        let avx512 = avx2 && has!("avx512f") && has!("avx512vl") && has!("avx512dq");
        let known = [(Self::Avx512, avx512), (Self::Avx2, avx2)];
        known.into_iter().find(|&(extension, present)| present && extension.bits() <= bits).map(|found| found.0)
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn of_host(_bits: u32) -> Option<Self> {
        None
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Avx2 => 256,
            Self::Avx512 => 512,
        }
    }
}

/// A number or a vector in a leaf's record.
pub(crate) struct Field {
    pub value: Value,
    /// Which member, if the value is a struct.
    pub position: Vec<i64>,
    /// Whether the record holds only the number that is in every lane.
    pub is_splat: bool,
    /// How wide each number is. A truth value that goes in is extended to this, a mask with its sign.
    pub width: u32,
    pub offset: u32,
}

/// What a leaf's argument points at.
#[derive(Default)]
pub(crate) struct Record {
    pub inputs: Vec<Field>,
    pub outputs: Vec<Field>,
    pub size: u32,
}

pub(crate) struct Leaf {
    pub name: &'static str,
    pub nest: Nest,
    pub record: Record,
    pub code: Code,
}

/// Compiles the outermost nests that it can among those of the function `name` that use wide vectors.
pub(crate) fn leaves(
    module: &Module,
    name: &str,
    tree: &DominatorTree,
    extension: Extension,
    with_listing: bool,
) -> Vec<Leaf> {
    let ir = &module.ir;
    let is_wide = |value: &Value| {
        value.ty(ir).is_vector() && crate::types::shape(value.ty(ir)).is_ok_and(|shape| shape.bits() > 128)
    };
    let has_wide_op = |block: &Block| block.ops(ir).any(|op| op.operands(ir).iter().any(is_wide));
    let wide: FxHashSet<Block> = tree.preorder().iter().copied().filter(has_wide_op).collect();
    let (mut leaves, mut covered) = (Vec::new(), FxHashSet::default());
    for &header in tree.preorder().iter().take_while(|_| !wide.is_empty()) {
        let nest = if covered.contains(&header) { None } else { Nest::headed_by(header, ir, tree) };
        let Some(nest) = nest.filter(|nest| nest.blocks.iter().any(|block| wide.contains(block))) else { continue };
        let Some((function, record)) = select::select(module, tree, &nest, extension) else { continue };
        let Some(allocated) = allocate::allocate(&function, extension) else { continue };
        let name = tahr_ir::intern(&format!("tahr.wide.{}.{name}", leaves.len()));
        let Some(mut code) = encode::encode(&allocated, with_listing.then_some(name)) else { continue };
        if with_listing {
            // Instructions are shared and moved, so each is said to come from the whole nest.
            let ops = nest.blocks.iter().flat_map(|block| block.ops(ir));
            let origin = tahr_ir::Location::fused(ops.map(|op| op.location(ir)), None);
            code.origins = vec![Some(origin); code.listing.lines().count()];
        }
        covered.extend(nest.blocks.iter().copied());
        leaves.push(Leaf { name, nest, record, code });
    }
    leaves
}
