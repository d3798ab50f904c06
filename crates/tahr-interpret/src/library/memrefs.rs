//! The runtime's functions of memrefs.

use tahr_ir::{Type, TypeKind};

use super::Arguments;
use crate::dialects::print::number;
use crate::shape::{count, positions};
use crate::{Datum, Eval, Fault, Machine, MemRef};

fn element_type(suffix: &str) -> Option<Type> {
    Some(match suffix {
        "I8" => Type::i8(),
        "I16" => Type::i16(),
        "I32" => Type::i32(),
        "I64" => Type::i64(),
        "Ind" => Type::index(),
        "F16" => Type::f16(),
        "BF16" => Type::bf16(),
        "F32" => Type::f32(),
        "F64" => Type::f64(),
        "C32" => Type::new(TypeKind::Complex(Type::f32())),
        "C64" => Type::new(TypeKind::Complex(Type::f64())),
        _ => return None,
    })
}

fn heading(title: &str, view: &MemRef) -> String {
    let MemRef { aligned, offset, sizes, strides, .. } = view;
    let (prefix, rank) = (if *aligned == 0 { "" } else { "0x" }, sizes.len());
    format!(
        "{title} base@ = {prefix}{aligned:x} rank = {rank} offset = {offset} sizes = {sizes:?} strides = {strides:?}"
    )
}

fn element_text(value: &Datum, ty: Type) -> Eval<Vec<u8>> {
    let parts = || value.lanes().iter().map(|part| number(part, ty)).collect::<Eval<Vec<_>>>();
    Ok(match ty.kind() {
        TypeKind::Integer(8, _) => vec![value.as_u64()? as u8],
        TypeKind::Complex(_) => format!("({})", parts()?.join(",")).into_bytes(),
        TypeKind::Vector(_) => {
            let rows: Vec<_> = parts()?.chunks(4).map(|row| row.join(", ")).collect();
            format!("(({}),   ({}),   ({}),  ({}))", rows[0], rows[1], rows[2], rows[3]).into_bytes()
        }
        _ => number(value, ty)?.into_bytes(),
    })
}

/// Prints a memref as nested lists.
pub(crate) fn print_contents(m: &mut Machine, title: &str, view: &MemRef) -> Eval {
    let sizes = if view.sizes.is_empty() { &[1] } else { &view.sizes[..] };
    let mut parts =
        m.elements(view)?.iter().map(|value| element_text(value, view.element)).collect::<Eval<Vec<_>>>()?;
    // The lists of an empty memref end at its first empty dimension.
    let depth = sizes.iter().take_while(|&&size| size > 0).count();
    if depth < sizes.len() {
        m.spend_on_values(count(&sizes[..depth]))?;
        parts = vec![b"[]".to_vec(); count(&sizes[..depth]) as usize];
    }
    for axis in (0..depth).rev() {
        let gap = format!(", {}{}", if axis + 1 < sizes.len() { "\n" } else { "" }, " ".repeat(axis + 1));
        parts = parts
            .chunks(sizes[axis] as usize)
            .map(|list| [b"[", &list.join(gap.as_bytes())[..], b"]"].concat())
            .collect();
    }
    m.print(heading(title, view) + " data = \n")?;
    m.print([&parts.concat()[..], b"\n"].concat())
}

fn ranked(m: &mut Machine, element: Type, rank: &Datum, descriptor: &Datum) -> Eval<MemRef> {
    m.load_memref(element, rank, descriptor)?.as_memref().cloned()
}

/// An unranked memref that is passed by pointer.
fn unranked(m: &mut Machine, element: Type, pointer: &Datum) -> Eval<MemRef> {
    m.load(pointer.as_u64()?, Type::unranked_memref(element, None))?.as_memref().cloned()
}

fn count_differences(m: &mut Machine, actual: &MemRef, expected: &MemRef) -> Eval<i64> {
    if (actual.offset, &actual.sizes, &actual.strides) != (expected.offset, &expected.sizes, &expected.strides) {
        m.standard_error.extend([heading("", actual), heading("", expected)].iter().flat_map(|text| text[1..].bytes()));
        return Ok(-1);
    }
    let (ty, mut differences) = (actual.element, 0);
    for ((position, a), b) in positions(&actual.sizes).zip(m.elements(actual)?).zip(m.elements(expected)?) {
        let (shown, wanted) = (element_text(&a, ty)?, element_text(&b, ty)?);
        let is_close = |tolerance: f64| -> Eval<bool> {
            let (a, b) = (a.as_f64()?, b.as_f64()?);
            Ok(a.is_finite() && b.is_finite() && (a - b).abs() <= tolerance * b.abs())
        };
        let agree = if ty == Type::f32() {
            is_close(1e-6)?
        } else if ty == Type::f64() {
            is_close(1e-12)?
        } else {
            a == b
        };
        differences += i64::from(!agree);
        if !agree && differences <= 10 {
            let place = format!(" offset = {}\n", actual.position(&position));
            m.standard_error.extend([&shown[..], b" != ", &wanted, place.as_bytes()].concat());
        }
    }
    Ok(differences)
}

/// Sorts the first `length` elements, with NaNs last.
fn sort(m: &mut Machine, length: u64, mut view: MemRef) -> Eval {
    view.sizes[0] = length as i64;
    let mut keyed = Vec::new();
    for value in m.elements(&view)? {
        let key = if view.element.is_float() { (value.as_f64()?, 0) } else { (0.0, value.as_i64()?) };
        keyed.push((if key.0.is_nan() { (f64::NAN, 0) } else { key }, value));
    }
    keyed.sort_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    (0..).zip(keyed).try_for_each(|(index, (_, value))| m.store(view.address(&[index])?, view.element, &value))
}

/// `None` if there is no such function.
pub(super) fn call(m: &mut Machine, name: &str, x: Arguments) -> Option<Eval<Option<Datum>>> {
    let (by_pointer, name) = name.strip_prefix("_mlir_ciface_").map_or((false, name), |name| (true, name));
    let stems = ["printMemrefShape", "printMemref", "verifyMemRef", "stdSort", "memrefCopy"];
    let (stem, suffix) = stems.into_iter().find_map(|stem| Some((stem, name.strip_prefix(stem)?)))?;
    let (rank, element) = match suffix.as_bytes() {
        [] if stem == "memrefCopy" => (None, Type::none()),
        b"Vector4x4xf32" => (Some(2), Type::vector(&[4, 4], Type::f32())),
        [digit @ b'0'..=b'4', b'd', ..] => (Some(digit - b'0'), element_type(&suffix[2..])?),
        _ => (None, element_type(suffix)?),
    };
    let memref = |m: &mut Machine, position: usize| match rank {
        Some(rank) => ranked(m, element, &Datum::index(rank), x.get(position)?),
        None if by_pointer => unranked(m, element, x.get(position)?),
        None => ranked(m, element, x.get(0)?, x.get(position + 1)?),
    };
    let mut run = || {
        match stem {
            "printMemrefShape" => memref(m, 0).and_then(|view| m.print(heading("Unranked Memref", &view) + "\n"))?,
            "printMemref" => {
                let view = memref(m, 0)?;
                print_contents(m, if rank.is_some() { "Memref" } else { "Unranked Memref" }, &view)?
            }
            "verifyMemRef" => {
                let (actual, expected) = (memref(m, 0)?, memref(m, 1)?);
                return count_differences(m, &actual, &expected).map(|count| Some(Datum::index(count)));
            }
            "stdSort" => {
                ranked(m, element, &Datum::index(1), x.get(1)?).and_then(|view| sort(m, x.number(0)?, view))?
            }
            _ => {
                let size = Some(x.number(0)?)
                    .filter(|&size| size < 1 << 32)
                    .ok_or_else(|| Fault::undefined("an element is too large"))?;
                let element = tahr_dialects::llvm::array_type(size, Type::i8());
                let (source, target) = (unranked(m, element, x.get(1)?)?, unranked(m, element, x.get(2)?)?);
                m.copy_elements(&source, &target)?
            }
        }
        Ok(None)
    };
    Some(run())
}
