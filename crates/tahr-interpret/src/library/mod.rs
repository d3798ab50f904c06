//! The functions that a program may call without defining them: the runtime's, and a part of the C library.

pub(crate) mod clock;
pub(crate) mod format;
mod math;
pub(crate) mod memrefs;

use tahr_ir::{FloatKind, Location, Type};

use crate::memory::Owner;
use crate::scalar::bits;
use crate::{Datum, Eval, Fault, FaultKind, Machine};

/// The arguments of a call, which a wrong declaration may have left too few.
#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a>(&'a [Datum]);

impl<'a> Arguments<'a> {
    fn get(self, position: usize) -> Eval<&'a Datum> {
        self.0.get(position).ok_or_else(|| Fault::undefined("the call has too few arguments"))
    }

    fn number(self, position: usize) -> Eval<u64> {
        self.get(position)?.as_u64()
    }
}

impl Machine<'_> {
    /// The bytes up to the first zero, and at most `limit` of them.
    fn c_string(&mut self, address: u64, limit: usize) -> Eval<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() < limit {
            match self.load(address.wrapping_add(text.len() as u64), Type::i8())?.as_u64()? {
                0 => break,
                byte => text.push(byte as u8),
            }
        }
        self.spend(text.len() as u64 / 64).map(|()| text)
    }
}

/// The text of a failed check starts with its place, if it has one.
fn failed_check(text: &str) -> Fault {
    let placed = || {
        let (place, message) = text.split_once(": error: ")?;
        let mut parts = place.rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some(Fault::new(FaultKind::Check, message).at(Location::file(parts.next()?, line, column)))
    };
    placed().unwrap_or_else(|| Fault::new(FaultKind::Check, text.strip_prefix("error: ").unwrap_or(text)))
}

/// Puts `values` where the text has `{}`, and single braces where it has double ones.
fn with_values(mut text: &str, values: [i64; 2]) -> String {
    let (mut filled, mut values) = (String::new(), values.into_iter());
    while let Some(first) = text.chars().next() {
        let value = text.starts_with("{}").then(|| values.next()).flatten();
        let is_pair = value.is_some() || text.starts_with("{{") || text.starts_with("}}");
        filled += &value.map_or(first.to_string(), |value| value.to_string());
        text = &text[if is_pair { 2 } else { first.len_utf8() }..];
    }
    filled
}

fn reallocate(m: &mut Machine, old: u64, size: u64) -> Eval<u64> {
    let kept = if old == 0 { 0 } else { m.memory.freeable(old)?.min(size) };
    let new = m.memory.allocate(size, Owner::Heap, m.location)?;
    m.memory.copy(new, old, kept)?;
    m.memory.free(old, m.location).map(|()| new)
}

/// Calls the function `name`, and gives its result if it has one.
pub(crate) fn call(m: &mut Machine, name: &str, arguments: &[Datum]) -> Eval<Option<Datum>> {
    let x = Arguments(arguments);
    let text = |m: &mut Machine| m.c_string(x.number(0)?, usize::MAX);
    let allocate = |m: &mut Machine, size| m.memory.allocate(size, Owner::Heap, m.location);
    let narrow = |ty| Ok(format::general(bits::typed(bits::of(x.get(0)?)?, ty).as_f64()?, 6));
    let nothing = |done: Eval| done.map(|()| None);
    let integer = |number: u64| Ok(Some(Datum::index(number)));
    match name {
        "printI64" => nothing(m.print(x.get(0)?.as_i64()?.to_string())),
        "printU64" => nothing(m.print(x.number(0)?.to_string())),
        "printF32" | "printF64" => nothing(m.print(format::general(x.get(0)?.as_f64()?, 6))),
        "printF16" => nothing(m.print(narrow(Type::f16())?)),
        "printBF16" => nothing(m.print(narrow(Type::bf16())?)),
        "printString" | "printCString" => nothing(text(m).and_then(|text| m.print(text))),
        "printOpen" => nothing(m.print("( ")),
        "printClose" => nothing(m.print(" )")),
        "printComma" => nothing(m.print(", ")),
        "printNewline" => nothing(m.print("\n")),
        "printFlops" => {
            m.standard_error.extend(format!("{:.6} GFLOPS\n", x.get(0)?.as_f64()? / 1e9).bytes());
            Ok(None)
        }
        "puts" => text(m).and_then(|text| m.print([&text[..], b"\n"].concat())).and_then(|()| integer(1)),
        "putchar" => m.print([x.number(0)? as u8]).and_then(|()| integer(x.number(0)? & 0xff)),
        "printf" => {
            let text = format::printf(m, x)?;
            m.print(&text).and_then(|()| integer(text.len() as u64))
        }
        "snprintf" => {
            let (address, room) = (x.number(0)?, x.number(1)? as usize);
            let text = format::printf(m, Arguments(&arguments[2..]))?;
            if room > 0 {
                m.memory.write(address, &[&text[..text.len().min(room - 1)], b"\0"].concat())?;
            }
            integer(text.len() as u64)
        }
        "fflush" => integer(0),

        "malloc" | "mlirAlloc" => integer(allocate(m, x.number(0)?)?),
        "aligned_alloc" | "mlirAlignedAlloc" => integer(allocate(m, x.number(1)?)?),
        "calloc" => {
            let size = x.number(0)?.saturating_mul(x.number(1)?);
            let address = allocate(m, size)?;
            m.memory.start_as_zeros(address).and_then(|()| integer(address))
        }
        "realloc" => integer(reallocate(m, x.number(0)?, x.number(1)?)?),
        "free" | "mlirFree" | "mlirAlignedFree" => nothing(m.memory.free(x.number(0)?, m.location)),
        "memcpy" | "memmove" => {
            m.memory.copy(x.number(0)?, x.number(1)?, x.number(2)?).and_then(|()| integer(x.number(0)?))
        }
        "memset" => m.memory.fill(x.number(0)?, x.number(2)?, x.number(1)? as u8).and_then(|()| integer(x.number(0)?)),
        "strlen" => integer(text(m)?.len() as u64),
        "abs" | "labs" | "llabs" => integer(x.get(0)?.as_i64()?.unsigned_abs()),

        "abort" => Err(Fault::new(FaultKind::Check, "the program aborts")),
        "exit" => {
            let status = x.number(0)? as i32;
            Err(Fault::new(FaultKind::Exit(status), format_args!("the program exits with the status {status}")))
        }
        "tahr_check_failed" => Err(failed_check(&String::from_utf8_lossy(&text(m)?))),
        "tahr_check_failed_values" => {
            let values = [x.get(1)?.as_i64()?, x.get(2)?.as_i64()?];
            Err(failed_check(&with_values(&String::from_utf8_lossy(&text(m)?), values)))
        }
        "tahr_run_shares" => {
            let body = m.function_at(x.get(0)?)?;
            nothing(m.invoke(body, vec![x.get(1)?.clone(), Datum::index(0), x.get(2)?.clone()]).map(drop))
        }
        "tahr_start_timer" => nothing(text(m).map(|label| m.start_timer(label))),
        "tahr_stop_timer" => nothing(text(m).and_then(|label| m.stop_timer(&label))),
        "usleep" => {
            if m.options.real_time {
                std::thread::sleep(std::time::Duration::from_micros(x.number(0)?));
            }
            integer(0)
        }
        "rtclock" => Ok(Some(Datum::float(FloatKind::F64, m.now() as f64 / 1e9))),
        "nanoTime" | "_mlir_ciface_nanoTime" => integer(m.now() as u64),
        _ => {
            let known = math::call(m, name, x).map(|result| result.map(Some)).or_else(|| memrefs::call(m, name, x));
            known.unwrap_or_else(|| {
                Err(Fault::unsupported(format_args!("call '{name}', which is defined outside the program")))
            })
        }
    }
}
