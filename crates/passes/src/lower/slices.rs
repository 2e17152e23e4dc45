//! `tensor.gather` and `tensor.scatter`, as loops that move one element at a time.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::shaped::ShapeBuilder;
use terrace_dialects::tensor;
use terrace_ir::prelude::*;

use super::serialize::nest;

pub fn gather(b: &mut Builder, op: tensor::GatherOp) -> Option<Values> {
    let (source, coordinates, ty) = (op.source(b), op.indices(b), op.result(b).ty(b));
    let slices = Slices::of(b, source, coordinates, op.gather_dims(b), ty);
    let sizes = slices.sizes(b);
    let empty = b.empty(&sizes, ty.element(b));
    let empty = b.cast_to(empty, ty);
    Some(slices.each_element(b, empty, empty, &|b, whole, listed, result| {
        let element = tensor::ExtractOp::build(b, source, whole).value();
        tensor::InsertOp::build(b, element, result, listed).value()
    }))
}

pub fn scatter(b: &mut Builder, op: tensor::ScatterOp) -> Option<Values> {
    let (source, dest) = (op.source(b), op.dest(b));
    Some(Slices::of(b, dest, op.indices(b), op.scatter_dims(b), source.ty(b)).each_element(
        b,
        source,
        dest,
        &|b, whole, listed, result| {
            let element = tensor::ExtractOp::build(b, source, listed).value();
            tensor::InsertOp::build(b, element, result, whole).value()
        },
    ))
}

/// The slices of a `whole` tensor that a gather or a scatter lists one after another.
struct Slices {
    whole: Value,
    coordinates: Value,
    /// For each dimension of `whole`: which coordinate indexes it, and which dimension of the list runs along it.
    dimensions: Vec<(Option<usize>, Option<usize>)>,
    batch: usize,
}

/// Is given an element's place in the whole and in the list, and a tensor; and returns that tensor's next value.
type Move<'a> = &'a dyn Fn(&mut Builder, &[Value], &[Value], Value) -> Value;

impl Slices {
    fn of(ir: &Ir, whole: Value, coordinates: Value, indexed: &[i64], list: Type) -> Self {
        let (rank, batch) = (whole.ty(ir).rank(ir), coordinates.ty(ir).rank(ir) - 1);
        let (keeps_indexed, mut listed) = (list.rank(ir) == batch + rank, batch..);
        let dimension = |own: usize| {
            let coordinate = indexed.iter().position(|&index| index == own as i64);
            (coordinate, (keeps_indexed || coordinate.is_none()).then(|| listed.next()).flatten())
        };
        Self { whole, coordinates, dimensions: (0..rank).map(dimension).collect(), batch }
    }

    /// The sizes of the list.
    fn sizes(&self, b: &mut Builder) -> Vec<FoldResult> {
        let mut sizes: Vec<_> = (0..self.batch).map(|dimension| b.size(self.coordinates, dimension)).collect();
        for (own, &(coordinate, listed)) in self.dimensions.iter().enumerate() {
            sizes.extend(
                listed.map(|_| if coordinate.is_some() { FoldResult::index(b, 1) } else { b.size(self.whole, own) }),
            );
        }
        sizes
    }

    fn each_element(&self, b: &mut Builder, list: Value, initial: Value, step: Move) -> Values {
        let (rank, zero, one) = (list.ty(b).rank(b), b.index(0), b.index(1));
        let bounds =
            [smallvec![zero; rank], (0..rank).map(|dimension| b.dim(list, dimension)).collect(), smallvec![one; rank]];
        nest(b, &bounds, &mut Values::new(), &[initial], &mut |b, place, carried| {
            let index = |&(coordinate, listed): &(Option<usize>, Option<usize>)| match coordinate {
                None => listed.map_or(zero, |listed| place[listed]),
                Some(coordinate) => {
                    let at = [&place[..self.batch], &[b.index(coordinate as i64)]].concat();
                    let index = tensor::ExtractOp::build(b, self.coordinates, &at).value();
                    b.resize(index, Type::INDEX, true)
                }
            };
            let whole: Values = self.dimensions.iter().map(index).collect();
            smallvec![step(b, &whole, place, carried[0])]
        })
    }
}
