//! The values that attributes stand for, and the memory of globals.

use tahr_dialects::llvm;
use tahr_ir::{Attr, AttrKind, Dense, Int, Op, Type, TypeKind};

use crate::access::size_of;
use crate::memory::Owner;
use crate::representation::{check_size, filled, members};
use crate::scalar::bits;
use crate::shape::count;
use crate::{Datum, Eval, Fault, Machine};

/// The value of `ty` whose bits are all zero.
pub(crate) fn zero(ty: Type) -> Eval<Datum> {
    filled(ty, &mut |leaf| match bits::width(leaf) {
        Some(width) => Ok(bits::typed(Int::new(width, 0), leaf)),
        None => Err(Fault::unsupported(format_args!("make a zero of {leaf}"))),
    })
}

fn number(value: Attr, ty: Type) -> Eval<Datum> {
    match (value.kind(), bits::width(ty)) {
        (AttrKind::Float(value, _), Some(width)) => Ok(match ty.as_float() {
            Some(kind) => Datum::Float(value.convert(kind)),
            None => Datum::int(width, value.bits()),
        }),
        (AttrKind::Integer(value, own), Some(width)) => {
            let is_unsigned = value.width() == 1 || own.signedness() == Some(tahr_ir::Signedness::Unsigned);
            Ok(bits::typed(Int::new(width, if is_unsigned { value.unsigned() } else { value.signed().clone() }), ty))
        }
        _ => Err(Fault::unsupported(format_args!("read {value} as {ty}"))),
    }
}

/// The numbers of an attribute, by their row-major position.
type Numbers = Box<dyn Fn(usize) -> Attr>;

impl Machine<'_> {
    fn numbers(&self, value: Attr) -> Eval<Numbers> {
        let refuse = || Fault::unsupported("read a constant of this kind");
        let of_dense = |dense: Dense| -> Numbers {
            let is_complex = matches!(dense.ty().scalar().kind(), TypeKind::Complex(_));
            Box::new(move |position| match is_complex {
                true => dense.get(position / 2).as_array().unwrap_or_default()[position % 2],
                false => dense.get(position),
            })
        };
        Ok(match value.kind() {
            AttrKind::Integer(..) | AttrKind::Float(..) => Box::new(move |_| value),
            AttrKind::String(bytes, _) => {
                Box::new(|position| Attr::integer(Type::i8(), bytes.get(position).copied().unwrap_or(0)))
            }
            AttrKind::Dense(dense) => of_dense(dense.clone()),
            AttrKind::DenseResource(key, ty) => {
                let bytes = self.module.resources.get(key).and_then(|blob| blob.get(4..)).ok_or_else(refuse)?;
                of_dense(Dense::from_bytes(*ty, bytes.to_vec()).ok_or_else(refuse)?)
            }
            _ => return Err(refuse()),
        })
    }

    /// The value of the type `ty` that an attribute stands for.
    pub fn constant(&mut self, value: Attr, ty: Type) -> Eval<Datum> {
        if ty.width().is_some() {
            return number(value, ty);
        } else if let Some(parts) = value.as_array() {
            return parts.iter().zip(members(ty)?).map(|(&part, member)| self.constant(part, member)).collect();
        } else if value.downcast::<llvm::ZeroAttr>().is_some() {
            return zero(ty);
        } else if value.downcast::<llvm::UndefAttr>().is_some() {
            return self.poison_of(ty, "an undefined value");
        }
        let (numbers, mut position) = (self.numbers(value)?, 0);
        let mut next = |leaf| {
            position += 1;
            number(numbers(position - 1), leaf)
        };
        let Some(tensor) = ty.as_tensor() else { return filled(ty, &mut next) };
        self.spend_on_values(count(&tensor.shape))?;
        let elements = (0..count(&tensor.shape)).map(|_| filled(tensor.element, &mut next)).collect::<Eval<_>>()?;
        Ok(Datum::tensor(tensor.shape.clone(), elements))
    }

    /// Fills an array of `length` zeros from an attribute, without holding all of it as one value.
    fn initialise(&mut self, address: u64, mut element: Type, mut length: u64, value: Attr) -> Eval {
        while let Some(array) = llvm::as_array(element) {
            (element, length) = (array.element, length.saturating_mul(array.len));
        }
        check_size(element)?;
        let (numbers, mut position, size) = (self.numbers(value)?, 0, size_of(element)?);
        let is_splat = value.as_dense().is_some_and(Dense::is_splat);
        if is_splat && value.as_dense().is_some_and(|dense| dense.bytes().iter().all(|&byte| byte == 0)) {
            return Ok(());
        }
        self.spend(length)?;
        for index in 0..length {
            if is_splat && index > 0 {
                self.memory.copy(address + index * size, address, size)?;
                continue;
            }
            let item = filled(element, &mut |leaf| {
                position += 1;
                number(numbers(position - 1), leaf)
            })?;
            self.store(address + index * size, element, &item)?;
        }
        Ok(())
    }

    /// The memref of a `memref.global`, or the address of a global or a function. It is made on first use.
    pub(crate) fn symbol_value(&mut self, symbol: Op) -> Eval<Datum> {
        if let Some(value) = self.globals.get(&symbol) {
            return Ok(value.clone());
        }
        let (user, own) = (self.location, symbol.location(self.ir));
        self.location = own;
        let made = self.nested(|m| m.make_symbol(symbol)).map_err(|fault| fault.at(own));
        self.location = user;
        made
    }

    fn make_symbol(&mut self, symbol: Op) -> Eval<Datum> {
        let (ir, name) = (self.ir, symbol.symbol_name(self.ir).unwrap_or_default());
        let type_of = |property| symbol.attr(ir, property).and_then(Attr::as_type).unwrap_or_else(Type::none);
        let external = || Fault::unsupported(format_args!("reach @{name}, which is defined outside the program"));
        let (made, address) = match symbol.name(ir) {
            "memref.global" => {
                let view = self.allocate(type_of("type"), &[], Owner::Program)?;
                // A global with no initial value is zero, as in an executable.
                self.memory.start_as_zeros(view.aligned)?;
                let value = symbol.attr(ir, "initial_value").ok_or_else(external)?;
                if value != Attr::unit() {
                    self.initialise(view.aligned, view.element, count(&view.sizes), value)?;
                }
                (view.clone().into(), view.aligned)
            }
            "llvm.mlir.global" => {
                let (ty, size) = (type_of("global_type"), size_of(type_of("global_type"))?);
                let address = self.memory.allocate(size, Owner::Program, self.location)?;
                self.memory.start_as_zeros(address)?;
                // An initialiser may hold the address of its own global.
                self.globals.insert(symbol, Datum::index(address));
                let is_external = symbol.attr(ir, "linkage") == Some(Attr::custom(llvm::Linkage::External));
                match symbol.attr(ir, "value") {
                    Some(value) if value.ty().is_some() || value.as_bytes().is_some() => {
                        self.initialise(address, ty, 1, value)?
                    }
                    Some(value) => {
                        check_size(ty)?;
                        let value = self.constant(value, ty)?;
                        self.store(address, ty, &value)?
                    }
                    None if !symbol.regions(ir)[0].is_empty(ir) => {
                        let value = self.run_body(symbol, Vec::new())?.remove(0);
                        // An undefined initial value leaves the zeros.
                        if has_defined_part(&value) {
                            self.store(address, ty, &value)?
                        }
                    }
                    None if is_external => return Err(external()),
                    None => {}
                }
                (Datum::index(address), address)
            }
            "llvm.mlir.alias" => (self.run_body(symbol, Vec::new())?.remove(0), 0),
            "func.func" | "llvm.func" => {
                let address = self.memory.allocate(0, Owner::Program, self.location)?;
                self.functions.insert(address, symbol);
                (Datum::index(address), address)
            }
            other => return Err(Fault::unsupported(format_args!("take the address of a '{other}'"))),
        };
        if symbol.attr(ir, "constant").is_some() {
            self.memory.make_constant(address)?;
        }
        self.globals.insert(symbol, made.clone());
        Ok(made)
    }
}

fn has_defined_part(value: &Datum) -> bool {
    if let Datum::List(items) = value { items.iter().any(has_defined_part) } else { !value.is_poison() }
}
