//! Splitting dimensions and merging neighbouring ones.

use std::ops::Range;

use tahr_ir::{
    Attr, Builder, DYNAMIC, DenseI64, Folded, I64List, Ir, MemRefType, Op, Property, PropertyKind, Result,
    StridedLayout, Type, Value, ensure, ops,
};

use super::cast::sharper_cast_source;
use super::layout::{STRIDED, has_identity_layout, may_equal, product, view_type};
use super::{DIALECT, ViewLike, is_castable, ranked, replace_by_cast};
use crate::mixed::{self, Mixed};

/// For each dimension of the memref of lower rank, the dimensions of the other that make it up: `[[0, 1], [2]]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reassociation(Vec<I64List>);

impl Reassociation {
    /// Groups that follow one another and have the given lengths.
    pub fn of_lengths(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut dimensions = 0..;
        Self(lengths.into_iter().map(|length| dimensions.by_ref().take(length).collect::<Vec<i64>>().into()).collect())
    }

    /// The dimensions of each group. In an op that verifies, they follow one another and none is empty.
    pub fn groups(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let range = |group: &I64List| {
            end += group.len();
            end - group.len()..end
        };
        self.0.iter().map(range).collect()
    }
}

impl Property for Reassociation {
    const KIND: PropertyKind = PropertyKind::of::<Self>("a list of lists of i64");

    fn from_attr(attr: Attr) -> Option<Self> {
        attr.as_array()?.iter().map(|&group| I64List::from_attr(group)).collect::<Option<_>>().map(Self)
    }

    fn into_attr(self) -> Attr {
        Attr::array(self.0.into_iter().map(Property::into_attr))
    }
}

ops! {
    /// A view in which each dimension is split into a group of dimensions with the same number of elements.
    op ExpandShape = "memref.expand_shape" {
        operands: { src: STRIDED, output_shape* = Type::index() },
        results: { result: STRIDED },
        properties: { reassociation: Reassociation, static_output_shape: DenseI64 },
        traits: [Pure],
        format: "$src $reassociation `output_shape` custom<mixed::SQUARE>($output_shape, $static_output_shape) \
                 attr-dict `:` type($src) `into` type($result)",
        names: "expand_shape",
        verify: verify_expand,
        fold: fold_expand,
        canonicalize: [join_expansions, expand_collapsed],
        interfaces: [ViewLike::FIRST],
    }

    /// A view in which each group of dimensions, which must have no gaps between them, is one dimension.
    op CollapseShape = "memref.collapse_shape" {
        operands: { src: STRIDED },
        results: { result: STRIDED },
        properties: { reassociation: Reassociation },
        traits: [Pure],
        format: "$src $reassociation attr-dict `:` type($src) `into` type($result)",
        names: "collapse_shape",
        verify: verify_collapse,
        fold: fold_collapse,
        canonicalize: [join_collapses, collapse_expanded, collapse_of_cast],
        interfaces: [ViewLike::FIRST],
    }
}

impl ExpandShape {
    /// The size of each dimension of the result.
    pub fn sizes(self, ir: &Ir) -> Vec<Mixed> {
        mixed::merge(self.output_shape(ir), &self.static_output_shape(ir))
    }
}

fn group_size(sizes: &[i64]) -> i64 {
    if sizes.contains(&DYNAMIC) { DYNAMIC } else { sizes.iter().copied().fold(1, product) }
}

fn expanded_type(source: &MemRefType, shape: &[i64], groups: &[Range<usize>]) -> Option<Type> {
    if has_identity_layout(source) {
        return Some(view_type(source, shape.to_vec(), None));
    }
    let (layout, mut strides) = (source.strided_layout()?, vec![1; shape.len()]);
    for (group, mut stride) in groups.iter().zip(layout.strides) {
        for dimension in group.clone().rev() {
            strides[dimension] = stride;
            stride = product(stride, shape[dimension]);
        }
    }
    Some(view_type(source, shape.to_vec(), Some(StridedLayout { strides, offset: layout.offset })))
}

/// The stride of dimensions that are merged, or `None` if there is sure to be a gap between them.
fn collapsed_stride(sizes: &[i64], strides: &[i64]) -> Option<i64> {
    let inner = sizes.iter().rposition(|&size| size != 1).unwrap_or(0);
    // A dynamic size may turn out to be 1, and then its stride says nothing.
    let stride = if inner > 0 && sizes[inner] == DYNAMIC { DYNAMIC } else { *strides.get(inner)? };
    let mut span = stride;
    let is_dense = (1..sizes.len()).rev().all(|d| {
        span = product(span, sizes[d]);
        sizes[d - 1] == 1 || may_equal(span, strides[d - 1])
    });
    is_dense.then_some(stride)
}

fn collapsed_type(source: &MemRefType, groups: &[Range<usize>]) -> Option<Type> {
    let shape = groups.iter().map(|group| group_size(&source.shape[group.clone()])).collect();
    if has_identity_layout(source) {
        return Some(view_type(source, shape, None));
    }
    let StridedLayout { strides, offset } = source.strided_layout()?;
    let strides = groups.iter().map(|group| collapsed_stride(&source.shape[group.clone()], &strides[group.clone()]));
    Some(view_type(source, shape, Some(StridedLayout { strides: strides.collect::<Option<_>>()?, offset })))
}

/// Why the groups do not lead from the one shape to the other, if they do not.
fn shape_fault(reassociation: &Reassociation, collapsed: &[i64], expanded: &[i64]) -> Option<String> {
    let (count, rank) = (reassociation.0.len(), expanded.len());
    if count != collapsed.len() {
        return Some(format!("needs {} groups of dimensions, but has {count}", collapsed.len()));
    }
    if count == 0 {
        return expanded.iter().any(|&size| size != 1).then(|| "can go to or from rank 0 only with sizes of 1".into());
    }
    let is_in_order = reassociation.0.iter().flat_map(|group| group.iter().copied()).eq(0..rank as i64);
    if !is_in_order || reassociation.0.iter().any(|group| group.is_empty()) {
        return Some(format!("needs groups that are not empty and list all {rank} dimensions in order"));
    }
    let fits = |(group, &size): (Range<usize>, &i64)| {
        group_size(&expanded[group.clone()]) == size && (size != DYNAMIC || expanded[group].contains(&DYNAMIC))
    };
    let position = reassociation.groups().into_iter().zip(collapsed).position(|pair| !fits(pair))?;
    Some(format!(
        "needs the size of dimension {position} to be the product of its group's, and dynamic only if that is"
    ))
}

fn verify_shapes(op: Op, ir: &Ir, reassociation: &Reassociation, collapsed: Value, expanded: Value) -> Result {
    let fault = shape_fault(reassociation, &ranked(collapsed, ir).shape, &ranked(expanded, ir).shape);
    fault.map_or(Ok(()), |why| Err(op.error(ir, why)))
}

fn verify_result(op: Op, ir: &Ir, wanted: Option<Type>) -> Result {
    let wanted = wanted.ok_or_else(|| op.error(ir, "cannot merge dimensions that have gaps between them"))?;
    let ty = op.result(ir).ty(ir);
    ensure!(wanted == ty, op, ir, "gives {wanted}, not {ty}");
    Ok(())
}

fn verify_expand(op: ExpandShape, ir: &Ir) -> Result {
    let (reassociation, shape) = (op.reassociation(ir), &ranked(op.result(ir), ir).shape);
    verify_shapes(*op, ir, &reassociation, op.src(ir), op.result(ir))?;
    verify_result(*op, ir, expanded_type(ranked(op.src(ir), ir), shape, &reassociation.groups()))?;
    let given = op.static_output_shape(ir);
    mixed::verify(op, ir, "sizes", op.output_shape(ir), &given)?;
    let agrees = |(&size, &given): (&i64, &i64)| size == given || (size == DYNAMIC && given >= 0);
    let fits = given.len() == shape.len() && shape.iter().zip(given.iter()).all(agrees);
    ensure!(fits, op, ir, "needs an output shape that agrees with {}", op.result(ir).ty(ir));
    Ok(())
}

fn verify_collapse(op: CollapseShape, ir: &Ir) -> Result {
    let reassociation = op.reassociation(ir);
    verify_shapes(*op, ir, &reassociation, op.result(ir), op.src(ir))?;
    verify_result(*op, ir, collapsed_type(ranked(op.src(ir), ir), &reassociation.groups()))
}

/// Whether the product of the sizes settles each of them.
fn is_determined(sizes: &[i64]) -> bool {
    !sizes.contains(&0) && mixed::dynamic_count(sizes) <= 1
}

fn fold_expand(op: ExpandShape, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let (source, ty) = (op.src(ir), op.result(ir).ty(ir));
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    let collapse = source.defined_by::<CollapseShape>(ir).filter(|collapse| collapse.src(ir).ty(ir) == ty)?;
    let (reassociation, shape) = (op.reassociation(ir), ty.shape()?);
    let is_inverse = !shape.contains(&DYNAMIC)
        || (reassociation == collapse.reassociation(ir)
            && reassociation.groups().into_iter().all(|group| is_determined(&shape[group])));
    is_inverse.then(|| collapse.src(ir).into())
}

fn fold_collapse(op: CollapseShape, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let (source, ty) = (op.src(ir), op.result(ir).ty(ir));
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    let expand = source.defined_by::<ExpandShape>(ir).filter(|expand| expand.src(ir).ty(ir) == ty)?;
    let is_inverse = op.reassociation(ir) == expand.reassociation(ir) || is_determined(ty.shape()?);
    is_inverse.then(|| expand.src(ir).into())
}

/// The groups that lead straight from the highest rank to the lowest; `coarse` groups the groups of `fine`.
fn compose(coarse: &Reassociation, fine: &Reassociation) -> Reassociation {
    Reassociation::of_lengths(
        coarse.groups().into_iter().map(|group| fine.0[group].iter().map(|part| part.len()).sum()),
    )
}

/// The groups that turn the units of `fine` into those of `coarse`, both being groups of the same dimensions.
fn regroup(fine: &Reassociation, coarse: &Reassociation) -> Option<Reassociation> {
    let mut ends = fine.groups().into_iter().map(|group| group.end);
    let lengths = coarse.groups().into_iter().map(|group| Some(ends.position(|end| end == group.end)? + 1));
    Some(Reassociation::of_lengths(lengths.collect::<Option<Vec<_>>>()?))
}

/// Replaces `op` by one expansion of `source`, if that verifies.
fn replace_by_expand(op: Op, b: &mut Builder, source: Value, groups: Reassociation, sizes: &[Mixed]) -> Option<()> {
    let (from, ty) = (ranked(source, b), op.result(b).ty(b));
    let is_valid = shape_fault(&groups, &from.shape, ty.shape()?).is_none()
        && expanded_type(from, ty.shape()?, &groups.groups())? == ty;
    is_valid.then(|| {
        let (values, statics) = mixed::split(sizes);
        let view = ExpandShape::emit(b, ty, source, &values, groups, statics);
        b.replace(op, &[view]);
    })
}

/// Replaces `op` by one collapse of `source`, whose type may say more, if that verifies.
fn replace_by_collapse(op: Op, b: &mut Builder, source: Value, groups: Reassociation) -> Option<()> {
    let from = ranked(source, b);
    let ty = collapsed_type(from, &groups.groups())?;
    let is_valid = shape_fault(&groups, ty.shape()?, &from.shape).is_none() && is_castable(ty, op.result(b).ty(b));
    is_valid.then(|| {
        let view = CollapseShape::emit(b, ty, source, groups);
        replace_by_cast(op, b, view);
    })
}

fn join_expansions(op: ExpandShape, b: &mut Builder) -> Option<()> {
    let first = op.src(b).defined_by::<ExpandShape>(b).filter(|&first| first != op)?;
    let (source, groups, sizes) = (first.src(b), compose(&first.reassociation(b), &op.reassociation(b)), op.sizes(b));
    replace_by_expand(*op, b, source, groups, &sizes)
}

fn join_collapses(op: CollapseShape, b: &mut Builder) -> Option<()> {
    let first = op.src(b).defined_by::<CollapseShape>(b).filter(|&first| first != op)?;
    let (source, groups) = (first.src(b), compose(&op.reassociation(b), &first.reassociation(b)));
    replace_by_collapse(*op, b, source, groups)
}

fn collapse_of_cast(op: CollapseShape, b: &mut Builder) -> Option<()> {
    let (source, groups) = (sharper_cast_source(op.src(b), b)?, op.reassociation(b));
    replace_by_collapse(*op, b, source, groups)
}

fn collapse_expanded(op: CollapseShape, b: &mut Builder) -> Option<()> {
    let expand = op.src(b).defined_by::<ExpandShape>(b)?;
    let (source, split, merged) = (expand.src(b), expand.reassociation(b), op.reassociation(b));
    if split.0.len() >= merged.0.len() {
        return replace_by_collapse(*op, b, source, regroup(&split, &merged)?);
    }
    let parts = expand.sizes(b);
    let size = |(group, &size): (Range<usize>, &i64)| match (size, &parts[group]) {
        (DYNAMIC, &[only]) => Some(only),
        (DYNAMIC, _) => None,
        _ => Some(Mixed::Static(size)),
    };
    let sizes: Vec<_> =
        merged.groups().into_iter().zip(op.result(b).ty(b).shape()?).map(size).collect::<Option<_>>()?;
    replace_by_expand(*op, b, source, regroup(&merged, &split)?, &sizes)
}

/// The groups by which static sizes multiply up to `collapsed`; sizes of 1 at the end join the last.
fn groups_between(expanded: &[i64], collapsed: &[i64]) -> Option<Reassociation> {
    let (mut rest, mut lengths) = (expanded.iter(), Vec::new());
    for &size in collapsed {
        let mut reached = 1;
        let is_reached = |&part: &i64| {
            reached = product(reached, part);
            reached == size
        };
        lengths.push(rest.position(is_reached)? + 1);
    }
    lengths.last_mut().into_iter().for_each(|last| *last += rest.len());
    Some(Reassociation::of_lengths(lengths))
}

fn expand_collapsed(op: ExpandShape, b: &mut Builder) -> Option<()> {
    let source = op.src(b).defined_by::<CollapseShape>(b)?.src(b);
    let (from, to, sizes) = (ranked(source, b), ranked(op.result(b), b), op.sizes(b));
    if from.layout.is_some() || from.shape.contains(&DYNAMIC) || to.shape.contains(&DYNAMIC) {
        return None;
    }
    if from.shape.len() > to.shape.len() {
        replace_by_collapse(*op, b, source, groups_between(&from.shape, &to.shape)?)
    } else {
        replace_by_expand(*op, b, source, groups_between(&to.shape, &from.shape)?, &sizes)
    }
}
