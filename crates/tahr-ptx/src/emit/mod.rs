//! Writing the instructions of one function.
//!
//! `ptxas` schedules and allocates registers, so only three things are done here: an instruction without effects is
//! written once where it dominates its repetitions, those that nothing needs are dropped, and constants are gathered
//! so that they end up in addresses.

mod bits;
mod convert;
mod float;
mod integer;
mod memory;
mod value;

use std::cell::{Cell, RefCell};
use std::fmt::Write;

pub(crate) use memory::{Order, Place};
use rustc_hash::FxHashMap;
use tahr_ir::Location;
pub(crate) use value::{I1, I32, I64, Kind, Like, Space, Val};

/// Stands on both sides of a register's number until the registers that are left get their names.
const MARK: char = '`';

/// The type and the prefix of each class of registers.
const CLASSES: [(&str, &str); 4] = [("pred", "%p"), ("b16", "%h"), ("b32", "%r"), ("b64", "%rd")];

struct Line {
    text: String,
    /// The register that it writes, if it does nothing else.
    only_writes: Option<u32>,
    origin: Option<Location>,
}

impl Line {
    fn registers(&self) -> impl Iterator<Item = usize> {
        self.text.split(MARK).skip(1).step_by(2).filter_map(|number| number.parse().ok())
    }
}

#[derive(Default)]
pub(crate) struct Writer {
    /// 80 for `sm_80`.
    pub chip: u32,
    /// Where the op being translated came from.
    pub origin: Cell<Option<Location>>,
    lines: RefCell<Vec<Line>>,
    /// The class of each register.
    classes: RefCell<Vec<usize>>,
    /// The register that holds the result of each instruction that dominates this point.
    known: RefCell<FxHashMap<String, u32>>,
    /// Those instructions, in order.
    history: RefCell<Vec<String>>,
    declarations: RefCell<Vec<String>>,
    labels: Cell<u32>,
}

/// The operands of an instruction, with commas between them.
pub(crate) fn list(operands: &[Val]) -> String {
    operands.iter().map(Val::to_string).collect::<Vec<_>>().join(", ")
}

impl Writer {
    pub fn new(chip: u32) -> Self {
        Self { chip, ..Self::default() }
    }

    /// A new register.
    pub fn fresh(&self, kind: Kind) -> Val<'_> {
        let mut classes = self.classes.borrow_mut();
        classes.push(match kind {
            I1 => 0,
            Kind::F16 | Kind::BF16 => 1,
            _ if kind.width() <= 32 => 2,
            _ => 3,
        });
        Val { register: Some(classes.len() as u32 - 1), ..self.constant(kind, 0) }
    }

    fn write(&self, text: String, only_writes: Option<u32>) {
        self.lines.borrow_mut().push(Line { text, only_writes, origin: self.origin.get() });
    }

    /// An instruction that is never dropped or shared.
    pub fn effect(&self, instruction: impl Into<String>) {
        self.write(instruction.into() + ";", None);
    }

    /// The same for one whose first operand is a result.
    pub fn produce(&self, kind: Kind, opcode: &str, operands: &str) -> Val<'_> {
        let result = self.fresh(kind);
        self.effect(format!("{opcode} {result}{}{operands}", if operands.is_empty() { "" } else { ", " }));
        result
    }

    /// An instruction whose result depends only on its operands, which are given as text.
    pub fn derive(&self, kind: Kind, opcode: &str, operands: &str) -> Val<'_> {
        let key = format!("{opcode} {operands}");
        if let Some(&register) = self.known.borrow().get(&key) {
            return Val { register: Some(register), ..self.constant(kind, 0) };
        }
        let result = self.fresh(kind);
        self.write(format!("{opcode} {result}, {operands};"), result.register);
        self.known.borrow_mut().extend(result.register.map(|register| (key.clone(), register)));
        self.history.borrow_mut().push(key);
        result
    }

    pub fn compute(&self, kind: Kind, opcode: &str, operands: &[Val]) -> Val<'_> {
        self.derive(kind, opcode, &list(operands))
    }

    /// Gives each register of `targets` its value, all at once.
    pub fn assign<'w>(&'w self, targets: &[Val<'w>], values: &[Val<'w>]) {
        let copy = |target: Val<'w>, value: Val| {
            let text = format!("mov.{} {target}, {value};", target.kind.register_type());
            self.write(text, target.register);
            target
        };
        let written: rustc_hash::FxHashSet<_> = targets.iter().map(|target| target.register).collect();
        let mut moves = Vec::new();
        for (&target, &value) in targets.iter().zip(values) {
            let value = if value.known().is_some() { value } else { value.in_register() };
            if value.register != target.register {
                let is_overwritten = written.contains(&value.register);
                moves.push((target, if is_overwritten { copy(self.fresh(value.kind), value) } else { value }));
            }
        }
        moves.into_iter().for_each(|(target, value)| _ = copy(target, value));
    }

    /// The address of a new variable of which each thread has its own.
    pub fn local_variable(&self, size: u64, align: u64) -> Val<'_> {
        let name = format!("$local{}", self.declarations.borrow().len());
        self.declarations.borrow_mut().push(format!(".local .align {align} .b8 {name}[{}];", size.max(1)));
        self.address_of(&name, Space::Local)
    }

    pub fn address_of(&self, name: &str, space: Space) -> Val<'_> {
        Val { space, ..self.derive(I64, "mov.u64", name) }
    }

    pub fn new_label(&self) -> String {
        format!("$L{}", self.labels.replace(self.labels.get() + 1))
    }

    /// A label or a brace.
    pub fn raw(&self, text: impl Into<String>) {
        self.write(text.into(), None);
    }

    pub fn place(&self, label: &str) {
        self.raw(format!("{label}:"));
    }

    pub fn jump(&self, label: &str) {
        self.effect(format!("bra {label}"));
    }

    /// Jumps if `condition` is `wanted`.
    pub fn jump_if(&self, condition: Val, wanted: bool, label: &str) {
        self.effect(format!("@{}{condition} bra {label}", if wanted { "" } else { "!" }));
    }

    /// What [`forget_since`](Self::forget_since) takes.
    pub fn moment(&self) -> usize {
        self.history.borrow().len()
    }

    /// Says that the instructions since `moment` do not dominate what follows.
    pub fn forget_since(&self, moment: usize) {
        self.history.borrow_mut().drain(moment..).for_each(|key| _ = self.known.borrow_mut().remove(&key));
    }

    /// Writes code that may be jumped over.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        let (moment, result) = (self.moment(), write());
        self.forget_since(moment);
        result
    }

    /// Runs `body` only if `condition` holds.
    pub fn when(&self, condition: Val, body: impl FnOnce()) {
        match condition.known() {
            Some(0) => {}
            Some(_) => body(),
            None => {
                let end = self.new_label();
                self.jump_if(condition, false, &end);
                self.aside(body);
                self.place(&end);
            }
        }
    }

    /// Gives what `instead` gives if `condition` holds, and else `usual`.
    pub fn except<'w, const N: usize>(
        &'w self,
        usual: [Val<'w>; N],
        condition: Val,
        instead: impl FnOnce() -> [Val<'w>; N],
    ) -> [Val<'w>; N] {
        let results = usual.map(|value| self.fresh(value.kind));
        self.assign(&results, &usual);
        self.when(condition, || self.assign(&results, &instead()));
        results
    }

    /// Runs `body` at least once. It gives whether to go on, and the next state.
    pub fn repeat<'w, const N: usize>(
        &'w self,
        start: [Val<'w>; N],
        body: impl FnOnce([Val<'w>; N]) -> (Val<'w>, [Val<'w>; N]),
    ) -> [Val<'w>; N] {
        let (state, top) = (start.map(|value| Val { space: value.space, ..self.fresh(value.kind) }), self.new_label());
        self.assign(&state, &start);
        self.place(&top);
        self.aside(|| {
            let (goes_on, next) = body(state);
            self.assign(&state, &next);
            self.jump_if(goes_on, true, &top);
        });
        state
    }

    /// Whether each register is needed for an effect.
    fn live_registers(&self) -> Vec<bool> {
        let (lines, count) = (self.lines.borrow(), self.classes.borrow().len());
        let (mut writers, mut pending, mut live) = (vec![Vec::new(); count], Vec::new(), vec![false; count]);
        for line in lines.iter() {
            line.only_writes.map_or(&mut pending, |register| &mut writers[register as usize]).push(line);
        }
        while let Some(line) = pending.pop() {
            for register in line.registers() {
                live[register] = true;
                pending.append(&mut writers[register]);
            }
        }
        live
    }

    /// The text between the function's braces, and where each of its lines came from.
    pub fn finish(&self) -> (String, Vec<Option<Location>>) {
        let (live, lines, mut counts) = (self.live_registers(), self.lines.borrow(), [0; CLASSES.len()]);
        let mut names = Vec::new();
        for (&class, &is_live) in self.classes.borrow().iter().zip(&live) {
            names.push((CLASSES[class].1, counts[class]));
            counts[class] += u32::from(is_live);
        }
        let mut text = String::new();
        for ((ty, prefix), count) in CLASSES.into_iter().zip(counts).filter(|class| class.1 > 0) {
            _ = writeln!(text, "\t.reg .{ty} {prefix}<{count}>;");
        }
        self.declarations.borrow().iter().for_each(|declaration| _ = writeln!(text, "\t{declaration}"));
        let mut origins = vec![None; text.lines().count()];
        let mut kept = lines.iter().filter(|line| line.only_writes.is_none_or(|at| live[at as usize])).peekable();
        while let Some(line) = kept.next() {
            let target = line.text.strip_prefix("bra ").and_then(|rest| rest.strip_suffix(';'));
            if target.is_some() && target == kept.peek().and_then(|next| next.text.strip_suffix(':')) {
                continue;
            }
            text += if line.text.ends_with(':') { "" } else { "\t" };
            let mut registers = line.registers();
            for piece in line.text.split(MARK).step_by(2) {
                text += piece;
                if let Some((prefix, number)) = registers.next().map(|register| names[register]) {
                    _ = write!(text, "{prefix}{number}");
                }
            }
            text.push('\n');
            origins.extend(line.text.split('\n').map(|_| line.origin));
        }
        (text, origins)
    }
}
