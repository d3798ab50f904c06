//! Names, strings, numbers and the words that several kinds of line share.

use std::fmt::Write;

use tahr_dialects::llvm::{CConv, FastMath, GepFlags, Linkage, Overflow, UnnamedAddr, Visibility};
use tahr_ir::{Attr, Float, FloatKind, Ir, Op, Property};

use crate::Text;

/// `bytes` in quotes.
pub fn string(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => _ = write!(text, "\\{byte:02X}"),
        }
    }
    text + "\""
}

/// `name` after its sigil, in quotes if it needs them.
pub fn name(sigil: char, name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.$".contains(c);
    let is_bare = name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_plain);
    if is_bare { format!("{sigil}{name}") } else { format!("{sigil}{}", string(name.as_bytes())) }
}

/// The exact bits of a float. LLVM writes an `f32` as the `f64` of the same value.
pub fn float(value: Float) -> Option<String> {
    let bits = value.bits();
    Some(match value.kind() {
        FloatKind::F16 => format!("0xH{bits:04X}"),
        FloatKind::BF16 => format!("0xR{bits:04X}"),
        // Converting would make a signalling NaN quiet.
        FloatKind::F32 if value.is_nan() => {
            format!("0x{:016X}", bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29)
        }
        FloatKind::F32 => format!("0x{:016X}", value.to_f64().to_bits()),
        FloatKind::F64 => format!("0x{bits:016X}"),
        FloatKind::F80 => format!("0xK{bits:020X}"),
        FloatKind::F128 => format!("0xL{:032X}", bits.rotate_left(64)),
        _ => return None,
    })
}

/// A space and `word` if `wanted`.
pub fn word_if(wanted: bool, word: &str) -> String {
    if wanted && !word.is_empty() { format!(" {word}") } else { String::new() }
}

/// The op's property `name`, if it has one of that type.
pub fn property<T: Property>(op: Op, ir: &Ir, name: &str) -> Option<T> {
    T::from_attr(op.attr(ir, name)?)
}

/// A space and a word for each of the unit properties that the op has.
pub fn marks(op: Op, ir: &Ir, words: &[(&str, &str)]) -> String {
    words.iter().map(|(name, word)| word_if(op.attr(ir, name).is_some(), word)).collect()
}

/// The flags that follow an instruction's name, each after a space.
pub fn flags(op: Op, ir: &Ir) -> String {
    let mut text = marks(op, ir, &[("isExact", "exact"), ("isDisjoint", "disjoint"), ("nonNeg", "nneg")]);
    if let Some(flags) = property::<Overflow>(op, ir, "overflowFlags") {
        text.extend([word_if(flags.contains(Overflow::NUW), "nuw"), word_if(flags.contains(Overflow::NSW), "nsw")]);
    }
    if let Some(flags) = property::<GepFlags>(op, ir, "noWrapFlags") {
        let signed = if flags.contains(GepFlags::INBOUNDS) { "inbounds" } else { "nusw" };
        text.extend([word_if(flags.contains(GepFlags::NUSW), signed), word_if(flags.contains(GepFlags::NUW), "nuw")]);
    }
    let is_float = |values: &[tahr_ir::Value]| values.first().is_some_and(|value| value.ty(ir).scalar().is_float());
    let takes_fast_math = is_float(op.results(ir)) || op.name(ir) == "llvm.fcmp";
    if let Some(flags) = property::<FastMath>(op, ir, "fastmathFlags").filter(|_| takes_fast_math) {
        let is_set = |bits: u32| {
            if flags == FastMath::FAST {
                bits == flags.bits()
            } else {
                bits.is_power_of_two() && flags.bits() & bits != 0
            }
        };
        text.extend(FastMath::CASES.iter().map(|&(word, bits)| word_if(is_set(bits), word)));
    }
    text
}

/// `before`, then `align N`, if the op has an `alignment`.
pub fn alignment(op: Op, ir: &Ir, before: &str) -> Text {
    match op.attr(ir, "alignment").and_then(Attr::as_i64) {
        None | Some(0) => Ok(String::new()),
        Some(bytes @ 1..=0x1_0000_0000) if bytes.count_ones() == 1 => Ok(format!("{before}align {bytes}")),
        Some(bytes) => Err(format!("has the alignment {bytes}, but LLVM needs a power of two up to 2^32")),
    }
}

/// ` addrspace(N)`, unless it is the ordinary one.
pub fn address_space(space: u32) -> String {
    word_if(space != 0, &format!("addrspace({space})"))
}

/// The op's calling convention after a space, unless it is C's.
pub fn convention(op: Op, ir: &Ir) -> String {
    match property(op, ir, "CConv").unwrap_or(CConv::C) {
        CConv::C => String::new(),
        named @ (CConv::Fast | CConv::Cold | CConv::Tail) => format!(" {}", named.word()),
        other => format!(" cc {}", other as u32),
    }
}

/// How the linker sees a function or a global, each word after a space.
pub fn linkage(op: Op, ir: &Ir) -> String {
    let linkage = property(op, ir, "linkage").unwrap_or(Linkage::External);
    let is_local = matches!(linkage, Linkage::Internal | Linkage::Private);
    word_if(linkage != Linkage::External, linkage.word())
        + &marks(op, ir, &[("dso_local", "dso_local")])
        + &word_if(!is_local, property(op, ir, "visibility_").map_or("", Visibility::word))
}

/// ` unnamed_addr` or the like.
pub fn unnamed_address(op: Op, ir: &Ir) -> String {
    word_if(true, property(op, ir, "unnamed_addr").map_or("", UnnamedAddr::word))
}

/// `before`, then `section "name"`, if the op has one.
pub fn section(op: Op, ir: &Ir, before: &str) -> String {
    property(op, ir, "section").map(|name| format!("{before}section {}", string(name))).unwrap_or_default()
}
