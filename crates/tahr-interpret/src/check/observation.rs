//! All that can be seen of one call, and whether two calls look the same.

use tahr_ir::{Module, Type};

use super::inputs;
use crate::calls::signature;
use crate::memory::{SLICE_BITS, offset_of};
use crate::representation::check_size;
use crate::{Datum, Eval, Fault, FaultKind, Machine, Options};

/// Six printed digits may differ by this much when the numbers behind them hardly do.
const PRINTED_TOLERANCE: f64 = 2e-5;

/// What a call with seeded arguments printed, gave back, and left in its arguments.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Observation {
    /// What it printed.
    pub output: Vec<u8>,
    /// Its results, with a memref as the tensor of its elements; or why it stopped.
    pub results: Eval<Vec<Datum>>,
    /// Its arguments afterwards, in the same form.
    pub arguments: Vec<Datum>,
    /// How many steps it took.
    pub steps: u64,
    inexact_precision: Option<u32>,
    end_of_addresses: u64,
}

/// The type that `ty` has once tensors are buffers.
fn buffered(ty: Type) -> Type {
    ty.as_tensor().map_or(ty, |tensor| Type::memref(&tensor.shape, tensor.element))
}

/// A memref as a tensor, or as poison if it is gone.
fn contents(m: &mut Machine, value: Datum) -> Eval<Datum> {
    let Datum::MemRef(view) = &value else { return Ok(value) };
    match m.elements(view) {
        Ok(elements) => Ok(Datum::tensor(view.sizes.clone(), elements)),
        Err(fault) if fault.kind() == FaultKind::Undefined => m.poison_of(Type::none(), "memory that is gone"),
        Err(fault) => Err(fault),
    }
}

/// Gives the results and the arguments afterwards.
fn call(m: &mut Machine, name: &str, ty: Type, seed: u64) -> Eval<[Vec<Datum>; 2]> {
    let function = m.function(name)?;
    let (location, (own_inputs, own_results)) =
        (function.location(m.ir), signature(function, m.ir).unwrap_or_default());
    let (mut inputs, mut results) =
        ty.as_function().map(|ty| (ty.inputs.clone(), ty.results.clone())).unwrap_or_default();
    if !own_inputs.iter().chain(&own_results).any(|ty| ty.is_tensor()) {
        inputs.iter_mut().chain(&mut results).for_each(|ty| *ty = buffered(*ty));
    }
    m.location = location;
    let mut run = || {
        own_inputs.iter().chain(&own_results).try_for_each(|&ty| check_size(ty))?;
        m.run_constructors()?;
        let arguments = inputs::arguments(m, &inputs, seed)?;
        let passed = m.convert(&arguments, &inputs, &own_inputs)?;
        let returned = m.invoke(function, passed)?;
        let returned = m.convert(&returned, &own_results, &results)?;
        let mut seen = |values: Vec<Datum>| values.into_iter().map(|value| contents(m, value)).collect::<Eval<_>>();
        Ok([seen(returned)?, seen(arguments)?])
    };
    run().map_err(|fault: Fault| fault.at(location))
}

/// How far two runs may be apart.
struct Leeway {
    /// Relative to the larger number, or to 1 for small ones. Zero asks for the same bits.
    tolerance: f64,
    end_of_addresses: u64,
}

impl Leeway {
    fn is_close(a: f64, b: f64, tolerance: f64) -> bool {
        a == b || (a.is_finite() && b.is_finite() && (a - b).abs() <= tolerance * a.abs().max(b.abs()).max(1.0))
    }

    fn is_address(&self, number: u64) -> bool {
        number < self.end_of_addresses && number >> SLICE_BITS > 0 && offset_of(number).abs() < 1 << 32
    }

    /// Whether both look like addresses of the same byte of some allocation.
    fn are_addresses(&self, a: u64, b: u64) -> bool {
        self.is_address(a) && self.is_address(b) && offset_of(a) == offset_of(b)
    }

    fn same_word(&self, a: &str, b: &str) -> bool {
        let pointer = |word: &str| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
        let close = |(a, b)| self.tolerance > 0.0 && Self::is_close(a, b, self.tolerance.max(PRINTED_TOLERANCE));
        a == b
            || [a, b].iter().all(|word| word.trim_start_matches('-').eq_ignore_ascii_case("nan"))
            || [a, b].iter().all(|word| pointer(word).is_some_and(|address| self.is_address(address)))
            || a.parse().ok().zip(b.parse().ok()).is_some_and(|(a, b)| self.are_addresses(a, b))
            || a.parse().ok().zip(b.parse().ok()).is_some_and(close)
    }

    fn same_line(&self, a: &str, b: &str) -> bool {
        let is_gap = |letter: char| !(letter.is_ascii_alphanumeric() || "+-.".contains(letter));
        a.matches(is_gap).eq(b.matches(is_gap))
            && a.split(is_gap).zip(b.split(is_gap)).all(|(a, b)| self.same_word(a, b))
    }

    fn in_output(&self, before: &[u8], after: &[u8]) -> Option<String> {
        // Each byte is one letter, so that no two bytes look the same.
        let [before, after] = [before, after].map(|bytes| bytes.iter().copied().map(char::from).collect::<String>());
        let [mut old, mut new] = [&before, &after].map(|text| text.split_inclusive('\n'));
        let shown = |line: Option<&str>| {
            line.map_or("nothing".into(), |line| format!("{:?}", line.strip_suffix('\n').unwrap_or(line)))
        };
        let lines = std::iter::repeat_with(|| (old.next(), new.next())).take_while(|lines| *lines != (None, None));
        let differ =
            |(_, (a, b)): &(usize, (Option<&str>, Option<&str>))| !a.zip(*b).is_some_and(|(a, b)| self.same_line(a, b));
        let (number, (a, b)) = (1..).zip(lines).find(differ)?;
        Some(format!("line {number} of the output was {} and is now {}", shown(a), shown(b)))
    }

    fn in_value(&self, before: &Datum, after: &Datum) -> Option<String> {
        let is_same = match (before, after) {
            (Datum::Poison(_), _) => true,
            (Datum::Tensor(a), Datum::Tensor(b)) if a.shape != b.shape => {
                return Some(format!(" had the sizes {:?} and now has {:?}", a.shape, b.shape));
            }
            (Datum::List(_), Datum::List(_)) | (Datum::Tensor(_), Datum::Tensor(_)) => {
                let mut pairs = before.lanes().iter().zip(after.lanes()).enumerate();
                return pairs.find_map(|(number, (a, b))| Some(format!(", element {number},{}", self.in_value(a, b)?)));
            }
            (Datum::Tensor(_), _) => return Some(" is now freed or out of bounds".into()),
            (Datum::Float(a), Datum::Float(b)) => {
                a == b
                    || (a.is_nan() && b.is_nan())
                    || (self.tolerance > 0.0 && Self::is_close(a.to_f64(), b.to_f64(), self.tolerance))
            }
            (Datum::Int(a), Datum::Int(b)) => {
                a == b || a.to_u64().zip(b.to_u64()).is_some_and(|(a, b)| self.are_addresses(a, b))
            }
            _ => false,
        };
        (!is_same).then(|| format!(" was {before} and is now {after}"))
    }
}

impl Observation {
    /// Calls the function `name` with arguments that `seed` decides. `ty` is the function type that it had before any
    /// lowering; the arguments and results are converted between that and the one that it has now.
    pub fn of(module: &Module, name: &str, ty: Type, seed: u64, options: &Options) -> Self {
        let mut output = Vec::new();
        let mut machine = Machine::new(module, options, &mut output);
        let (results, arguments) = match call(&mut machine, name, ty, seed) {
            Ok([results, arguments]) => (Ok(results), arguments),
            Err(fault) => (Err(fault), Vec::new()),
        };
        let (steps, inexact_precision, end_of_addresses) =
            (machine.steps(), machine.inexact_precision, machine.memory.end());
        Self { output, results, arguments, steps, inexact_precision, end_of_addresses }
    }

    /// The fault that keeps this run from saying what the program means, if there is one.
    pub fn obstacle(&self) -> Option<&Fault> {
        self.results.as_ref().err().filter(|fault| !matches!(fault.kind(), FaultKind::Check | FaultKind::Exit(_)))
    }

    /// The first way in which `after` is no correct stand-in for this run, in words.
    ///
    /// Poison may become anything, a NaN any NaN, and an address any address. If either run computed something with more
    /// than one right answer, floats need agree only in half the bits of the narrowest such format.
    pub fn difference(&self, after: &Self) -> Option<String> {
        let precision = self.inexact_precision.into_iter().chain(after.inexact_precision).min();
        let leeway = Leeway {
            tolerance: precision.map_or(0.0, |bits| 0.5f64.powi(bits as i32 / 2)),
            end_of_addresses: self.end_of_addresses.max(after.end_of_addresses),
        };
        match (&self.results, &after.results) {
            (Ok(old), Ok(new)) => leeway.in_output(&self.output, &after.output).or_else(|| {
                let in_list = |what: &str, old: &[Datum], new: &[Datum]| {
                    let mut pairs = old.iter().zip(new).enumerate();
                    pairs.find_map(|(number, (a, b))| Some(format!("{what} {number}{}", leeway.in_value(a, b)?)))
                };
                in_list("result", old, new).or_else(|| in_list("argument", &self.arguments, &after.arguments))
            }),
            (Err(old), Err(new)) if old.kind() == new.kind() => {
                // A check that is lowered to `puts` and `abort` prints its message.
                let message = format!("{}\n", old.diagnostic().message());
                let without = after.output.strip_suffix(message.as_bytes()).unwrap_or(&after.output);
                leeway.in_output(&self.output, &after.output).and_then(|_| leeway.in_output(&self.output, without))
            }
            (_, Err(new)) => Some(format!("it now stops: {}", new.diagnostic().message())),
            (Err(old), Ok(_)) => Some(format!("it no longer stops: {}", old.diagnostic().message())),
        }
    }
}
