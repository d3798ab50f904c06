//! Functions.

use tahr_ir::{Attr, DenseI32, FlatSymbol, SymbolName};

use super::{CConv, DIALECT, FuncType, Linkage, UnnamedAddr, Visibility};

tahr_ir::ops! {
    /// A function, or with an empty body the declaration of one. [`func`](super::func) builds it.
    op Func = "llvm.func" {
        properties: {
            sym_name: SymbolName, function_type: &'static FuncType, sym_visibility?: &'static str,
            linkage: Linkage = Linkage::External, CConv: CConv = CConv::C,
            visibility_: Visibility = Visibility::Default, unnamed_addr?: UnnamedAddr,
            arg_attrs?: &'static [Attr], res_attrs?: &'static [Attr],
            dso_local?: (), comdat?: Attr, section?: &'static str, alignment?: i64, personality?: FlatSymbol,
            garbageCollector?: &'static str, passthrough?: &'static [Attr], function_entry_count?: i64,
            convergent?: (), no_inline?: (), always_inline?: (), inline_hint?: (), no_unwind?: (), will_return?: (),
            optimize_none?: (), memory_effects?: Attr,
            vscale_range?: Attr, frame_pointer?: Attr, uwtable_kind?: Attr, target_features?: Attr,
            target_cpu?: &'static str, tune_cpu?: &'static str, reciprocal_estimates?: &'static str,
            prefer_vector_width?: &'static str,
            no_infs_fp_math?: bool, no_nans_fp_math?: bool, no_signed_zeros_fp_math?: bool,
            denormal_fp_math?: &'static str, denormal_fp_math_f32?: &'static str, fp_contract?: &'static str,
            instrument_function_entry?: &'static str, instrument_function_exit?: &'static str,
            arm_streaming?: (), arm_locally_streaming?: (), arm_streaming_compatible?: (), arm_new_za?: (),
            arm_in_za?: (), arm_out_za?: (), arm_inout_za?: (), arm_preserves_za?: (),
            vec_type_hint?: Attr, work_group_size_hint?: DenseI32, reqd_work_group_size?: DenseI32,
            intel_reqd_sub_group_size?: i32,
        },
        regions: { body },
        traits: [FunctionLike, AffineScope, AllocationScope],
    }
}
