//! Symbols other than functions and variables, the ops that refer to them, and notes for the linker.

use tahr_ir::builtin::ModuleOp;
use tahr_ir::{Attr, Directive, FlatSymbol, Ir, Op, Result, SymbolName, SymbolTables, Traits, Type, ensure};

use super::attrs::ComdatKind;
use super::attrs::rules::{MODULE_FLAGS, NOT_NEGATIVE, STRINGS};
use super::call_syntax::parse_optional_word;
use super::types::constraints::PTR;
use super::{DIALECT, Func, Linkage, UnnamedAddr, Visibility, globals, is_ptr};

tahr_ir::ops! {
    family Linked {
        properties: {
            sym_name: SymbolName, linkage: Linkage, dso_local?: (), visibility_: Visibility = Visibility::Default,
        },
        traits: [Symbol, IsolatedFromAbove],
    }

    /// Another name for the address that `initializer` returns.
    ///
    /// ```mlir
    /// llvm.mlir.alias external @other_name : i32 {
    ///   %address = llvm.mlir.addressof @counter : !llvm.ptr
    ///   llvm.return %address : !llvm.ptr
    /// }
    /// ```
    op Alias = "llvm.mlir.alias": Linked {
        properties: { alias_type: Type, thread_local_?: (), unnamed_addr?: UnnamedAddr },
        regions: { initializer },
        traits: [SingleBlock, NonEmptyRegions],
        parse: globals::parse_alias,
        print: globals::print_alias,
        verify: verify_alias,
        verify_regions: verify_aliasee,
    }
    /// A function whose address `resolver` picks when the program is loaded.
    op IFunc = "llvm.mlir.ifunc": Linked {
        properties: {
            i_func_type: Type, resolver: FlatSymbol, resolver_type: Type, address_space: i32 = 0 where NOT_NEGATIVE,
            unnamed_addr: UnnamedAddr = UnnamedAddr::None,
        },
        format: "custom<LINKAGE>($linkage, $visibility_, $unnamed_addr) $sym_name `:` $i_func_type `,`
                 $resolver_type $resolver attr-dict",
        verify: verify_defined_linkage,
        verify_symbols: verify_resolver,
    }
    /// The address of a function, or of a stub for it in this shared object.
    op DSOLocalEquivalent = "llvm.dso_local_equivalent" {
        results: { res: PTR },
        properties: { function_name: FlatSymbol },
        traits: [Pure],
        format: "$function_name attr-dict `:` type($res)",
        verify_symbols: verify_equivalent,
    }
    /// Holds the selectors of groups of which the linker keeps one copy.
    op Comdat = "llvm.comdat" {
        properties: { sym_name: SymbolName },
        regions: { body },
        traits: [Symbol, SymbolTable, SingleBlock, NonEmptyRegions, NoTerminator, NoRegionArguments],
        format: "$sym_name $body attr-dict",
        verify_regions: verify_selectors,
    }
    /// Says how the linker picks among the copies of a group.
    op ComdatSelector = "llvm.comdat_selector" {
        properties: { sym_name: SymbolName, comdat: ComdatKind },
        traits: [Symbol],
        format: "$sym_name $comdat attr-dict",
    }
    /// Options for the linker.
    op LinkerOptions = "llvm.linker_options" {
        properties: { options: &'static [Attr] where STRINGS },
        format: "$options attr-dict",
        verify: verify_top_level,
    }
    /// Facts about the whole module.
    op ModuleFlags = "llvm.module_flags" {
        properties: { flags: &'static [Attr] where MODULE_FLAGS },
        format: "$flags attr-dict",
        verify: verify_top_level,
    }
}

const LINKAGE: Directive = Directive {
    parse: |p, fields| {
        fields.set_property(0, Linkage::External);
        parse_optional_word(p, fields.state(), "linkage", Linkage::from_word);
        parse_optional_word(p, fields.state(), "visibility_", Visibility::from_word);
        parse_optional_word(p, fields.state(), "unnamed_addr", UnnamedAddr::from_word);
        Ok(())
    },
    print: |p, fields| {
        p.text(fields.property(0).map_or("", Linkage::word));
        super::call_syntax::print_word(p, fields.property(1).map_or("", Visibility::word), "");
        super::call_syntax::print_word(p, fields.property(2).map_or("", UnnamedAddr::word), "");
    },
};

/// The op that `@name` means where `user` stands.
pub(super) fn find(user: Op, ir: &Ir, tables: &mut SymbolTables, name: &str) -> Result<Op> {
    tables.lookup(ir, user, name).ok_or_else(|| {
        let hint = user.symbol_scope(ir).map(|scope| tables.table(ir, scope).suggestion(name)).unwrap_or_default();
        user.error(ir, format_args!("refers to @{name}, which is not defined{hint}"))
    })
}

pub(super) fn verify_top_level(op: Op, ir: &Ir) -> Result {
    let is_module =
        |parent: Op| parent.is::<ModuleOp>(ir) || parent.has(ir, Traits::SymbolTable.with(Traits::IsolatedFromAbove));
    ensure!(op.parent(ir).is_none_or(is_module), op, ir, "must stand directly in a module");
    Ok(())
}

pub(super) fn verify_comdat(op: Op, ir: &Ir, tables: &mut SymbolTables) -> Result {
    let Some(reference) = op.attr(ir, "comdat") else { return Ok(()) };
    let is_selector = tables.resolve(ir, op, reference).is_some_and(|found| found.is::<ComdatSelector>(ir));
    ensure!(is_selector, op, ir, "needs {reference} to be an 'llvm.comdat_selector'");
    Ok(())
}

fn verify_selectors(op: Comdat, ir: &Ir) -> Result {
    let stranger = op.body(ir).ops(ir).find(|inner| !inner.is::<ComdatSelector>(ir));
    stranger.map_or(Ok(()), |stranger| Err(stranger.error(ir, "cannot stand in an 'llvm.comdat'")))
}

fn verify_defined_linkage(op: Op, ir: &Ir) -> Result {
    let linkage = op.attr(ir, "linkage").and_then(Attr::downcast::<Linkage>);
    if let Some(barred @ (Linkage::Appending | Linkage::Common | Linkage::ExternWeak)) = linkage {
        return Err(op.error(ir, format_args!("cannot have the linkage '{}'", barred.word())));
    }
    Ok(())
}

fn verify_alias(op: Alias, ir: &Ir) -> Result {
    globals::verify_stored_type(*op, ir, op.alias_type(ir))?;
    verify_defined_linkage(*op, ir)
}

fn verify_aliasee(op: Alias, ir: &Ir) -> Result {
    let returned = globals::verify_initializer(*op, ir)?;
    ensure!(returned.is_none_or(is_ptr), op, ir, "must return a pointer from its initializer");
    Ok(())
}

fn verify_resolver(op: IFunc, ir: &Ir, tables: &mut SymbolTables) -> Result {
    let resolver = find(*op, ir, tables, op.resolver(ir).0)?;
    if resolver.is::<Alias>(ir) {
        return Ok(());
    }
    let defined = resolver
        .cast::<Func>(ir)
        .filter(|function| !function.body(ir).is_empty(ir) && function.linkage(ir) != Linkage::AvailableExternally);
    let gives_pointer = defined.is_some_and(|function| function.function_type(ir).result.is_some_and(is_ptr));
    ensure!(gives_pointer, op, ir, "needs a resolver that is defined here and returns a pointer");
    ensure!(is_ptr(op.resolver_type(ir)), op, ir, "needs a pointer as the type of its resolver");
    Ok(())
}

fn verify_equivalent(op: DSOLocalEquivalent, ir: &Ir, tables: &mut SymbolTables) -> Result {
    let mut target = find(*op, ir, tables, op.function_name(ir).0)?;
    if let Some(alias) = target.cast::<Alias>(ir) {
        let address = alias.initializer(ir).ops(ir).find_map(|inner| inner.cast::<super::AddressOf>(ir));
        let aliasee = address.and_then(|address| tables.lookup(ir, target, address.global_name(ir).0));
        target = aliasee.unwrap_or(target);
    }
    let function = target.cast::<Func>(ir).ok_or_else(|| op.error(ir, "must name a function, or an alias of one"))?;
    ensure!(function.linkage(ir) != Linkage::ExternWeak, op, ir, "cannot name an 'extern_weak' function");
    Ok(())
}
