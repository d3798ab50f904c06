//! What a conversion pattern can ask and do.

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use tahr_ir::builtin::UnrealizedCast;
use tahr_ir::{Block, Builder, Diagnostic, InsertPoint, Op, Result, SymbolTables, Type, Value};

use super::{Types, Values};

/// A running conversion, as its patterns see it.
pub struct Converter<'c> {
    /// The symbols of the modules, for finding and declaring functions and globals in constant time.
    /// A pattern that adds or replaces a symbol tells the table.
    pub symbols: SymbolTables,
    convert: &'c dyn Fn(Type) -> Option<Types>,
    types: FxHashMap<Type, Option<Types>>,
    /// The cast that was made for each value that is not converted itself.
    casts: FxHashMap<Value, UnrealizedCast>,
    failure: Option<Diagnostic>,
}

impl<'c> Converter<'c> {
    pub(super) fn new(convert: &'c dyn Fn(Type) -> Option<Types>) -> Self {
        Self {
            symbols: SymbolTables::default(),
            convert,
            types: Default::default(),
            casts: Default::default(),
            failure: None,
        }
    }

    pub(super) fn take_failure(&mut self) -> Result {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Ends the whole conversion with an error: `return c.fail(op.error(b, "..."))`.
    pub fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.failure.get_or_insert(error);
        None
    }

    /// The types that `ty` becomes.
    pub fn types(&mut self, ty: Type) -> Option<&[Type]> {
        self.types.entry(ty).or_insert_with(|| (self.convert)(ty)).as_deref()
    }

    /// The type that `ty` becomes, if that is one type.
    pub fn ty(&mut self, ty: Type) -> Option<Type> {
        if let [only] = self.types(ty)? { Some(*only) } else { None }
    }

    /// What stands for `value` in the converted type, if that is one value.
    pub fn value(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        if let [only] = self.parts(b, value)?[..] { Some(only) } else { None }
    }

    /// What stands for each of `values`, one after the other. Copy an op's operands first: `&Values::from(op.indices(b))`.
    pub fn values(&mut self, b: &mut Builder, values: &[Value]) -> Option<Values> {
        values.iter().try_fold(Values::new(), |mut all, &value| {
            all.extend(self.parts(b, value)?);
            Some(all)
        })
    }

    /// What stands for all operands of `op`, one after the other.
    pub fn operands(&mut self, b: &mut Builder, op: impl Into<Op>) -> Option<Values> {
        self.values(b, &Values::from(op.into().operands(b)))
    }

    /// The values that stand for `value` in the converted types.
    pub fn parts(&mut self, b: &mut Builder, value: Value) -> Option<Values> {
        let types = Types::from(self.types(value.ty(b))?);
        let fits = |values: &[Value]| values.iter().map(|value| value.ty(b)).eq(types.iter().copied());
        if fits(&[value]) || types.is_empty() {
            return Some(smallvec![value; types.len()]);
        }
        if let Some(cast) =
            value.defined_by::<UnrealizedCast>(b).filter(|cast| cast.outputs(b).len() == 1 && fits(cast.inputs(b)))
        {
            return Some(cast.inputs(b).into());
        }
        let cast = self.casts.get(&value).copied().filter(|cast| !cast.is_erased(b)).unwrap_or_else(|| {
            let (point, location) = (InsertPoint::after_definition(b, value), value.location(b));
            UnrealizedCast::build(&mut Builder::new(b, point, location), &types, &[value])
        });
        self.casts.insert(value, cast);
        Some(cast.outputs(b).into())
    }

    /// Lets the uses of `old` use `parts`, through a cast at the builder's place unless that is one value of its type.
    pub fn replace_uses(&mut self, b: &mut Builder, old: Value, parts: &[Value]) {
        match *parts {
            _ if old.is_unused(b) => {}
            [new] if new.ty(b) == old.ty(b) => b.replace_uses(old, new),
            _ => {
                let cast = UnrealizedCast::build(b, &[old.ty(b)], parts).result(b);
                if let (Some(name), [new]) = (old.source_name(b), parts) {
                    b.set_source_name(*new, name);
                }
                b.replace_uses(old, cast);
            }
        }
    }

    /// Replaces each result of `op` by one value of any type, and erases `op`. It gives `Some`, to end a pattern with.
    pub fn replace(&mut self, b: &mut Builder, op: impl Into<Op>, values: &[Value]) -> Option<()> {
        self.replace_with_parts(b, op, values.chunks(1))
    }

    /// The same with any number of values for each result.
    pub fn replace_with_parts<'v>(
        &mut self,
        b: &mut Builder,
        op: impl Into<Op>,
        groups: impl IntoIterator<Item = &'v [Value]>,
    ) -> Option<()> {
        let (op, mut count) = (op.into(), 0);
        for parts in groups {
            let result = op.results(b)[count];
            self.replace_uses(&mut Builder::before(b, op), result, parts);
            count += 1;
        }
        assert_eq!(count, op.results(b).len(), "'{}' needs a replacement for each result", op.name(b));
        b.erase(op);
        Some(())
    }

    /// Converts the types of a block's arguments. It gives `None`, and changes nothing, if one cannot be converted.
    pub fn convert_arguments(&mut self, b: &mut Builder, block: Block) -> Option<()> {
        let old = b.types(block.arguments(b));
        let groups: Vec<Types> = old.iter().map(|&ty| self.types(ty).map(Types::from)).collect::<Option<_>>()?;
        if groups.iter().zip(&old).any(|(new, old)| new[..] != [*old]) {
            self.replace_arguments(b, block, &groups, |_, _, parts| parts.into());
        }
        Some(())
    }

    /// Replaces each argument of a block by a group of new ones. `assemble` gets a builder at the start of the block, an
    /// old argument's position and its new arguments, and gives what stands for the old one.
    pub fn replace_arguments(
        &mut self,
        b: &mut Builder,
        block: Block,
        groups: &[Types],
        mut assemble: impl FnMut(&mut Builder, usize, &[Value]) -> Values,
    ) {
        let (old, start) = (block.arguments(b).to_vec(), InsertPoint::start(b, block));
        for (position, (&argument, types)) in old.iter().zip(groups).enumerate() {
            let location = argument.location(b);
            let new: Values = types.iter().map(|&ty| b.add_argument(block, ty, location)).collect();
            let mut at_start = Builder::new(b, start, location);
            let parts = assemble(&mut at_start, position, &new);
            self.replace_uses(&mut at_start, argument, &parts);
        }
        b.retain_arguments(block, |position| position >= old.len());
    }
}
