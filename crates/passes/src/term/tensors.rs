//! Terms that are tensors: their sizes, elements, slices and reshapes. A size that folds to a
//! constant is static in every type that is made from it.

use terrace_dialects::arith::{self, ArithBuilder};
use terrace_dialects::linalg::LinalgBuilder;
use terrace_dialects::machine::CheckBuilder;
use terrace_dialects::shaped::{Mixed, MixedSlice, ShapeBuilder, collapsed_shape, groups_between, static_numbers};
use terrace_dialects::tensor;
use terrace_ir::prelude::*;

use super::{Operand, Term, values};

/// What a slice takes of one dimension.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub offset: Term<'a>,
    /// With no size it takes one element, and the dimension is dropped.
    pub size: Option<Term<'a>>,
    pub stride: Term<'a>,
}

impl<'a> Span<'a> {
    pub fn new(offset: Term<'a>, size: Term<'a>) -> Self {
        Self { size: Some(size), ..Self::single(offset) }
    }

    pub fn leading(size: Term<'a>) -> Self {
        Self::new(size.index(0), size)
    }

    pub fn single(offset: Term<'a>) -> Self {
        Self { offset, size: None, stride: offset.index(1) }
    }
}

impl<'a> Term<'a> {
    pub fn ty(self) -> Type {
        self.with_builder(|b| self.value.ty(b))
    }

    /// The sizes in its type.
    pub fn shape(self) -> SmallVec<[i64; 4]> {
        self.with_builder(|b| self.value.ty(b).shape(b).into())
    }

    pub fn rank(self) -> usize {
        self.shape().len()
    }

    /// The term for another value.
    pub fn term(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// A constant of type `index`.
    pub fn index(self, value: i64) -> Self {
        self.derive(|b| b.index(value))
    }

    pub fn indices(self, values: &[i64]) -> Vec<Self> {
        values.iter().map(|&value| self.index(value)).collect()
    }

    /// The integer that it has folded to.
    pub fn known(self) -> Option<i64> {
        self.with_builder(|b| self.value.constant_integer(b))
    }

    /// The larger of two signed integers.
    pub fn max(self, other: impl Operand<'a>) -> Self {
        self.combine::<arith::MaxSIOp>(other)
    }

    /// The smaller of two signed integers.
    pub fn min(self, other: impl Operand<'a>) -> Self {
        self.combine::<arith::MinSIOp>(other)
    }

    /// The quotient of two natural numbers, rounded up.
    pub fn ceil_div(self, divisor: impl Operand<'a>) -> Self {
        (self + divisor - 1) / divisor
    }

    /// The product of some indices.
    pub fn product_of(self, factors: &[Self]) -> Self {
        factors.iter().fold(self.index(1), |product, &factor| product * factor)
    }

    /// Stops the run unless this condition holds. Each `{}` in the message is the next value.
    pub fn require(self, message: &str, shown: &[Self]) {
        self.with_builder(|b| b.check(self.value, message, &values(shown)));
    }

    pub fn size(self, dimension: usize) -> Self {
        self.derive(|b| {
            let size = b.size(self.value, dimension);
            b.index_of(size)
        })
    }

    pub fn sizes(self) -> Vec<Self> {
        (0..self.rank()).map(|dimension| self.size(dimension)).collect()
    }

    /// One of its elements.
    pub fn at(self, indices: &[Self]) -> Self {
        self.derive(|b| tensor::ExtractOp::build(b, self.value, &values(indices)).folded())
    }

    /// The element of a tensor that has only one, or whose elements are all alike.
    pub fn scalar(self) -> Self {
        self.at(&self.indices(&vec![0; self.rank()]))
    }

    /// It with one element replaced.
    pub fn with(self, indices: &[Self], element: Self) -> Self {
        self.derive(|b| tensor::InsertOp::build(b, element.value, self.value, &values(indices)).value())
    }

    /// The tensor of this shape that holds some scalars.
    pub fn from_elements(shape: &[i64], elements: &[Self]) -> Self {
        elements[0].derive(|b| {
            let ty = b.tensor_type(shape, elements[0].value.ty(b));
            tensor::FromElementsOp::build(b, &values(elements)).returning(&[ty]).value()
        })
    }

    /// The tensor of rank 0 that holds this scalar.
    pub fn to_tensor(self) -> Self {
        Self::from_elements(&[], &[self])
    }

    /// A tensor whose elements are yet to be written.
    pub fn empty(self, sizes: &[Self], element: Type) -> Self {
        self.derive(|b| b.empty(&mixed(b, sizes), element))
    }

    /// A tensor whose every element is this scalar.
    pub fn spread(self, sizes: &[Self]) -> Self {
        let empty = self.empty(sizes, self.element());
        self.derive(|b| b.fill(self.value, empty.value))
    }

    /// The spans that cover all of it.
    pub fn spans(self) -> Vec<Span<'a>> {
        self.sizes().into_iter().map(Span::leading).collect()
    }

    pub fn slice(self, spans: &[Span<'a>]) -> Self {
        let (slice, ty) = self.mixed_slice(spans);
        self.derive(|b| b.slice_as(self.value, &slice, ty))
    }

    /// The slice that takes all of every other dimension.
    pub fn slice_along(self, dimension: usize, span: Span<'a>) -> Self {
        let mut spans = self.spans();
        spans[dimension] = span;
        self.slice(&spans)
    }

    /// It with a slice replaced.
    pub fn with_slice(self, spans: &[Span<'a>], part: Self) -> Self {
        let (slice, ty) = self.mixed_slice(spans);
        self.derive(|b| {
            let part = b.cast_to(part.value, ty);
            b.insert_slice(part, self.value, &slice)
        })
    }

    fn mixed_slice(self, spans: &[Span<'a>]) -> (MixedSlice, Type) {
        let list = |part: &dyn Fn(&Span<'a>) -> Self| spans.iter().map(part).collect::<Vec<_>>();
        let (offsets, strides) = (list(&|span| span.offset), list(&|span| span.stride));
        let sizes = list(&|span| span.size.unwrap_or_else(|| self.index(1)));
        self.with_builder(|b| {
            let (ty, [offset_list, sizes, strides]) =
                (self.value.ty(b), [&offsets, &sizes, &strides].map(|list| mixed(b, list)));
            let mut slice = MixedSlice { offsets: offset_list, sizes, strides };
            // Code that is never reached may take such a slice, but the verifier must not see that.
            if !slice.is_inside(b, ty) {
                slice.offsets = offsets.iter().map(|offset| offset.value.into()).collect();
            }
            let dropped: Vec<_> = spans.iter().map(|span| span.size.is_none()).collect();
            let ty = slice.result_type(b, ty, &dropped);
            (slice, ty)
        })
    }

    /// The same elements in row-major order, of which there must be as many.
    pub fn reshape(self, sizes: &[Self]) -> Self {
        let (old, new) = (self.shape(), self.with_builder(|b| static_numbers(b, &mixed(b, sizes))));
        let is_static = !old.contains(&DYNAMIC) && !new.contains(&DYNAMIC);
        if is_static && old == new {
            self
        } else if new.iter().all(|&size| size == 1) {
            Self::from_elements(&new, &[self.scalar()])
        } else if old.iter().all(|&size| size == 1) {
            self.scalar().spread(sizes)
        } else if let Some(groups) = groups_between(&old, &new).filter(|_| is_static) {
            self.collapse(&groups)
        } else if let Some(groups) = groups_between(&new, &old).filter(|_| is_static) {
            self.expand(&groups, sizes)
        } else {
            self.collapse(&[(0..old.len()).collect()]).expand(&[(0..new.len()).collect()], sizes)
        }
    }

    /// It with each group of dimensions merged into one.
    pub fn collapse(self, groups: &[Vec<usize>]) -> Self {
        if groups.len() == self.rank() { self } else { self.derive(|b| b.collapse(self.value, groups)) }
    }

    /// It with each dimension split into a group.
    pub fn expand(self, groups: &[Vec<usize>], sizes: &[Self]) -> Self {
        self.derive(|b| {
            let sizes = mixed(b, sizes);
            let merged = collapsed_shape(&static_numbers(b, &sizes), groups);
            let source = b.cast_to(self.value, b.tensor_type(&merged, self.value.ty(b).element(b)));
            if groups.len() == sizes.len() { source } else { b.expand(source, groups, &sizes) }
        })
    }
}

/// Only a number that is not negative may stand in a type or a slice.
fn mixed(ir: &Ir, terms: &[Term]) -> Mixed {
    let entry = |term: &Term| match term.value.constant_integer(ir) {
        Some(number @ 0..) => FoldResult::index(ir, number),
        _ => term.value.into(),
    };
    terms.iter().map(entry).collect()
}
