//! How a number or a vector is spread over registers.

use cranelift_codegen::ir::{Type, types};

/// A scalar type. A pointer is an integer of 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Int(u32),
    F16,
    BF16,
    F32,
    F64,
}

impl Element {
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    pub fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::BF16)
    }

    pub fn is_float(self) -> bool {
        !matches!(self, Self::Int(_))
    }
}

/// A number, or a vector of several. A vector of one lane is a number.
///
/// - An integer of up to 64 bits sits in the next larger machine integer, with zeros above it. Half floats are bits.
/// - A *wide* integer is a row of 64-bit limbs, the lowest first. A vector of them is one row after another.
/// - Any other vector is *packed* into 128-bit registers. Lanes past its end hold anything.
/// - A *mask* is a packed vector of `i1`. Its lanes are all ones or all zeros, and as wide as whatever was compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub element: Element,
    pub lanes: u32,
    /// The machine type of one lane or limb.
    pub container: Type,
}

impl Shape {
    pub const BOOL: Self = Self { element: Element::Int(1), lanes: 1, container: types::I8 };
    pub const WORD: Self = Self { element: Element::Int(64), lanes: 1, container: types::I64 };

    /// The usual shape of a type. Only masks have others.
    pub fn new(element: Element, lanes: u32) -> Self {
        let container = match element {
            Element::F32 => types::F32,
            Element::F64 => types::F64,
            Element::Int(1) if lanes > 1 => integer_container(128 / lanes.next_power_of_two()),
            _ => integer_container(element.width()),
        };
        Self { element, lanes, container }
    }

    pub fn with_element(self, element: Element) -> Self {
        Self::new(element, self.lanes)
    }

    /// The same elements in another number. A mask keeps its container.
    pub fn with_lanes(self, lanes: u32) -> Self {
        if self.is_mask() && lanes > 1 { Self { lanes, ..self } } else { Self::new(self.element, lanes) }
    }

    /// The shape of a comparison of two such values.
    pub fn truth(self) -> Self {
        let mask = Self { element: Element::Int(1), lanes: self.lanes, container: self.container.as_int() };
        if self.is_packed() { mask } else { self.with_element(Element::Int(1)) }
    }

    pub fn width(self) -> u32 {
        self.element.width()
    }

    /// How many bits all lanes have together.
    pub fn bits(self) -> u32 {
        self.width() * self.lanes
    }

    pub fn is_wide(self) -> bool {
        self.width() > 64
    }

    pub fn is_packed(self) -> bool {
        self.lanes > 1 && !self.is_wide()
    }

    pub fn is_mask(self) -> bool {
        self.lanes > 1 && self.width() == 1
    }

    /// Whether the registers hold the very bytes that memory does.
    pub fn is_plain(self) -> bool {
        self.width() == self.container.bits()
    }

    pub fn limbs(self) -> usize {
        self.width().div_ceil(64) as usize
    }

    pub fn lanes_per_register(self) -> u32 {
        128 / self.container.bits()
    }

    pub fn register(self) -> Type {
        if self.is_packed() { vector_of(self.container) } else { self.container }
    }

    pub fn registers(self) -> usize {
        if self.is_packed() {
            self.lanes.div_ceil(self.lanes_per_register()) as usize
        } else {
            self.lanes as usize * self.limbs()
        }
    }
}

fn integer_container(width: u32) -> Type {
    Type::int(width.next_power_of_two().clamp(8, 64) as u16).expect("a power of two from 8 to 64")
}

/// The 128-bit vector of a lane type.
pub(super) fn vector_of(lane: Type) -> Type {
    lane.by(128 / lane.bits()).expect("lanes have 8 to 64 bits")
}
