//! How arguments and results travel.
//!
//! As in LLVM, each number or vector in a struct is an argument or a result of its own. As in C, a struct of more than
//! 16 bytes is returned through memory that the caller provides, so that C can call whatever returns a memref.

use cranelift_codegen::ir::{self as clif, AbiParam, ArgumentPurpose, Signature, types};
use cranelift_codegen::isa::CallConv;
use tahr_dialects::llvm;
use tahr_ir::{Attr, Type};

use crate::emit::{Element, Emitter, Machine, Parts, Shape, Val, ins};
use crate::types::{Leaf, Types, layout};

/// The largest struct that C returns in integer registers.
const LARGEST_IN_REGISTERS: u64 = 16;

/// The way to call functions of one type.
pub(crate) struct Convention {
    pub signature: Signature,
    /// Whether the first parameter is the address for the result.
    pub returns_in_memory: bool,
}

/// The type of the copy that a parameter with these attributes points at, if it is passed by value.
pub(crate) fn by_value(attributes: Option<&Attr>) -> Option<Type> {
    attributes?.get("llvm.byval")?.as_type()
}

impl Convention {
    pub fn new(
        machine: Machine,
        types: &mut Types,
        parameters: &[Type],
        attributes: &[Attr],
        result: Option<Type>,
    ) -> Result<Self, String> {
        let mut signature = Signature::new(CallConv::SystemV);
        let mut returns_in_memory = false;
        if let Some(ty) = result {
            let leaves = types.leaves(ty)?;
            signature.returns.extend(leaves.iter().flat_map(|leaf| registers(leaf.shape, false)));
            returns_in_memory = !fits_registers(machine, ty, &leaves, &signature.returns);
        }
        if returns_in_memory {
            signature.returns.clear();
            signature.params.push(AbiParam::special(types::I64, ArgumentPurpose::StructReturn));
        }
        for (position, &ty) in parameters.iter().enumerate() {
            let attributes = attributes.get(position);
            let has = |name| attributes.is_some_and(|attributes| attributes.get(name).is_some());
            let purpose = match by_value(attributes) {
                _ if !llvm::is_ptr(ty) => None,
                Some(copied) if machine.x86 => {
                    let size = i32::try_from(layout(copied)?.size.next_multiple_of(8));
                    Some(ArgumentPurpose::StructArgument(size.map_err(|_| "passes too much by value")? as u32))
                }
                _ => (has("llvm.sret") && position == 0 && result.is_none()).then_some(ArgumentPurpose::StructReturn),
            };
            match purpose {
                Some(purpose) => signature.params.push(AbiParam::special(types::I64, purpose)),
                None => {
                    let leaves = types.leaves(ty)?;
                    signature.params.extend(leaves.iter().flat_map(|leaf| registers(leaf.shape, has("llvm.zeroext"))));
                }
            }
        }
        Ok(Self { signature, returns_in_memory })
    }
}

fn fits_registers(machine: Machine, ty: Type, leaves: &[Leaf], registers: &[AbiParam]) -> bool {
    let words =
        |register: &AbiParam| if register.value_type.is_int() { register.value_type.bytes().div_ceil(8) } else { 0 };
    let integers: u32 = registers.iter().map(words).sum();
    let floats = registers.iter().filter(|register| words(register) == 0).count();
    let (most_integers, most_floats) = if machine.x86 { (3, 2) } else { (8, 8) };
    let is_small = llvm::layout_of(ty).is_some_and(|layout| layout.size <= LARGEST_IN_REGISTERS);
    let vectors = leaves.iter().all(|leaf| leaf.shape.is_packed());
    let is_homogeneous = integers == 0 && floats <= 4 && (vectors || !machine.x86);
    integers <= most_integers && floats <= most_floats && (is_small || is_homogeneous)
}

/// Whether the value travels as one `i128`, which has rules of its own for alignment.
fn is_pair(shape: Shape) -> bool {
    shape.lanes == 1 && shape.limbs() == 2
}

/// Whether the value's bits travel in a float register.
fn is_half(shape: Shape) -> bool {
    shape.lanes == 1 && shape.element.is_half()
}

fn registers(shape: Shape, zero_extended: bool) -> impl Iterator<Item = AbiParam> {
    let register = match shape.register() {
        _ if is_pair(shape) => AbiParam::new(types::I128),
        _ if is_half(shape) => AbiParam::new(types::F32),
        ty @ (types::I8 | types::I16) if zero_extended || !shape.is_plain() => AbiParam::new(ty).uext(),
        ty @ (types::I8 | types::I16) => AbiParam::new(ty).sext(),
        ty => AbiParam::new(ty),
    };
    std::iter::repeat_n(register, if is_pair(shape) { 1 } else { shape.registers() })
}

/// The registers that carry `value` to another function.
pub(crate) fn send(value: Val) -> Parts {
    if is_pair(value.shape) {
        Parts::from_slice(&[ins!(value.emitter, iconcat(value.part(0), value.part(1)))])
    } else if is_half(value.shape) {
        value.to_bits().resize(32, false).bitcast(Shape::new(Element::F32, 1)).parts()
    } else {
        value.in_usual_shape().parts()
    }
}

/// The value that the next of `registers` have carried here.
pub(crate) fn receive<'e>(
    emitter: &'e Emitter,
    shape: Shape,
    registers: &mut impl Iterator<Item = clif::Value>,
) -> Val<'e> {
    if is_pair(shape) {
        let (low, high) = ins!(emitter, isplit(registers.next().expect("the signature has it")));
        emitter.value(shape, [low, high]).canonical()
    } else if is_half(shape) {
        emitter.value(Shape::new(Element::F32, 1), registers.take(1)).to_bits().resize(16, false).bitcast(shape)
    } else {
        emitter.value(shape, registers.take(shape.registers())).canonical()
    }
}
