//! A tensor as a plain list of elements, and its way out of a value and into one.
//!
//! A quantized tensor is dequantized on the way out and quantized on the way in, which is what the
//! specification has every operation do.

use std::ops::{Index, IndexMut};

use terrace_dialects::func::FuncOp;
use terrace_dialects::quant::QuantizedType;

use super::prelude::*;
use crate::stop::limit;

/// The most elements in a tensor that is computed with.
const MAX_ELEMENTS: i64 = 1 << 24;

#[derive(Clone)]
pub struct Tensor {
    pub sizes: Sizes,
    /// In row-major order.
    pub elements: Vec<Element>,
}

impl Tensor {
    pub fn scalar(element: Element) -> Self {
        Self { sizes: Sizes::new(), elements: vec![element] }
    }

    /// The tensor of the first of `elements`.
    pub fn new(sizes: &[i64], elements: impl IntoIterator<Item = Element>) -> Outcome<Self> {
        Ok(Self { sizes: sizes.into(), elements: elements.into_iter().take(checked_count(sizes)?).collect() })
    }

    pub fn filled(sizes: &[i64], element: Element) -> Outcome<Self> {
        Self::new(sizes, std::iter::repeat(element))
    }

    /// The tensor that has `element(point)` at each point.
    pub fn tabulate(sizes: &[i64], element: &dyn Fn(&[i64]) -> Element) -> Outcome<Self> {
        Self::new(sizes, points(sizes).map(|point| element(&point)))
    }

    pub fn map(mut self, function: &dyn Fn(Element) -> Element) -> Self {
        self.elements.iter_mut().for_each(|element| *element = function(*element));
        self
    }

    pub fn rank(&self) -> usize {
        self.sizes.len()
    }

    /// Where in the list the element at `point` is.
    pub fn position(&self, point: &[i64]) -> usize {
        point.iter().zip(&self.sizes).fold(0, |position, (index, size)| position * size + index) as usize
    }

    /// How far from the first element each point is of the box that `dimensions` span. Positions
    /// are sums of these, one from each of several groups of dimensions.
    pub fn offsets(&self, dimensions: &[i64]) -> Outcome<Vec<usize>> {
        offsets(&pick(&self.sizes, dimensions), &pick(&row_major(&self.sizes), dimensions))
    }

    /// The dimensions that are not among `dimensions`.
    pub fn others(&self, dimensions: &[i64]) -> Vec<i64> {
        other_dimensions(self.rank(), dimensions)
    }
}

impl Index<usize> for Tensor {
    type Output = Element;

    fn index(&self, position: usize) -> &Element {
        &self.elements[position]
    }
}

impl IndexMut<usize> for Tensor {
    fn index_mut(&mut self, position: usize) -> &mut Element {
        &mut self.elements[position]
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn tensor(&self, value: Value) -> Outcome<Tensor> {
        self.unpack(value.ty(self.ir), &*self.view(value)?)
    }

    /// Tensors that must all have one shape.
    pub(super) fn tensors(&self, values: &[Value]) -> Outcome<Vec<Tensor>> {
        let tensors: Vec<_> = values.iter().map(|&value| self.tensor(value)).collect::<Outcome<_>>()?;
        tensors.iter().try_for_each(|tensor| require_equal(&tensor.sizes, &tensors[0].sizes)).map(|()| tensors)
    }

    /// The element of a tensor that must have only one.
    pub(super) fn element(&self, value: Value) -> Outcome<Element> {
        self.unpack_element(value.ty(self.ir), self.get(value).clone())
    }

    pub(super) fn elements(&self, values: &[Value]) -> Outcome<Elements> {
        values.iter().map(|&value| self.element(value)).collect()
    }

    /// The integers of a tensor that must have `length` of them.
    pub(super) fn list(&self, value: Value, length: usize) -> Outcome<Sizes> {
        let list: Sizes = self.tensor(value)?.elements.into_iter().map(Element::index).collect();
        require_equal(&[list.len() as i64], &[length as i64]).map(|()| list)
    }

    /// The sizes that an operand gives for the result of `op`.
    pub(super) fn result_sizes(&self, op: Operation, value: Value) -> Outcome<Sizes> {
        self.list(value, op.result(self.ir).ty(self.ir).rank(self.ir))
    }

    /// The results of `op`, converted to their types.
    pub(super) fn results(&self, op: Operation, tensors: &[Tensor]) -> Outcome<Data> {
        op.results(self.ir).zip(tensors).map(|(result, tensor)| self.pack(op, result.ty(self.ir), tensor)).collect()
    }

    /// The kind of the elements of the first result of `op`.
    pub(super) fn result_kind(&self, op: Operation) -> Outcome<Kind> {
        Kind::of(self.ir, op.results(self.ir).get(0).ty(self.ir))
    }

    /// Runs a region, or the body of a function, that takes and gives tensors of one element.
    pub(super) fn apply(&mut self, op: Operation, body: Region, arguments: &[Element]) -> Outcome<Elements> {
        let ir = self.ir;
        let pack = |(value, &element): (&Value, _)| self.pack(op, value.ty(ir), &Tensor::scalar(element));
        let arguments = body.arguments(ir).iter().zip(arguments).map(pack).collect::<Outcome<_>>()?;
        let (results, types) = match body.parent_op(ir).and_then(|parent| parent.cast::<FuncOp>(ir)) {
            Some(function) => (self.call(function, arguments)?, function.signature(ir).1.into()),
            None => (self.region(body, arguments)?, ir.types_of(body.entry(ir).map_or(&[], |block| block.yielded(ir)))),
        };
        types.into_iter().zip(results).map(|(ty, datum)| self.unpack_element(ty, datum)).collect()
    }

    /// An uninitialised tensor of type `ty`, which `sizes` must fit.
    pub(super) fn fresh(&self, op: Operation, ty: Type, sizes: &[i64]) -> Outcome<BufferView> {
        require_equal(sizes, ty.shape(self.ir))?;
        let view = self.allocate(op, ty, sizes, &[], Owner::Heap)?;
        self.spend(count(sizes) as u64).map(|()| view)
    }

    pub(super) fn pack(&self, op: Operation, ty: Type, tensor: &Tensor) -> Outcome<Datum> {
        let (view, kind) = (self.fresh(op, ty, &tensor.sizes)?, Kind::of(self.ir, ty)?);
        let elements = tensor.elements.iter().map(|element| element.convert(kind));
        match QuantizedType::of_element(self.ir, ty) {
            None => view.fill(elements.map(|element| Ok(element.bits)))?,
            Some(quantized) => {
                let stored = elements.zip(points(&view.sizes)).map(|(float, at)| quantize(&quantized, &at, float));
                let stored = stored.collect::<Option<Vec<_>>>().ok_or_else(|| Fault::unsupported_type(self.ir, ty))?;
                view.fill(stored.into_iter().map(Ok))?;
            }
        }
        Ok(view.into())
    }

    pub(super) fn unpack(&self, ty: Type, view: &BufferView) -> Outcome<Tensor> {
        let (ir, kind) = (self.ir, Kind::of(self.ir, ty)?);
        self.spend(checked_count(&view.sizes)? as u64)?;
        let elements = view.numbers()?.map(|number| Ok(Element { kind, bits: observe(number, "this computes with")? }));
        let mut elements: Vec<_> = elements.collect::<Outcome<_>>()?;
        if let Some(quantized) = QuantizedType::of_element(ir, ty) {
            for (Element { bits, .. }, point) in elements.iter_mut().zip(points(&view.sizes)) {
                *bits = quantized.dequantize(ir, &point, *bits).map_err(|_| Fault::unsupported_type(ir, ty))?;
            }
        }
        Ok(Tensor { sizes: view.sizes.clone(), elements })
    }

    fn unpack_element(&self, ty: Type, datum: Datum) -> Outcome<Element> {
        let tensor = self.unpack(ty, &*datum.into_view()?)?;
        require_equal(&[tensor.elements.len() as i64], &[1]).map(|()| tensor[0])
    }
}

/// How far from the first each point of a box is, in row-major order.
pub fn offsets(sizes: &[i64], strides: &[i64]) -> Outcome<Vec<usize>> {
    checked_count(sizes).map(|_| points(sizes).map(|point| dot(&point, strides) as usize).collect())
}

/// The items of `list` at `dimensions`.
pub fn pick(list: &[i64], dimensions: &[i64]) -> Sizes {
    dimensions.iter().map(|&dimension| list[dimension as usize]).collect()
}

/// Sets the items of `list` at `dimensions`.
pub fn place(list: &mut [i64], dimensions: &[i64], items: &[i64]) {
    dimensions.iter().zip(items).for_each(|(&dimension, &item)| list[dimension as usize] = item);
}

/// The number of points in a box, which must not be too many.
pub fn checked_count(sizes: &[i64]) -> Outcome<usize> {
    require(sizes.iter().all(|&size| size >= 0), faults::ALLOCATION_FAILED, &[])?;
    limit(count(sizes) <= MAX_ELEMENTS, "the interpreter computes with at most {} elements at once", &[MAX_ELEMENTS])?;
    Ok(count(sizes) as usize)
}

/// Unlike `quant.qcast`, this rounds to the nearest integer, and saturates.
fn quantize(ty: &QuantizedType, point: &[i64], float: Element) -> Option<u128> {
    let (storage, grid, kind) = (ty.storage?, ty.scheme.grid_at(point)?, float.kind);
    let stored = (float / kind.float(grid.scale) + kind.integer(grid.zero_point.into())).float().round_ties_even();
    Some(terrace_ir::truncate((stored as i64).clamp(storage.min, storage.max) as u128, storage.width))
}
