//! The macro that declares ops, and its reference.

/// Declares ops. It needs the dialect as `DIALECT` in scope, and defines `OPS`, for [`DialectDef::ops`](crate::DialectDef::ops).
///
/// ```
/// use tahr_ir::{Attr, Context, DialectDef, Folded, Ir, Module, constraints::SIGNLESS};
///
/// static DIALECT: DialectDef = DialectDef::new("toy").ops(&[OPS]);
///
/// tahr_ir::ops! {
///     /// A number.
///     op Number = "toy.number" {
///         results: { result: SIGNLESS },
///         properties: { value: Attr },
///         types: { result = value },
///         traits: [Pure, ConstantLike],
///         format: "$value attr-dict",
///     }
///
///     /// The larger of two numbers.
///     op Max = "toy.max" {
///         operands: { lhs: SIGNLESS, rhs: SIGNLESS },
///         results: { result: SIGNLESS },
///         traits: [Pure, SameOperandsAndResultType],
///         format: "$lhs `,` $rhs attr-dict `:` type($result)",
///         fold: fold_max,
///     }
/// }
///
/// fn fold_max(op: Max, ir: &Ir, _constants: &[Option<Attr>]) -> Option<Folded> {
///     (op.lhs(ir) == op.rhs(ir)).then(|| op.lhs(ir).into())
/// }
///
/// let mut context = Context::new();
/// context.register(&DIALECT);
/// let module = Module::parse(&context, "%a = toy.number 3 : i8  %b = toy.max %a, %a : i8", "toy.mlir")?;
/// assert!(module.to_string().contains("%1 = toy.max %0, %0 : i8"));
/// # Ok::<(), tahr_ir::Diagnostics>(())
/// ```
///
/// # Keys
///
/// | key | value |
/// |---|---|
/// | `operands`, `results` | `{ one: CONSTRAINT, optional?: CONSTRAINT, many*: CONSTRAINT, exact = Type::i1() }` |
/// | `properties` | `{ required: T, optional?: T, stored: T = default, implied?: T = default }`, where `T` is a [`Property`](crate::Property); `where ("summary", test)` may follow each |
/// | `regions`, `successors` | `{ one, many* }` |
/// | `traits` | `[Pure, ...]`, of [`Traits`](crate::Traits) |
/// | `types` | `{ result = lhs, mask = f(value) }`: the left follows from the right, by `f: fn(Type) -> Option<Type>` |
/// | `same_type` | `[a, b, c]` |
/// | `infer` | `fn(&OpState, &Ir) -> Result<Vec<Type>, String>`, which must bear operands of any number and type |
/// | `parents` | `["scf.for", ...]` |
/// | `terminator` | the op that ends its single blocks, which formats add and leave out |
/// | `default_dialect` | `"func"` |
/// | `effects` | `[read(memref), write, allocate(result), free(memref)]`; without it or `Pure`, they are unknown |
/// | `format` | an assembly format; or else `parse: fn(&mut Parser, &mut OpState) -> Result` and `print: fn(Op, &mut Printer)` |
/// | `names` | `"alloc"` for the first result, or `fn(Op, &Ir, &mut Namer)`; several results print under their own names |
/// | `verify`, `verify_regions` | `fn(Op, &Ir) -> Result`, run before and after those of the ops inside |
/// | `verify_symbols` | `fn(Op, &Ir, &mut SymbolTables) -> Result` |
/// | `fold` | `fn(Op, &Ir, &[Option<Attr>]) -> Option<Folded>`, given the operands that are constant |
/// | `canonicalize` | `[pattern, ...]`, each `fn(Op, &mut Builder) -> Option<()>` |
/// | `interfaces` | `[value, ...]`; see [`interfaces`](crate::interfaces) |
///
/// Where a hook takes an `Op`, it may take the op's own view instead. `family Name { keys }` declares keys that ops of
/// the same invocation share: `op AddI = "arith.addi": Binary + Wrapping { more keys }`, or with `;` for no more.
/// Lists add up, and of other keys the last counts. An op with several operands of varying number gets the property
/// `operandSegmentSizes`.
///
/// # Formats
///
/// The language is MLIR's: `` `literal` ``, `$name`, `type(...)`, `qualified(...)`, `operands`, `results`,
/// `functional-type(a, b)`, `attr-dict`, `attr-dict-with-keyword`, optional groups `( ... ^ ... )?` with an optional
/// `: ( ... )` before the `?`, `oilist(a | b)`, ``` `` ``` and `` ` ` `` for no space and one, `` `\n` ``, and
/// `custom<PATH>($a, ref($b))` with the path of a [`Directive`](crate::Directive). It is checked at compile time.
///
/// # What each op gets
///
/// A view, which dereferences to [`Op`](crate::Op). It has a getter in snake case for each part, and `set_<part>` for
/// each operand and property; an optional `()` property reads and writes as `bool`.
/// `build(builder, result types, operands, successors, region counts, required properties)` creates the op with empty
/// regions; result types are left out if all follow from the rest, and only variadic regions have a count. An op with
/// one result also has `emit`, which takes the same and gives that result.
#[macro_export]
macro_rules! ops {
    ($($declarations:tt)*) => {
        $crate::__private::define_ops! { $crate; $($declarations)* }
    };
}
