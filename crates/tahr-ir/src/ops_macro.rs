//! The macro that declares ops, types and attributes, and its reference.

/// Declares ops, types and attributes. It needs the dialect as `DIALECT` in scope, and defines `OPS`, for [`DialectDef::ops`](crate::DialectDef::ops).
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
/// `operandSegmentSizes`. The doc comment goes into the dialect's reference, so give hand-written syntax an example there.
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
///
/// # Types and attributes
///
/// A `type` or an `attribute` becomes a struct with a public field for each parameter. It implements
/// [`Custom`](crate::Custom), and turns `into` a [`Type`](crate::Type) or an [`Attr`](crate::Attr), whose `downcast`
/// leads back. A type has the constraint `ANY`, and an attribute is a [`Property`](crate::Property). The macro lists
/// them as `TYPES` and `ATTRIBUTES`.
///
/// ```
/// use tahr_ir::{Attr, DialectDef, Type};
///
/// static DIALECT: DialectDef = DialectDef::new("toy").types(TYPES).attributes(ATTRIBUTES);
///
/// tahr_ir::ops! {
///     /// A queue of at most `depth` values.
///     type Queue = "toy.queue" {
///         parameters: { depth: u32, element: Type },
///         format: "`<` $depth `of` $element `>`",
///         verify: |queue| if queue.depth > 0 { Ok(()) } else { Err("a queue needs room".into()) },
///     }
///
///     /// The sizes of a tile.
///     attribute Tile = "toy.tile" { parameters: { sizes: Vec<u32>, padded: bool } }
/// }
///
/// assert_eq!(Type::from(Queue { depth: 4, element: Type::f32() }).to_string(), "!toy.queue<4 of f32>");
/// assert_eq!(Attr::from(Tile { sizes: vec![8, 8], padded: true }).to_string(), "#toy.tile<[8, 8], true>");
/// ```
///
/// | key | value |
/// |---|---|
/// | `parameters` | `{ name: T, ... }`, where `T` is a [`Parameter`](crate::Parameter); with none, `;` may replace the braces |
/// | `format` | literals, each `$parameter` once, and ``` `` ``` for no space, between `<` and `>`; the default is `<a, b>` |
/// | `verify` | `fn(&Self) -> Result<(), String>`, which checks what is parsed |
/// | `interfaces` | `[value, ...]` |
/// | `element` | for a type, whether it may be the element of a vector or a memref |
/// | `alias` | for an attribute, the name under which the printer hoists it to the top of the file |
///
/// For any other syntax, implement [`Custom`](crate::Custom) by hand.
#[macro_export]
macro_rules! ops {
    ($($declarations:tt)*) => {
        $crate::__private::define_ops! { $crate; $($declarations)* }
    };
}
