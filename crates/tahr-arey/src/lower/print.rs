//! Writing to standard output.

use tahr_dialects::arith::{self, CmpI, IntPredicate};
use tahr_dialects::llvm::{self, FuncType};
use tahr_dialects::{memref, scf};
use tahr_gpu::gpu;
use tahr_ir::{Attr, Builder, DYNAMIC, InsertPoint, MemRefType, Result, StridedLayout, Type, Value};

use super::message::{Format, Message, Piece};
use super::scope::Scope;
use crate::Print;
use crate::bounds::size;

/// CUDA's `printf` takes 32 arguments, and a piece has up to two.
const MOST_ARGUMENTS: usize = 31;
/// An unranked memref of a higher rank prints only its type and rank.
const HIGHEST_UNKNOWN_RANK: usize = 6;

/// Writes with as few calls as can be, since only between calls can other threads' output come.
pub(super) fn write(b: &mut Builder, scope: &mut Scope, message: Message) -> Result {
    let mut format = Format::default();
    for piece in &message.pieces {
        if let Piece::Text(text) = piece {
            for &byte in text {
                if byte == 0 && format.arguments.len() >= MOST_ARGUMENTS {
                    call(b, scope, std::mem::take(&mut format))?;
                }
                format.push_byte(b, byte);
            }
            continue;
        }
        let needed = if matches!(piece, Piece::Integer { digits: Some(_), .. }) { 2 } else { 1 };
        if format.arguments.len() + needed > MOST_ARGUMENTS + 1 {
            call(b, scope, std::mem::take(&mut format))?;
        }
        format.push(b, piece);
    }
    if format.text.is_empty() { Ok(()) } else { call(b, scope, format) }
}

fn call(b: &mut Builder, scope: &mut Scope, format: Format) -> Result {
    if scope.is_on_device {
        gpu::Printf::build(b, &format.arguments, Attr::string(format.text).as_bytes().unwrap_or_default());
        return Ok(());
    }
    let ty = FuncType { result: Some(Type::i32()), params: vec![llvm::ptr_type()], variadic: true };
    let (printf, text) = (scope.declare(b, "printf", ty)?, scope.string(b, &format.text));
    llvm::call_func(b, printf, &[&[text], &format.arguments[..]].concat());
    Ok(())
}

pub(super) fn value(op: Print, b: &mut Builder, scope: &mut Scope) -> Result {
    let (value, label, only_sizes) = (op.value(b), Message::of(op.label(b).unwrap_or_default()), op.sizes(b));
    let ty = value.ty(b);
    if !ty.is_memref() {
        let message = label.value(b, scope, value)?;
        return write(b, scope, message.text("\n"));
    }
    let show = if only_sizes { sizes } else { elements };
    if ty.rank().is_some() {
        return show(b, scope, label, value);
    }
    let (rank, after) = (memref::Rank::emit(b, value), b.point);
    for known in 0..=HIGHEST_UNKNOWN_RANK {
        enter_if(b, rank, IntPredicate::Eq, known as i64);
        let layout = Some(StridedLayout { strides: vec![DYNAMIC; known], offset: DYNAMIC }.into());
        let (shape, element, memory_space) = (vec![DYNAMIC; known], ty.scalar(), ty.memory_space());
        let ranked = memref::Cast::emit(b, MemRefType { shape, element, layout, memory_space }.into(), value);
        show(b, scope, label.clone(), ranked)?;
        b.point = after;
    }
    enter_if(b, rank, IntPredicate::Sgt, HIGHEST_UNKNOWN_RANK as i64);
    let message = label.text(format!("{ty} of rank ")).value(b, scope, rank)?;
    write(b, scope, message.text("\n"))
}

/// Moves the builder into a new `scf.if`.
pub(super) fn enter(b: &mut Builder, condition: Value) {
    let block = scf::If::with_then(b, condition, |_| {}).then_block(b);
    b.point = InsertPoint::start(b, block);
}

fn enter_if(b: &mut Builder, index: Value, predicate: IntPredicate, number: i64) {
    let number = arith::index(b, number);
    let condition = CmpI::emit(b, index, number, predicate);
    enter(b, condition);
}

fn sizes(b: &mut Builder, scope: &mut Scope, label: Message, memref: Value) -> Result {
    let (ty, mut message) = (memref.ty(b), label.text("memref<"));
    for (dimension, &known) in ty.shape().unwrap_or_default().iter().enumerate() {
        message = if known == DYNAMIC {
            let size = size(b, memref, dimension);
            message.value(b, scope, size)?.text("x")
        } else {
            message.text(format!("{known}x"))
        };
    }
    write(b, scope, message.text(format!("{}>\n", ty.scalar())))
}

fn elements(b: &mut Builder, scope: &mut Scope, label: Message, memref: Value) -> Result {
    write(b, scope, label)?;
    let (zero, one, after, mut indices) = (arith::index(b, 0), arith::index(b, 1), b.point, Vec::new());
    for dimension in 0..memref.ty(b).rank().unwrap_or(0) {
        write(b, scope, Message::of("["))?;
        let size = size(b, memref, dimension);
        let along = scf::For::with_body(b, zero, size, one, &[], |_, _, _| Vec::new());
        write(b, scope, Message::of("]"))?;
        let (index, inside) = (along.induction_variable(b), InsertPoint::Before(along.terminator(b)));
        b.point = inside;
        enter_if(b, index, IntPredicate::Ne, 0);
        write(b, scope, Message::of(", "))?;
        b.point = inside;
        indices.push(index);
    }
    let element = memref::Load::emit(b, memref, &indices);
    let message = Message::default().value(b, scope, element)?;
    write(b, scope, message)?;
    b.point = after;
    write(b, scope, Message::of("\n"))
}
