//! From one `llvm.func` to one Cranelift function.
//!
//! A value of the IR becomes a row of [`Val`]s, one for each number or vector in it, so that building and taking apart
//! a struct costs no instruction. Blocks are visited in the order of the dominator tree.

mod arithmetic;
mod calls;
mod control;
mod leaves;
mod memory;
mod predicated;
mod rotation;
mod stack;
mod variadic;
mod vectors;

use std::rc::Rc;

pub(crate) use arithmetic::{extremum, relaxed};
use cranelift_codegen::ir as clif;
pub(crate) use memory::is_atomic;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use tahr_dialects::llvm;
use tahr_ir::{Attr, Block, DominatorTree, Ir, Op, Result, Type, Value};

use crate::abi::Convention;
use crate::emit::{Emitter, Reference, References, Shape, Val};
use crate::image::Image;
use crate::program::Unit;
use crate::types::{self, Leaf, Types};
use crate::wide;

/// The numbers and vectors that make up a value.
type Row<'e> = SmallVec<[Val<'e>; 2]>;

/// What became of an op: its result, or nothing if it is not of the family that was asked. An error is the rest of a
/// sentence about the op.
type Outcome<'e> = Result<Option<Row<'e>>, String>;

fn one(value: Val<'_>) -> Outcome<'_> {
    Ok(Some(smallvec![value]))
}

fn nothing<'e>() -> Outcome<'e> {
    Ok(Some(Row::new()))
}

struct Translator<'e> {
    unit: &'e Unit<'e>,
    ir: &'e Ir,
    emitter: &'e Emitter,
    types: Types,
    values: FxHashMap<Value, Row<'e>>,
    blocks: FxHashMap<Block, clif::Block>,
    /// The leaf that each block belongs to, if any.
    in_leaves: FxHashMap<Block, &'e wide::Leaf>,
    rotations: rotation::Rotations,
    frame: stack::Frame<'e>,
    /// Where the caller wants the result, if not in registers.
    result_address: Option<Val<'e>>,
    /// The list that `vastart` copies.
    variadic_list: Option<Val<'e>>,
}

/// Translates a function that has a body, with calls in place of the nests that are `leaves`.
pub(crate) fn translate(
    unit: &Unit,
    function: llvm::Func,
    tree: &DominatorTree,
    leaves: &[wide::Leaf],
) -> Result<(clif::Function, References)> {
    let (ir, mut types) = (&unit.module.ir, Types::default());
    let (ty, body) = (function.function_type(ir), function.body(ir));
    let attributes = function.arg_attrs(ir).unwrap_or_default();
    let mut convention = Convention::new(unit.machine, &mut types, &ty.params, attributes, ty.result)
        .map_err(|message| function.error(ir, message))?;
    let fixed = ty.variadic.then(|| variadic::open_signature(unit.machine, &mut convention.signature));
    let (emitter, parameters) = Emitter::new(unit.machine, convention.signature, function.location(ir));
    if unit.keeps_origins {
        emitter.keep_origins();
    }
    let in_leaves: FxHashMap<_, _> =
        leaves.iter().flat_map(|leaf| leaf.nest.blocks.iter().map(move |&block| (block, leaf))).collect();
    let may_rotate = |header| unit.optimize && !in_leaves.contains_key(&header);
    let rotations = rotation::Rotations::find(ir, tree, may_rotate);
    let mut translator = Translator {
        unit,
        ir,
        emitter: &emitter,
        types,
        values: Default::default(),
        blocks: Default::default(),
        in_leaves,
        rotations,
        frame: stack::Frame::plan(&emitter, ir, body),
        result_address: None,
        variadic_list: fixed.map(|fixed| variadic::save_registers(&emitter, fixed, &parameters)),
    };
    translator.receive_arguments(function, convention.returns_in_memory, parameters)?;
    tree.preorder().iter().try_for_each(|&block| translator.block(block))?;
    drop(translator);
    Ok(emitter.finish())
}

impl<'e> Translator<'e> {
    fn row(&self, value: Value) -> &Row<'e> {
        &self.values[&value]
    }

    /// An operand that is a number or a vector.
    fn operand(&self, op: Op, position: usize) -> Val<'e> {
        self.row(op.operand(self.ir, position))[0]
    }

    /// The first operands, which are numbers or vectors.
    fn operands<const N: usize>(&self, op: Op) -> [Val<'e>; N] {
        std::array::from_fn(|position| self.operand(op, position))
    }

    fn result_shape(&self, op: Op) -> Result<Shape, String> {
        types::shape(op.result(self.ir).ty(self.ir))
    }

    fn leaves(&mut self, value: Value) -> Result<Rc<[Leaf]>, String> {
        self.types.leaves(value.ty(self.ir))
    }

    /// A property that is a count or a position.
    fn number(&self, op: Op, name: &str) -> Result<u32, String> {
        let number = op.attr(self.ir, name).and_then(Attr::as_i64).and_then(|number| number.try_into().ok());
        number.ok_or_else(|| format!("has a '{name}' that is out of range"))
    }

    /// Translates an op that is not a terminator.
    fn op(&mut self, op: Op) -> Result {
        self.emitter.location.set(op.location(self.ir));
        self.compute(op).map_err(|message| op.error(self.ir, message))
    }

    fn compute(&mut self, op: Op) -> Result<(), String> {
        let result = op.results(self.ir).first().copied();
        let leaves = result.map(|result| self.leaves(result)).transpose()?;
        let name = op.name(self.ir).trim_start_matches("llvm.");
        let families = [
            Self::structure,
            Self::integer,
            Self::memory,
            Self::float,
            Self::cast,
            Self::vector,
            Self::call,
            Self::stack,
            Self::variadic,
        ];
        let row = families.into_iter().find_map(|family| family(self, op, name).transpose());
        let row = row.ok_or("is not supported by the CPU back end")??;
        if let (Some(result), Some(leaves)) = (result, leaves) {
            let kind = |shape: Shape| (shape.element, shape.lanes);
            if !row.iter().map(|value| kind(value.shape)).eq(leaves.iter().map(|leaf| kind(leaf.shape))) {
                return Err("has a result type that does not go with its operands".into());
            }
            self.values.insert(result, row);
        }
        Ok(())
    }

    /// Constants, and the ops that only pass values on.
    fn structure(&mut self, op: Op, name: &str) -> Outcome<'e> {
        let ir = self.ir;
        let position = || op.attr(ir, "position").and_then(|position| position.as_dense_array(Type::i64()));
        Ok(Some(match name {
            "mlir.constant" => {
                let (value, ty) = (op.attr(ir, "value").ok_or("has no value")?, op.result(ir).ty(ir));
                self.constant(&Image::of_attribute(value, ty, self.unit.module)?, ty)?
            }
            "mlir.zero" | "mlir.undef" | "mlir.poison" | "intr.is.constant" => {
                self.constant(&Image::default(), op.result(ir).ty(ir))?
            }
            "extractvalue" => {
                let container = op.operand(ir, 0);
                let range = self.types.member_leaves(container.ty(ir), position().unwrap_or_default());
                Row::from_slice(&self.row(container)[range])
            }
            "insertvalue" => {
                let container = op.operand(ir, 0);
                let range = self.types.member_leaves(container.ty(ir), position().unwrap_or_default());
                // Moved if it can be, so that a chain of insertions takes linear time.
                let is_last_use = container.single_use(ir).is_some() && container.op(ir).is_some();
                let moved = if is_last_use && container.block(ir) == op.block(ir) {
                    self.values.remove(&container)
                } else {
                    None
                };
                let mut row = moved.unwrap_or_else(|| self.row(container).clone());
                row[range].copy_from_slice(self.row(op.operand(ir, 1)));
                row
            }
            "select" => {
                let (condition, [chosen, otherwise]) =
                    (self.operand(op, 0), [1, 2].map(|at| self.row(op.operand(ir, at))));
                chosen.iter().zip(otherwise).map(|(&chosen, &otherwise)| condition.select(chosen, otherwise)).collect()
            }
            "freeze"
            | "addrspacecast"
            | "intr.expect"
            | "intr.expect.with.probability"
            | "intr.threadlocal.address"
            | "intr.ssa.copy"
            | "intr.launder.invariant.group"
            | "intr.strip.invariant.group" => self.row(op.operand(ir, 0)).clone(),
            "intr.assume"
            | "intr.prefetch"
            | "intr.lifetime.start"
            | "intr.lifetime.end"
            | "intr.invariant.end"
            | "intr.dbg.value"
            | "intr.dbg.declare"
            | "intr.dbg.label"
            | "intr.experimental.noalias.scope.decl" => Row::new(),
            _ => return Ok(None),
        }))
    }

    fn constant(&mut self, image: &Image, ty: Type) -> Result<Row<'e>, String> {
        let emitter = self.emitter;
        let leaf = |&Leaf { offset, shape }: &Leaf| match image.pointers.get(&offset.into()) {
            Some(name) => emitter.address(Reference::Symbol(name)),
            None if image.pattern.is_empty() => emitter.uniform(shape, &[]),
            None => emitter.constant(shape, |lane| {
                image.bits(8 * u64::from(offset) + u64::from(lane * shape.width()), shape.width())
            }),
        };
        Ok(self.types.leaves(ty)?.iter().map(leaf).collect())
    }
}
