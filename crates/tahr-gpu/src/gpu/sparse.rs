//! The ops that stand for calls of a library of sparse linear algebra. They are read, checked and written, but not
//! lowered.

use tahr_ir::constraints::{ANY, MEMREF};
use tahr_ir::{Attr, DenseI32, Directive, Ir, Namer, Printer, Result, Type, ensure, enum_property, ops};

use super::tokens::{self, ASYNC};
use super::types::{TOKEN, dense_handle, product_handle, sparse_handle};
use super::{DIALECT, token_type};

enum_property! {
    /// Whether a matrix is transposed before use.
    pub enum TransposeMode = "gpu.mat_transpose_mode" bare {
        Plain => "NON_TRANSPOSE", Transpose => "TRANSPOSE", Conjugate => "CONJUGATE_TRANSPOSE",
    }
}

enum_property! {
    /// How a matrix is brought to two nonzeros in each four elements.
    pub enum Pruning = "gpu.prune_2to4_spmat_flag" bare {
        None => "NONE", Only => "PRUNE_ONLY", AndCheck => "PRUNE_AND_CHECK",
    }
}

enum_property! {
    /// The step of a product of two sparse matrices.
    pub enum Phase = "gpu.spgemm_work_estimation_or_compute_kind" bare {
        Estimate => "WORK_ESTIMATION", Compute => "COMPUTE",
    }
}

ops! {
    family Waits { operands: { asyncDependencies* = token_type() } }
    family Signals { results: { asyncToken?: TOKEN } }
    family GivesSize { results: { bufferSz = Type::index() } }
    family GivesMatrix { results: { spmat = sparse_handle() } }
    family Extents { operands: { rows = Type::index(), cols = Type::index(), nnz = Type::index() } }
    family OneMode { properties: { modeA: TransposeMode = TransposeMode::Plain, computeType: Type } }
    family TwoModes: OneMode { properties: { modeB: TransposeMode = TransposeMode::Plain } }
    family TimesVector: Waits + OneMode {
        operands: { spmatA = sparse_handle(), dnX = dense_handle(), dnY = dense_handle() },
    }
    family TimesMatrix: Waits + TwoModes {
        operands: { spmatA = sparse_handle(), dnmatB = dense_handle(), dnmatC = dense_handle() },
    }
    family Sampled: Waits + TwoModes {
        operands: { dnmatA = dense_handle(), dnmatB = dense_handle(), spmatC = sparse_handle() },
    }
    family TimesSparse: Waits + TwoModes {
        operands: {
            desc = product_handle(), spmatA = sparse_handle(), spmatB = sparse_handle(), spmatC = sparse_handle(),
        },
    }

    /// Describes a dense vector or matrix on the device.
    op CreateDnTensor = "gpu.create_dn_tensor": Waits {
        operands: { memref: MEMREF, dims* = Type::index() },
        results: { dnTensor = dense_handle(), asyncToken?: TOKEN },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $memref `,` $dims attr-dict `:` type($dims)
                 `into` type($memref)",
    }

    /// Ends such a description.
    op DestroyDnTensor = "gpu.destroy_dn_tensor": Waits + Signals {
        operands: { dnTensor = dense_handle() },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $dnTensor attr-dict",
    }

    /// Describes a sparse matrix by a list of rows and one of columns.
    op CreateCoo = "gpu.create_coo": Waits + Extents + GivesMatrix + Signals {
        operands: { rowIdxs: MEMREF, colIdxs: MEMREF, values: MEMREF },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $rows `,` $cols `,` $nnz `,` $rowIdxs `,`
                 $colIdxs `,` $values attr-dict `:` type($rowIdxs) `,` type($colIdxs) `,` type($values)",
    }

    /// Describes a sparse matrix by a list of pairs of row and column.
    op CreateCooAoS = "gpu.create_coo_aos": Waits + Extents + GivesMatrix + Signals {
        operands: { idxs: MEMREF, values: MEMREF },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $rows `,` $cols `,` $nnz `,` $idxs `,` $values
                 attr-dict `:` type($idxs) `,` type($values)",
    }

    /// Describes a sparse matrix with compressed rows.
    op CreateCsr = "gpu.create_csr": Waits + Extents + GivesMatrix + Signals {
        operands: { rowPos: MEMREF, colIdxs: MEMREF, values: MEMREF },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $rows `,` $cols `,` $nnz `,` $rowPos `,`
                 $colIdxs `,` $values attr-dict `:` type($rowPos) `,` type($colIdxs) `,` type($values)",
    }

    /// Describes a sparse matrix with compressed columns.
    op CreateCsc = "gpu.create_csc": Waits + Extents + GivesMatrix + Signals {
        operands: { colPos: MEMREF, rowIdxs: MEMREF, values: MEMREF },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $rows `,` $cols `,` $nnz `,` $colPos `,`
                 $rowIdxs `,` $values attr-dict `:` type($colPos) `,` type($rowIdxs) `,` type($values)",
    }

    /// Describes a sparse matrix with compressed rows of dense blocks.
    op CreateBsr = "gpu.create_bsr": Waits + GivesMatrix + Signals {
        operands: {
            brows = Type::index(), bcols = Type::index(), bnnz = Type::index(), rBlockSize = Type::index(),
            cBlockSize = Type::index(), bRowPos: MEMREF, bColIdxs: MEMREF, values: MEMREF,
        },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $brows `,` $bcols `,` $bnnz `,` $rBlockSize `,`
                 $cBlockSize `,` $bRowPos `,` $bColIdxs `,` $values attr-dict `:` type($bRowPos) `,` type($bColIdxs)
                 `,` type($values)",
    }

    /// Describes a matrix with at most two nonzeros in each four elements.
    op Create2To4SpMat = "gpu.create_2to4_spmat": Waits {
        operands: { rows = Type::index(), cols = Type::index(), memref: MEMREF },
        results: { spMat = sparse_handle(), asyncToken?: TOKEN },
        properties: { pruneFlag: Pruning = Pruning::AndCheck },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) `{` $pruneFlag `}` $rows `,` $cols `,` $memref
                 attr-dict `:` type($memref)",
    }

    /// Ends the description of a sparse matrix.
    op DestroySpMat = "gpu.destroy_sp_mat": Waits + Signals {
        operands: { spmat = sparse_handle() },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $spmat attr-dict",
    }

    /// The scratch memory that `gpu.spmv` needs.
    op SpMVBufferSize = "gpu.spmv_buffer_size": TimesVector + GivesSize + Signals {
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $spmatA (`{` $modeA^ `}`)? `,` $dnX `,` $dnY
                 attr-dict `into` $computeType",
    }

    /// A sparse matrix times a dense vector.
    op SpMV = "gpu.spmv": TimesVector + Signals {
        operands: { buffer: MEMREF },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $spmatA (`{` $modeA^ `}`)? `,` $dnX `,` $dnY
                 `,` $buffer attr-dict `:` type($buffer) `into` $computeType",
    }

    /// The sizes of the scratch buffers that `gpu.spmm` needs, and then its token if it has one.
    op SpMMBufferSize = "gpu.spmm_buffer_size": TimesMatrix {
        results: { results*: ANY },
        properties: { resultSegmentSizes: DenseI32 },
        names: name_sizes,
        verify: verify_sizes,
        format: "custom<ASYNC_SIZES>($resultSegmentSizes, $asyncDependencies) $spmatA (`{` $modeA^ `}`)? `,` $dnmatB
                 (`{` $modeB^ `}`)? `,` $dnmatC attr-dict `:` custom<SIZES>(ref($resultSegmentSizes), type($results))
                 `into` $computeType",
    }

    /// A sparse matrix times a dense one.
    op SpMM = "gpu.spmm": TimesMatrix + Signals {
        operands: { buffers*: MEMREF },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $spmatA (`{` $modeA^ `}`)? `,` $dnmatB (`{`
                 $modeB^ `}`)? `,` $dnmatC `,` $buffers attr-dict `:` type($buffers) `into` $computeType",
    }

    /// The scratch memory that `gpu.sddmm` needs.
    op SddmmBufferSize = "gpu.sddmm_buffer_size": Sampled + GivesSize + Signals {
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $dnmatA (`{` $modeA^ `}`)? `,` $dnmatB (`{`
                 $modeB^ `}`)? `,` $spmatC attr-dict `into` $computeType",
    }

    /// The product of two dense matrices, at the nonzeros of a sparse one.
    op Sddmm = "gpu.sddmm": Sampled + Signals {
        operands: { buffer: MEMREF },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $dnmatA (`{` $modeA^ `}`)? `,` $dnmatB (`{`
                 $modeB^ `}`)? `,` $spmatC `,` $buffer attr-dict `:` type($buffer) `into` $computeType",
    }

    /// Starts a product of two sparse matrices.
    op SpGemmCreateDescr = "gpu.spgemm_create_descr": Waits {
        results: { desc = product_handle(), asyncToken?: TOKEN },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) attr-dict",
    }

    /// Ends such a product.
    op SpGemmDestroyDescr = "gpu.spgemm_destroy_descr": Waits + Signals {
        operands: { desc = product_handle() },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $desc attr-dict",
    }

    /// Runs a step of such a product, or says how much scratch memory it needs.
    op SpGemmStep = "gpu.spgemm_work_estimation_or_compute": TimesSparse {
        operands: { bufferSz = Type::index(), buffer: MEMREF },
        results: { bufferSzNew = Type::index(), asyncToken?: TOKEN },
        properties: { kind: Phase },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) `{` $kind `}` $spmatA (`{` $modeA^ `}`)? `,`
                 $spmatB (`{` $modeB^ `}`)? `,` $spmatC `,` $desc `,` $bufferSz `,` $buffer attr-dict `:`
                 $computeType `into` type($buffer)",
    }

    /// Copies the outcome of such a product to its matrix.
    op SpGemmCopy = "gpu.spgemm_copy": TimesSparse + Signals {
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $spmatA (`{` $modeA^ `}`)? `,` $spmatB (`{`
                 $modeB^ `}`)? `,` $spmatC `,` $desc attr-dict `:` $computeType",
    }

    /// The numbers of rows, columns and nonzeros of a sparse matrix.
    op SpMatGetSize = "gpu.spmat_get_size": Waits {
        operands: { spmat = sparse_handle() },
        results: { rows = Type::index(), cols = Type::index(), nnz = Type::index(), asyncToken?: TOKEN },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $spmat attr-dict",
    }

    /// Gives a matrix with compressed rows other buffers.
    op SetCsrPointers = "gpu.set_csr_pointers": Waits + Signals {
        operands: { spmat = sparse_handle(), positions: MEMREF, coordinates: MEMREF, values: MEMREF },
        format: "custom<ASYNC>(type($asyncToken), $asyncDependencies) $spmat `,` $positions `,` $coordinates `,`
                 $values attr-dict `:` type($positions) `,` type($coordinates) `,` type($values)",
    }
}

const SEGMENTS: &str = "resultSegmentSizes";

/// Notes whether there is a token. [`SIZES`] adds the number of sizes later.
static ASYNC_SIZES: Directive = Directive {
    parse: |p, fields| {
        let (is_async, dependencies) = tokens::parse(p)?;
        fields.set_property(0, DenseI32::from([0, i64::from(is_async)]));
        fields.set_operands(1, &dependencies);
        Ok(())
    },
    print: |p, fields| tokens::print(p, tokens::async_token(fields.op(), p.ir()).is_some(), fields.values(1)),
};

static SIZES: Directive = Directive {
    parse: |p, fields| {
        let segments = fields.state().attr(SEGMENTS).and_then(|sizes| sizes.as_dense_array(Type::i32()));
        let (is_async, mut types) = (segments == Some(&[0, 1]), if p.at_type() { p.types()? } else { Vec::new() });
        fields.state().set_attr(SEGMENTS, Attr::dense_array(Type::i32(), [types.len() as i64, is_async.into()]));
        types.extend(is_async.then(token_type));
        fields.set_types(1, &types);
        Ok(())
    },
    print: |p, fields| p.separated(p.ir().types(fields.values(1)).into_iter().filter(|ty| ty.is_index()), Printer::ty),
};

fn name_sizes(op: SpMMBufferSize, ir: &Ir, name: &mut Namer) {
    if let Some(&first) = op.results(ir).first().filter(|first| first.ty(ir).is_index()) {
        name(first, "bufferSzs");
    }
    tokens::async_token(*op, ir).into_iter().for_each(|token| name(token, "asyncToken"));
}

fn verify_sizes(op: SpMMBufferSize, ir: &Ir) -> Result {
    let (results, tokens) = (op.results(ir), usize::from(tokens::async_token(*op, ir).is_some()));
    let sizes = &results[..results.len() - tokens];
    ensure!(
        sizes.iter().all(|size| size.ty(ir).is_index()),
        op,
        ir,
        "gives sizes of type index, and then at most one token"
    );
    let segments = [sizes.len() as i64, tokens as i64];
    ensure!(*op.result_segment_sizes(ir) == segments, op, ir, "needs '{SEGMENTS}' to be {segments:?}");
    Ok(())
}
