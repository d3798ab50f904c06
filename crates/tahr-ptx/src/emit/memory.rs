//! Loads, stores and atomics.

use tahr_dialects::llvm::AtomicOrdering;

use super::{Kind, Space, Val, Writer, list};

/// The start of something in memory.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a, 'w> {
    /// A parameter of this function, which never changes.
    Parameter(&'a str),
    /// A parameter or the result of a call.
    Passed(&'a str),
    /// An address, and what the opcode says before the space, such as `.volatile`.
    Address(Val<'w>, &'a str),
}

impl Place<'_, '_> {
    /// What the opcode says of it, and the operand.
    fn spell(self, offset: u64) -> (String, String) {
        let (modifiers, base, offset) = match self {
            Self::Parameter(name) | Self::Passed(name) => (".param".into(), name.into(), offset as i32),
            Self::Address(start, modifiers) => {
                let address = start + offset as i64;
                let (base, offset) = match i32::try_from(address.constant as i64) {
                    Ok(offset) if address.known().is_none() => (Val { constant: 0, ..address }, offset),
                    _ => (address.in_register(), 0),
                };
                // What other threads cannot change has no orders.
                let modifiers = if matches!(start.space, Space::Local | Space::Constant) { "" } else { modifiers };
                (format!("{modifiers}{}", start.space.suffix()), base.to_string(), offset)
            }
        };
        (modifiers, if offset == 0 { format!("[{base}]") } else { format!("[{base}+{offset}]") })
    }
}

/// The type as which a scalar of whole bytes moves.
fn memory_type(kind: Kind) -> String {
    match kind {
        Kind::Int(width @ ..32) => format!("u{width}"),
        _ => kind.register_type().into(),
    }
}

/// The integer as whose parts a scalar moves, if one instruction cannot move it.
fn piece_of(kind: Kind, align: u64) -> Option<Kind> {
    let piece = Kind::Int(8 << kind.width().div_ceil(8).trailing_zeros().min(align.trailing_zeros()));
    (piece.width() != kind.width()).then_some(piece)
}

impl Writer {
    pub fn load<'w>(&'w self, place: Place<'_, 'w>, offset: u64, kind: Kind, align: u64) -> Val<'w> {
        if let Some(piece) = piece_of(kind, align) {
            let starts = (0..kind.width().div_ceil(8)).step_by(piece.width() as usize / 8);
            let pieces: Vec<_> = starts.map(|start| self.load(place, offset + u64::from(start), piece, 8)).collect();
            let whole = Val::regroup(&pieces, Kind::Int(kind.width().next_multiple_of(8)))[0];
            return whole.resize(kind.width(), false).reinterpret(kind);
        }
        let (modifiers, address) = place.spell(offset);
        let opcode = format!("ld{modifiers}.{}", memory_type(kind));
        match place {
            Place::Parameter(_) => self.derive(kind, &opcode, &address),
            _ => self.produce(kind, &opcode, &address),
        }
    }

    pub fn store<'w>(&'w self, place: Place<'_, 'w>, offset: u64, value: Val<'w>, align: u64) {
        if let Some(piece) = piece_of(value.kind, align) {
            let pieces = Val::regroup(&[value.bits().resize(value.width().next_multiple_of(8), false)], piece);
            let starts = (offset..).step_by(piece.width() as usize / 8);
            return starts.zip(pieces).for_each(|(start, piece)| self.store(place, start, piece, 8));
        }
        let (modifiers, address) = place.spell(offset);
        self.effect(format!("st{modifiers}.{} {address}, {value}", memory_type(value.kind)));
    }

    /// Reads 2 or 4 scalars of whole bytes at once. They are aligned as a whole.
    pub fn load_vector<'w>(&'w self, place: Place<'_, 'w>, offset: u64, kind: Kind, count: usize) -> Vec<Val<'w>> {
        let ((modifiers, address), lanes) = (place.spell(offset), Vec::from_iter((0..count).map(|_| self.fresh(kind))));
        self.effect(format!("ld{modifiers}.v{count}.{} {{{}}}, {address}", memory_type(kind), list(&lanes)));
        lanes
    }

    pub fn store_vector<'w>(&'w self, place: Place<'_, 'w>, offset: u64, lanes: &[Val<'w>]) {
        let ((modifiers, address), ty) = (place.spell(offset), memory_type(lanes[0].kind));
        let lanes: Vec<_> = lanes.iter().map(|lane| lane.in_register()).collect();
        self.effect(format!("st{modifiers}.v{}.{ty} {address}, {{{}}}", lanes.len(), list(&lanes)));
    }
}

/// How an atomic access is ordered with others, and for which threads.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    pub ordering: AtomicOrdering,
    /// `cta`, `gpu` or `sys`.
    pub scope: &'static str,
}

impl Order {
    pub fn fence(self, writer: &Writer) {
        writer.effect(format!("membar.{}", if self.scope == "gpu" { "gl" } else { self.scope }));
    }

    /// Runs `access` with the modifiers that order it, between the fences that older chips need instead.
    pub fn around<T>(self, writer: &Writer, access: impl FnOnce(&str) -> T) -> T {
        use AtomicOrdering::{AcqRel, Acquire, Release, SeqCst};
        let (acquires, releases) =
            (matches!(self.ordering, Acquire | AcqRel | SeqCst), matches!(self.ordering, Release | AcqRel | SeqCst));
        let has_orders = writer.chip >= 70 && self.ordering != SeqCst;
        // The atomics of those chips reach no further than the device.
        let bounded = Self { scope: if writer.chip < 70 && self.scope == "sys" { "gpu" } else { self.scope }, ..self };
        if releases && !has_orders {
            bounded.fence(writer);
        }
        let word = if has_orders { usize::from(acquires) + 2 * usize::from(releases) } else { 0 };
        let word = ["relaxed", "acquire", "release", "acq_rel"][word];
        let result = access(&if writer.chip >= 70 { format!(".{word}.{}", self.scope) } else { String::new() });
        if acquires && !has_orders {
            bounded.fence(writer);
        }
        result
    }
}

impl<'w> Val<'w> {
    /// The instruction `atom.operation` at this address. It gives the old value.
    pub fn atomic(self, modifiers: &str, operation: &str, operands: &[Self]) -> Self {
        let (modifiers, address) = Place::Address(self, modifiers).spell(0);
        let opcode = format!("atom{modifiers}.{operation}{}", operands[0].width());
        self.writer.produce(operands[0].kind, &opcode, &format!("{address}, {}", list(operands)))
    }

    /// Replaces the scalar at this address by what `change` makes of it, as one step. It gives the old value.
    pub fn update(self, modifiers: &str, kind: Kind, change: impl FnOnce(Self) -> Self) -> Self {
        let (writer, width) = (self.writer, kind.width());
        if self.space == Space::Local {
            let old = writer.load(Place::Address(self, ""), 0, kind, 8);
            writer.store(Place::Address(self, ""), 0, change(old), 8);
            return old;
        }
        // A narrow scalar is changed as a part of its word.
        let word = Kind::Int(width.max(32));
        let (address, shift) = match width {
            ..32 => (Self { space: self.space, ..self & -4 }, (self.resize(32, false) & 3) << 3),
            _ => (self, writer.constant(word, 0)),
        };
        let part = |whole: Self| (whole >> shift).resize(width, false).reinterpret(kind);
        let [old] = writer.repeat([writer.load(Place::Address(address, ".volatile"), 0, word, 8)], |[guess]| {
            let others = guess & !(guess.with_bits(kind.mask()) << shift);
            let new = others | (change(part(guess)).bits().resize(word.width(), false) << shift);
            let found = address.atomic(modifiers, "cas.b", &[guess, new]);
            (found.compare("ne", guess, false), [found])
        });
        part(old)
    }
}
