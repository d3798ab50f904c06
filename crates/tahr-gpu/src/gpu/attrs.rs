//! The attributes that name axes and memories, and those that assign loops to processors.

use tahr_ir::{AffineMap, Custom, Diagnostic, Parser, Printer, Result, enum_property};

use crate::fields;

enum_property! {
    /// An axis of a grid, a cluster or a block.
    pub enum Dimension = "gpu.dim" bare { X => "x", Y => "y", Z => "z" }
}

enum_property! {
    /// The memory that a memref lies in: that of the device, of a block, or of a thread.
    pub enum AddressSpace = "gpu.address_space" { Global => "global", Workgroup => "workgroup", Private => "private" }
}

enum_property! {
    /// An axis, or a digit of the processor's number when all axes are counted as one.
    pub enum MappingId: i64 {
        X => "x", Y => "y", Z => "z",
        Linear0 => "linear_dim_0", Linear1 => "linear_dim_1", Linear2 => "linear_dim_2", Linear3 => "linear_dim_3",
        Linear4 => "linear_dim_4", Linear5 => "linear_dim_5", Linear6 => "linear_dim_6", Linear7 => "linear_dim_7",
        Linear8 => "linear_dim_8", Linear9 => "linear_dim_9",
    }
}

enum_property! {
    /// What runs the rounds of one dimension of an `scf.parallel`.
    pub enum Processor: i64 {
        BlockX => "block_x", BlockY => "block_y", BlockZ => "block_z",
        ThreadX => "thread_x", ThreadY => "thread_y", ThreadZ => "thread_z",
        Sequential => "sequential",
    }
}

macro_rules! mappings {
    ($($attr:ident($case:ty) = $name:literal, $what:literal;)*) => {$(
        #[doc = concat!("`#", $name, "<...>`: assigns a dimension of an `scf.forall` to ", $what, ".")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $attr(pub $case);

        impl Custom for $attr {
            const NAME: &str = $name;

            fn parse(p: &mut Parser) -> Result<Self> {
                p.between("<", ">", <$case>::parse_word).map(Self)
            }

            fn print(&self, p: &mut Printer) {
                write!(p, "<{}>", self.0.word());
            }
        }
    )*};
}

mappings! {
    BlockMapping(MappingId) = "gpu.block", "blocks";
    WarpgroupMapping(MappingId) = "gpu.warpgroup", "groups of four warps";
    WarpMapping(MappingId) = "gpu.warp", "warps";
    ThreadMapping(MappingId) = "gpu.thread", "threads";
    LaneMapping(MappingId) = "gpu.lane", "the lanes of a warp";
    MemorySpaceMapping(AddressSpace) = "gpu.memory_space", "a memory";
}

/// `#gpu.mask<51>`: a bit for each processor that takes part in an `scf.forall`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MappingMask(pub u64);

impl Custom for MappingMask {
    const NAME: &str = "gpu.mask";

    fn parse(p: &mut Parser) -> Result<Self> {
        p.between("<", ">", Parser::integer).map(Self)
    }

    fn print(&self, p: &mut Printer) {
        write!(p, "<{}>", self.0);
    }
}

/// `#gpu.loop_dim_map<...>`: an entry of the `mapping` of an `scf.parallel`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopDimMap {
    /// What runs the rounds.
    pub processor: Processor,
    /// Gives the number of the round from the processor's id.
    pub map: &'static AffineMap,
    /// Gives the number of processors from the number of rounds.
    pub bound: &'static AffineMap,
}

impl LoopDimMap {
    /// One processor for each round.
    pub fn new(processor: Processor) -> Self {
        let identity = AffineMap::identity(1).intern();
        Self { processor, map: identity, bound: identity }
    }
}

impl Custom for LoopDimMap {
    const NAME: &str = "gpu.loop_dim_map";

    fn parse(p: &mut Parser) -> Result<Self> {
        let (location, mut processor, mut map, mut bound) = (p.location(), None, None, None);
        p.between("<", ">", |p| {
            fields::parse(p, &["processor", "map", "bound"], |p, name| {
                match name {
                    "processor" => processor = Some(Processor::parse_word(p)?),
                    "map" => map = Some(p.affine_map()?.intern()),
                    _ => bound = Some(p.affine_map()?.intern()),
                }
                Ok(())
            })
        })?;
        match (processor, map, bound) {
            (Some(processor), Some(map), Some(bound)) => Ok(Self { processor, map, bound }),
            _ => Err(Diagnostic::error(location, "a loop's mapping needs 'processor', 'map' and 'bound'")),
        }
    }

    fn print(&self, p: &mut Printer) {
        write!(p, "<processor = {}, map = ", self.processor.word());
        p.affine_map(self.map);
        p.text(", bound = ");
        p.affine_map(self.bound);
        p.text(">");
    }
}
