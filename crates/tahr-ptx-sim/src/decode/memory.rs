//! Loads, stores, atomics and fences.

use super::Decoder;
use crate::error::{Result, bail};
use crate::float::{Arithmetic, Format, NEAREST};
use crate::memory::{LOCAL_WINDOW, SHARED_WINDOW};
use crate::parse::Syntax;
use crate::program::{Access, Action, Operand, Reduction, Update};
use crate::types::{Kind, Space, Type};

const SCOPES: [&str; 4] = ["cta", "cluster", "gpu", "sys"];

/// Modifiers that only advise caches.
fn is_cache_hint(word: &str) -> bool {
    matches!(word, "ca" | "cg" | "cs" | "lu" | "cv" | "wb" | "wt" | "L2::64B" | "L2::128B" | "L2::256B")
        || matches!(word, "L1::no_allocate" | "L1::evict_normal" | "L1::evict_first" | "L1::evict_last")
}

/// Memory holds 16-bit floats as bits.
fn is_storable(ty: Type) -> bool {
    ty != Type::PREDICATE && ty.format().is_none_or(|format| format.bits() > 16)
}

fn float_sum(ty: Type, format: Format, flushes: bool) -> Update {
    let trim = move |bits| if flushes { format.flush(bits) } else { bits };
    let add = move |a, b| trim(format.compute(Arithmetic::Add, [trim(a), trim(b), 0], NEAREST));
    Box::new(move |old, a, _| if ty.is_packed() { add(old, a) | add(old >> 16, a >> 16) << 16 } else { add(old, a) })
}

impl Decoder<'_, '_> {
    /// Takes the state space and the memory order, and reads operand `index` as the address.
    fn access(&mut self, index: usize, element: Type) -> Result<Access> {
        let space = self.take_with(Space::named).unwrap_or(Space::Generic);
        let order = self.take_any(&["weak", "volatile", "relaxed", "acquire", "release", "acq_rel"]).unwrap_or("weak");
        self.take_any(&SCOPES);
        self.modifiers.retain(|word| !is_cache_hint(word));
        let Syntax::Address(name, mut offset) = self.syntax(index)? else {
            bail!("'{}' needs an address in brackets", self.opcode);
        };
        let base = match name {
            None => Operand::Immediate(0),
            Some(name) if let Some((home, address)) = self.address_of(name, 0) => {
                offset = offset.wrapping_add(match (space, home) {
                    (Space::Generic, Space::Shared) => SHARED_WINDOW,
                    (Space::Generic, Space::Local) => LOCAL_WINDOW,
                    (Space::Generic, Space::Global | Space::Constant) => 0,
                    _ if space == home => 0,
                    _ => bail!("'{name}' is in {} memory, but the access is to {} memory", home.name(), space.name()),
                });
                address
            }
            Some(name) => {
                let is_short = self.find_register(name).is_some_and(|(ty, _)| ty.bits == 32)
                    && matches!(space, Space::Shared | Space::Local);
                Operand::Register(self.register(name, if is_short { Type::U32 } else { Type::U64 }, false)?.index)
            }
        };
        let orders = matches!(order, "acquire" | "release" | "acq_rel");
        Ok(Access { space, base, offset, element, strong: order != "weak", orders })
    }

    /// The element type, and how many elements move at once.
    fn vector(&mut self) -> Result<(Type, usize)> {
        let count = self.take_from(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1);
        let most_bytes = if self.program.chip >= 100 { 32 } else { 16 };
        self.count(2)?;
        Ok((self.ty(|ty| is_storable(ty) && ty.bytes() * count <= most_bytes)?, count))
    }

    pub(super) fn load(&mut self) -> Result<Action> {
        let (ty, count) = self.vector()?;
        let access = self.access(1, ty)?;
        if access.space == Space::Global {
            self.take("nc");
        }
        Ok(Action::Load { access, targets: self.places(0, ty, count)? })
    }

    pub(super) fn store(&mut self) -> Result<Action> {
        let (ty, count) = self.vector()?;
        let access = self.access(0, ty)?;
        if access.space == Space::Constant {
            bail!("constant memory cannot be written");
        }
        Ok(Action::Store { access, values: self.values(1, ty, count)? })
    }

    pub(super) fn atomic(&mut self) -> Result<Action> {
        let returns = self.name == "atom";
        let ty = self.ty(|ty| ty.bits >= 16)?;
        let address = usize::from(returns);
        let access = Access { strong: true, ..self.access(address, ty)? };
        if !matches!(access.space, Space::Generic | Space::Global | Space::Shared) {
            bail!("{} memory has no atomics", access.space.name());
        }
        let (is_bits, mut count) = (ty.kind == Kind::Bits, 1);
        let update: Update = match (self.take_from(&Reduction::NAMES), ty.format()) {
            (Some(Reduction::Add), Some(format)) => {
                if format.bits() == 16 {
                    self.need(&["noftz"])?;
                }
                float_sum(ty, format, format == Format::F32 && access.space != Space::Shared)
            }
            (Some(reduction), None) if ty.bits >= 32 && reduction.is_bitwise() == is_bits => {
                Box::new(move |old, a, _| reduction.apply(ty, old, a))
            }
            (None, None) => match self.take_any(&["inc", "dec", "exch", "cas"]) {
                Some("inc") if ty == Type::U32 => Box::new(|old, most, _| if old >= most { 0 } else { old + 1 }),
                Some("dec") if ty == Type::U32 => {
                    Box::new(|old, most, _| if old == 0 || old > most { most } else { old - 1 })
                }
                Some("exch") if is_bits && returns && ty.bits >= 32 => Box::new(|_, new, _| new),
                Some("cas") if is_bits && returns => {
                    count = 2;
                    Box::new(|old, expected, new| if old == expected { new } else { old })
                }
                _ => return Err(self.unknown()),
            },
            _ => return Err(self.unknown()),
        };
        self.count(address + 1 + count)?;
        let operands = [self.input(address + 1, ty)?, self.input(address + count, ty)?];
        let target = if returns { Some(self.target(0, ty)?) } else { None };
        Ok(Action::Atomic { access, target, operands, update })
    }

    pub(super) fn fence(&mut self) -> Result<Action> {
        if self.name == "membar" {
            self.need(&["cta", "gl", "sys"])?;
        } else {
            self.take_any(&["sc", "acq_rel", "acquire", "release"]);
            self.need(&SCOPES)?;
        }
        self.count(0).map(|()| Action::Fence)
    }
}
