//! The fields of each kind of metadata.

use tahr_ir::{Attr, AttrKind, CustomDef, FlatSymbol, LocationKind, Property};

use super::node::Kind::{self, Attribute, Bounds, Dwarf, Exact, Flags, List, Number, Operation, Switch, Word};
use super::node::Shape::{Named, NamedOrBare, Ordered};
use super::node::{FieldDef, Node, Schema};

/// Each entry is `STATIC = "mnemonic" (shape, hoisted) { field: kind, optional?: kind } check;`.
macro_rules! schemas {
    (@fields [$($done:tt)*]) => { &[$($done)*] };
    (@fields [$($done:tt)*] $name:ident ?: $kind:expr, $($rest:tt)*) => {
        schemas!(@fields [$($done)* FieldDef { name: stringify!($name), optional: true, kind: $kind },] $($rest)*)
    };
    (@fields [$($done:tt)*] $name:ident : $kind:expr, $($rest:tt)*) => {
        schemas!(@fields [$($done)* FieldDef { name: stringify!($name), optional: false, kind: $kind },] $($rest)*)
    };
    (@check) => { |_| Ok(()) };
    (@check $check:ident) => { $check };
    ($($schema:ident = $mnemonic:literal ($shape:expr, $hoisted:expr) { $($fields:tt)* } $($check:ident)?;)*) => {
        $(pub static $schema: Schema = Schema {
            name: concat!("llvm.", $mnemonic),
            hoisted: $hoisted,
            shape: $shape,
            fields: schemas!(@fields [] $($fields)*),
            check: schemas!(@check $($check)?),
        };)*

        pub const NODES: &[CustomDef<Attr>] = &[$(CustomDef::new(concat!("llvm.", $mnemonic), |p| $schema.parse(p))),*];
    };
}

const HOISTED: bool = true;
const INLINE: bool = false;

const ANY: Kind = Attribute("an attribute", |_| true);
const TEXT: Kind = Attribute("a string", |attr| attr.as_bytes().is_some());
const BOOL: Kind = Attribute("true or false", |attr| attr.as_bool().is_some());
const INTEGER: Kind = Attribute("an integer", |attr| attr.as_int().is_some());
const FLOAT: Kind = Attribute("a float", |attr| attr.as_float().is_some());
const TYPE: Kind = Attribute("a type", |attr| attr.as_type().is_some());
const SYMBOL: Kind = Attribute("a symbol", |attr| FlatSymbol::from_attr(attr).is_some());
const DISTINCT: Kind = Attribute("a distinct attribute", is_distinct);
const FUSED: Kind = Attribute(
    "a fused location",
    |attr| matches!(attr.kind(), AttrKind::Location(location) if matches!(location.kind(), LocationKind::Fused(..))),
);
const NUMBER: Kind = Number(true);
const TAG: Kind = Dwarf("DW_TAG_");
const ENCODING: Kind = Dwarf("DW_ATE_");
const ACCESS: Kind = Word(&["none", "read", "write", "readwrite"]);

const DI_TYPE: Kind = Attribute("a debug type", is_di_type);
const DI_SCOPE: Kind = Attribute("a debug scope", is_di_scope);
const DI_NODE: Kind = Attribute("a debug node", |attr| {
    let is_debug = attr.downcast::<Node>().is_some_and(|node| node.schema.name.starts_with("llvm.di_"));
    is_debug && !is_among(attr, &[&DI_EXPRESSION, &DI_GLOBAL_VARIABLE_EXPRESSION])
});
const DI_NODES: Kind = List("", &DI_NODE, "");
const DI_VARIABLE: Kind =
    Attribute("a debug variable", |attr| is_among(attr, &[&DI_LOCAL_VARIABLE, &DI_GLOBAL_VARIABLE]));
const FOLLOWUP: Kind = Attribute("a loop annotation", |attr| LOOP_ANNOTATION.has(attr));
const TBAA_NODE: Kind = Attribute("a TBAA root or type", |attr| is_among(attr, &[&TBAA_ROOT, &TBAA_TYPE_DESC]));

const DI_FLAGS: Kind = Flags(&[
    ("Public", 3),
    ("Protected", 2),
    ("Private", 1),
    ("Zero", 0),
    ("Bit0", 1),
    ("Bit1", 2),
    ("FwdDecl", 1 << 2),
    ("AppleBlock", 1 << 3),
    ("ReservedBit4", 1 << 4),
    ("Virtual", 1 << 5),
    ("Artificial", 1 << 6),
    ("Explicit", 1 << 7),
    ("Prototyped", 1 << 8),
    ("ObjcClassComplete", 1 << 9),
    ("ObjectPointer", 1 << 10),
    ("Vector", 1 << 11),
    ("StaticMember", 1 << 12),
    ("LValueReference", 1 << 13),
    ("RValueReference", 1 << 14),
    ("ExportSymbols", 1 << 15),
    ("SingleInheritance", 1 << 16),
    ("MultipleInheritance", 1 << 16),
    ("VirtualInheritance", 1 << 16),
    ("IntroducedVirtual", 1 << 18),
    ("BitField", 1 << 19),
    ("NoReturn", 1 << 20),
    ("TypePassByValue", 1 << 22),
    ("TypePassByReference", 1 << 23),
    ("EnumClass", 1 << 24),
    ("Thunk", 1 << 25),
    ("NonTrivial", 1 << 26),
    ("BigEndian", 1 << 27),
    ("LittleEndian", 1 << 28),
    ("AllCallsDescribed", 1 << 29),
]);
const SUBPROGRAM_FLAGS: Kind = Flags(&[
    ("Virtual", 1),
    ("PureVirtual", 1 << 1),
    ("LocalToUnit", 1 << 2),
    ("Definition", 1 << 3),
    ("Optimized", 1 << 4),
    ("Pure", 1 << 5),
    ("Elemental", 1 << 6),
    ("Recursive", 1 << 7),
    ("MainSubprogram", 1 << 8),
    ("Deleted", 1 << 9),
    ("ObjCDirect", 1 << 11),
]);

schemas! {
    DI_FILE = "di_file" (Ordered("<", " in ", ">"), HOISTED) { name: TEXT, directory: TEXT, };
    DI_EXPRESSION = "di_expression" (Ordered("<", "", ">"), INLINE) { operations?: List("[", &Operation, "]"), };
    DI_NULL_TYPE = "di_null_type" (NamedOrBare, HOISTED) {};
    DI_BASIC_TYPE = "di_basic_type" (Named, HOISTED) {
        tag?: TAG, name: TEXT, sizeInBits?: NUMBER, encoding?: ENCODING,
    };
    DI_COMPILE_UNIT = "di_compile_unit" (Named, HOISTED) {
        id: DISTINCT, sourceLanguage: Dwarf("DW_LANG_"), file: Exact(&DI_FILE), producer?: TEXT, isOptimized: Switch,
        emissionKind: Word(&["None", "Full", "LineTablesOnly", "DebugDirectivesOnly"]),
        nameTableKind?: Word(&["Default", "GNU", "None", "Apple"]), splitDebugFilename?: TEXT,
    };
    DI_COMPOSITE_TYPE = "di_composite_type" (Named, HOISTED) {
        recId?: DISTINCT, isRecSelf?: Switch, tag?: TAG, name?: TEXT, file?: Exact(&DI_FILE), line?: NUMBER,
        scope?: DI_SCOPE, baseType?: DI_TYPE, flags?: DI_FLAGS, sizeInBits?: NUMBER, alignInBits?: NUMBER,
        dataLocation?: Exact(&DI_EXPRESSION), rank?: Exact(&DI_EXPRESSION), allocated?: Exact(&DI_EXPRESSION),
        associated?: Exact(&DI_EXPRESSION), elements?: DI_NODES,
    };
    DI_DERIVED_TYPE = "di_derived_type" (Named, HOISTED) {
        tag?: TAG, name?: TEXT, baseType?: DI_TYPE, sizeInBits?: NUMBER, alignInBits?: NUMBER, offsetInBits?: NUMBER,
        dwarfAddressSpace?: Number(false), extraData?: DI_NODE,
    };
    DI_STRING_TYPE = "di_string_type" (Named, HOISTED) {
        tag?: TAG, name: TEXT, sizeInBits?: NUMBER, alignInBits?: NUMBER, stringLength?: DI_VARIABLE,
        stringLengthExp?: Exact(&DI_EXPRESSION), stringLocationExp?: Exact(&DI_EXPRESSION), encoding?: ENCODING,
    };
    DI_SUBROUTINE_TYPE = "di_subroutine_type" (Named, HOISTED) {
        callingConvention?: Dwarf("DW_CC_"), types?: List("", &DI_TYPE, ""),
    };
    DI_GLOBAL_VARIABLE = "di_global_variable" (Named, HOISTED) {
        scope?: DI_SCOPE, name?: TEXT, linkageName?: TEXT, file: Exact(&DI_FILE), line: NUMBER, type: DI_TYPE,
        isLocalToUnit?: Switch, isDefined?: Switch, alignInBits?: NUMBER,
    };
    DI_GLOBAL_VARIABLE_EXPRESSION = "di_global_variable_expression" (Named, HOISTED) {
        var: Exact(&DI_GLOBAL_VARIABLE), expr?: Exact(&DI_EXPRESSION),
    };
    DI_LOCAL_VARIABLE = "di_local_variable" (Named, HOISTED) {
        scope: DI_SCOPE, name?: TEXT, file?: Exact(&DI_FILE), line?: NUMBER, arg?: NUMBER, alignInBits?: NUMBER,
        type?: DI_TYPE, flags?: DI_FLAGS,
    };
    DI_LEXICAL_BLOCK = "di_lexical_block" (Named, HOISTED) {
        scope: DI_SCOPE, file?: Exact(&DI_FILE), line?: NUMBER, column?: NUMBER,
    };
    DI_LEXICAL_BLOCK_FILE = "di_lexical_block_file" (Named, HOISTED) {
        scope: DI_SCOPE, file?: Exact(&DI_FILE), discriminator: NUMBER,
    };
    DI_SUBPROGRAM = "di_subprogram" (Named, HOISTED) {
        recId?: DISTINCT, isRecSelf?: Switch, id?: DISTINCT, compileUnit?: Exact(&DI_COMPILE_UNIT), scope?: DI_SCOPE,
        name?: TEXT, linkageName?: TEXT, file?: Exact(&DI_FILE), line?: NUMBER, scopeLine?: NUMBER,
        subprogramFlags?: SUBPROGRAM_FLAGS, type?: Exact(&DI_SUBROUTINE_TYPE), retainedNodes?: DI_NODES,
        annotations?: DI_NODES,
    };
    DI_MODULE = "di_module" (Named, HOISTED) {
        file?: Exact(&DI_FILE), scope?: DI_SCOPE, name?: TEXT, configMacros?: TEXT, includePath?: TEXT, apinotes?: TEXT,
        line?: NUMBER, isDecl?: Switch,
    };
    DI_NAMESPACE = "di_namespace" (Named, HOISTED) { name?: TEXT, scope?: DI_SCOPE, exportSymbols: Switch, };
    DI_IMPORTED_ENTITY = "di_imported_entity" (Named, HOISTED) {
        tag?: TAG, scope: DI_SCOPE, entity: DI_NODE, file?: Exact(&DI_FILE), line?: NUMBER, name?: TEXT,
        elements?: DI_NODES,
    };
    DI_COMMON_BLOCK = "di_common_block" (Named, HOISTED) {
        scope: DI_SCOPE, decl?: Exact(&DI_GLOBAL_VARIABLE), name: TEXT, file?: Exact(&DI_FILE), line?: NUMBER,
    };
    DI_LABEL = "di_label" (Named, HOISTED) { scope: DI_SCOPE, name?: TEXT, file?: Exact(&DI_FILE), line?: NUMBER, };
    DI_ANNOTATION = "di_annotation" (Named, INLINE) { name: TEXT, value: TEXT, };
    DI_SUBRANGE = "di_subrange" (Named, INLINE) { count?: ANY, lowerBound?: ANY, upperBound?: ANY, stride?: ANY, };
    DI_GENERIC_SUBRANGE = "di_generic_subrange" (Named, INLINE) {
        count?: ANY, lowerBound: ANY, upperBound?: ANY, stride: ANY,
    };

    LOOP_ANNOTATION = "loop_annotation" (Named, HOISTED) {
        disableNonforced?: BOOL, vectorize?: Exact(&LOOP_VECTORIZE), interleave?: Exact(&LOOP_INTERLEAVE),
        unroll?: Exact(&LOOP_UNROLL), unrollAndJam?: Exact(&LOOP_UNROLL_AND_JAM), licm?: Exact(&LOOP_LICM),
        distribute?: Exact(&LOOP_DISTRIBUTE), pipeline?: Exact(&LOOP_PIPELINE), peeled?: Exact(&LOOP_PEELED),
        unswitch?: Exact(&LOOP_UNSWITCH), mustProgress?: BOOL, isVectorized?: BOOL, startLoc?: FUSED, endLoc?: FUSED,
        parallelAccesses?: List("", &Exact(&ACCESS_GROUP), ""),
    };
    LOOP_VECTORIZE = "loop_vectorize" (Named, HOISTED) {
        disable?: BOOL, predicateEnable?: BOOL, scalableEnable?: BOOL, width?: INTEGER, followupVectorized?: FOLLOWUP,
        followupEpilogue?: FOLLOWUP, followupAll?: FOLLOWUP,
    };
    LOOP_INTERLEAVE = "loop_interleave" (Named, HOISTED) { count: INTEGER, };
    LOOP_UNROLL = "loop_unroll" (Named, HOISTED) {
        disable?: BOOL, count?: INTEGER, runtimeDisable?: BOOL, full?: BOOL, followupUnrolled?: FOLLOWUP,
        followupRemainder?: FOLLOWUP, followupAll?: FOLLOWUP,
    };
    LOOP_UNROLL_AND_JAM = "loop_unroll_and_jam" (Named, HOISTED) {
        disable?: BOOL, count?: INTEGER, followupOuter?: FOLLOWUP, followupInner?: FOLLOWUP,
        followupRemainderOuter?: FOLLOWUP, followupRemainderInner?: FOLLOWUP, followupAll?: FOLLOWUP,
    };
    LOOP_LICM = "loop_licm" (Named, HOISTED) { disable?: BOOL, versioningDisable?: BOOL, };
    LOOP_DISTRIBUTE = "loop_distribute" (Named, HOISTED) {
        disable?: BOOL, followupCoincident?: FOLLOWUP, followupSequential?: FOLLOWUP, followupFallback?: FOLLOWUP,
        followupAll?: FOLLOWUP,
    };
    LOOP_PIPELINE = "loop_pipeline" (Named, HOISTED) { disable?: BOOL, initiationinterval?: INTEGER, };
    LOOP_PEELED = "loop_peeled" (Named, HOISTED) { count?: INTEGER, };
    LOOP_UNSWITCH = "loop_unswitch" (Named, HOISTED) { partialDisable?: BOOL, };

    ACCESS_GROUP = "access_group" (Named, HOISTED) { id: DISTINCT, };
    ALIAS_SCOPE_DOMAIN = "alias_scope_domain" (Named, HOISTED) { id: ANY, description?: TEXT, };
    ALIAS_SCOPE = "alias_scope" (Named, HOISTED) {
        id: Attribute("a string or a distinct attribute", |id| id.as_bytes().is_some() || is_distinct(id)),
        domain: Exact(&ALIAS_SCOPE_DOMAIN), description?: TEXT,
    };
    TBAA_ROOT = "tbaa_root" (NamedOrBare, HOISTED) { id?: TEXT, };
    TBAA_MEMBER = "tbaa_member" (Ordered("<", ", ", ">"), INLINE) { typeDesc: TBAA_NODE, offset: NUMBER, };
    TBAA_TYPE_DESC = "tbaa_type_desc" (Named, HOISTED) { id: TEXT, members: List("{", &Exact(&TBAA_MEMBER), "}"), };
    TBAA_TAG = "tbaa_tag" (Named, HOISTED) {
        base_type: Exact(&TBAA_TYPE_DESC), access_type: Exact(&TBAA_TYPE_DESC), offset: NUMBER, constant?: Switch,
    };
    MMRA_TAG = "mmra_tag" (Ordered("<", ":", ">"), HOISTED) { prefix: TEXT, suffix: TEXT, };
    MEMORY_EFFECTS = "memory_effects" (Named, INLINE) {
        other: ACCESS, argMem: ACCESS, inaccessibleMem: ACCESS, errnoMem: ACCESS, targetMem0: ACCESS,
        targetMem1: ACCESS,
    };
    DEREFERENCEABLE = "dereferenceable" (Named, INLINE) { bytes: NUMBER, mayBeNull?: Switch, };
    CONSTANT_RANGE = "constant_range" (Ordered("<", "", ">"), INLINE) { bounds: Bounds, };
    ADDRESS_SPACE = "address_space" (Ordered("<", "", ">"), INLINE) { number: NUMBER, };

    VSCALE_RANGE = "vscale_range" (Named, INLINE) { minRange: INTEGER, maxRange: INTEGER, };
    FRAME_POINTER = "framePointerKind" (Ordered("<", "", ">"), INLINE) {
        kind: Word(&["none", "non-leaf", "all", "reserved", "non-leaf-no-reserve"]),
    };
    UWTABLE = "uwtableKind" (Ordered("<", "", ">"), INLINE) { kind: Word(&["none", "sync", "async"]), };
    TARGET_FEATURES = "target_features" (Ordered("<", "", ">"), INLINE) {
        features: List("[", &Attribute("a feature: a string with + or - first, and no comma", is_feature), "]"),
    };
    TARGET = "target" (Named, INLINE) { triple: TEXT, chip: TEXT, features?: Exact(&TARGET_FEATURES), };
    VEC_TYPE_HINT = "vec_type_hint" (Named, INLINE) { hint: TYPE, is_signed?: Switch, };
    WORKGROUP_ATTRIBUTION = "mlir.workgroup_attribution" (Ordered("<", ", ", ">"), INLINE) {
        count: INTEGER, element: TYPE,
    };
    BLOCK_TAG = "blocktag" (Named, INLINE) { id: NUMBER, };
    BLOCK_ADDRESS = "blockaddress" (Named, INLINE) { function: SYMBOL, tag: Exact(&BLOCK_TAG), };
    DSO_LOCAL_EQUIVALENT = "dso_local_equivalent" (Ordered(" ", "", ""), INLINE) { function: SYMBOL, };
    DEPENDENT_LIBRARIES = "dependent_libraries" (Ordered("<", "", ">"), INLINE) { libraries?: List("", &TEXT, ""), };

    MODULE_FLAG = "mlir.module_flag" (Ordered("<", ", ", ">"), INLINE) {
        behavior: Word(&["error", "warning", "require", "override", "append", "append_unique", "max", "min"]),
        key: TEXT, value: ANY,
    } check_module_flag;
    CGPROFILE_ENTRY = "cgprofile_entry" (Named, INLINE) { from?: SYMBOL, to?: SYMBOL, count: NUMBER, };
    PROFILE_DETAIL = "profile_summary_detailed" (Named, INLINE) {
        cut_off: NUMBER, min_count: NUMBER, num_counts: NUMBER,
    };
    PROFILE_SUMMARY = "profile_summary" (Named, INLINE) {
        format: Word(&["SampleProfile", "InstrProf", "CSInstrProf"]), total_count: NUMBER, max_count: NUMBER,
        max_internal_count: NUMBER, max_function_count: NUMBER, num_counts: NUMBER, num_functions: NUMBER,
        is_partial_profile?: Number(false), partial_profile_ratio?: FLOAT,
        detailed_summary: List("", &Exact(&PROFILE_DETAIL), ""),
    };
}

fn is_among(attr: Attr, schemas: &[&Schema]) -> bool {
    schemas.iter().any(|schema| schema.has(attr))
}

fn is_di_type(attr: Attr) -> bool {
    is_among(
        attr,
        &[&DI_NULL_TYPE, &DI_BASIC_TYPE, &DI_COMPOSITE_TYPE, &DI_DERIVED_TYPE, &DI_STRING_TYPE, &DI_SUBROUTINE_TYPE],
    )
}

fn is_di_scope(attr: Attr) -> bool {
    let local = [&DI_LEXICAL_BLOCK, &DI_LEXICAL_BLOCK_FILE, &DI_SUBPROGRAM];
    let global = [&DI_FILE, &DI_COMPILE_UNIT, &DI_MODULE, &DI_NAMESPACE, &DI_COMMON_BLOCK];
    is_among(attr, &local) || is_among(attr, &global) || is_di_type(attr)
}

fn is_distinct(attr: Attr) -> bool {
    matches!(attr.kind(), AttrKind::Distinct(..))
}

fn is_feature(attr: Attr) -> bool {
    attr.as_str().is_some_and(|feature| feature.starts_with(['+', '-']) && !feature.contains(','))
}

fn check_module_flag(values: &[Option<Attr>]) -> Result<(), &'static str> {
    let &[_, Some(key), Some(value)] = values else { return Ok(()) };
    let (fits, wish) = match key.as_str() {
        Some("CG Profile") => (CGPROFILE_ENTRY.has_all(value), "needs a list of #llvm.cgprofile_entry under this key"),
        Some("ProfileSummary") => (PROFILE_SUMMARY.has(value), "needs an #llvm.profile_summary under this key"),
        _ => (value.as_int().is_some() || value.as_bytes().is_some(), "needs an integer or a string under this key"),
    };
    if fits { Ok(()) } else { Err(wish) }
}
