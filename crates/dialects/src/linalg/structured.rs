//! What every structured operation has in common, so that a pass need not know which one it has.

use std::ops::Deref;

use terrace_ir::declare::prelude::*;
use terrace_ir::declare::{Declaration, Effect, Wrap};

use super::verify::verify_bounds;
use super::{DIALECT, IndexOp, RANKED};
use crate::shaped::{Mixed, ShapeBuilder};

enumeration! {
    /// Whether a loop's iterations write different elements, or accumulate into the same ones.
    IteratorType in "linalg.iterator_type" { Parallel = "parallel", Reduction = "reduction" }
}

/// Any structured operation. It dereferences to the [`Operation`].
///
/// At each point of its loops, the body is given the element of every operand that the operand's
/// indexing map picks, and yields the new element of each output. An output that is a buffer is
/// updated in place, and one that is a tensor gives a result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct LinalgOp(Operation);

/// The interface that makes an operation a [`LinalgOp`]. Its two groups of operands must be its
/// inputs and its outputs. Both functions may be called once its own `verify` hook has passed.
pub(super) struct Structured {
    pub indexing_maps: fn(&Ir, Operation) -> Vec<AffineMap>,
    pub iterator_types: fn(&Ir, Operation) -> Vec<IteratorType>,
}

/// What a structured operation does to those of its operands that are buffers.
pub(super) const EFFECTS: [(Effect, &str); 3] = [(Read, "inputs"), (Read, "outputs"), (Write, "outputs")];

impl LinalgOp {
    /// This view of `op`, if it is structured.
    pub fn of(ir: &Ir, op: impl Into<Operation>) -> Option<Self> {
        let op = op.into();
        op.interface::<Structured>(ir).map(|_| Self(op))
    }

    /// Every kind of structured operation.
    pub fn declarations() -> impl Iterator<Item = &'static Declaration> {
        DIALECT
            .declarations()
            .filter(|kind| kind.interfaces.iter().any(|&own| (own as &dyn std::any::Any).is::<Structured>()))
    }

    /// The operands that are only read.
    pub fn inputs<'a>(self, ir: &'a Ir) -> &'a [Value] {
        self.operand_group(ir, 0)
    }

    /// The operands that hold the first value of each output element. They follow the inputs.
    pub fn outputs<'a>(self, ir: &'a Ir) -> &'a [Value] {
        self.operand_group(ir, 1)
    }

    /// What holds the elements of its first output afterwards: its result, or else that buffer.
    pub fn updated(self, ir: &Ir) -> Value {
        self.results(ir).next().unwrap_or_else(|| self.outputs(ir)[0])
    }

    /// For each operand, the map from the loops to its subscripts.
    pub fn indexing_maps(self, ir: &Ir) -> Vec<AffineMap> {
        (self.structure(ir).indexing_maps)(ir, self.0)
    }

    /// The kind of each loop, from the outside in.
    pub fn iterator_types(self, ir: &Ir) -> Vec<IteratorType> {
        (self.structure(ir).iterator_types)(ir, self.0)
    }

    /// The number of loops.
    pub fn loop_count(self, ir: &Ir) -> usize {
        self.iterator_types(ir).len()
    }

    /// The block that is run at each point. It has an argument for each operand.
    pub fn body(self, ir: &Ir) -> Block {
        self.regions(ir)[0].entry(ir).expect("the verifier checks for a body")
    }

    /// For each loop, the operand and the dimension of it whose size is the loop's trip count.
    pub fn loop_dimensions(self, ir: &Ir) -> Vec<(Value, usize)> {
        let found = loop_dimensions(self.operands(ir), &self.indexing_maps(ir), self.loop_count(ir));
        found.expect("the verifier checks that every loop has a size")
    }

    /// The trip count of each loop, or [`DYNAMIC`].
    pub fn static_loop_ranges(self, ir: &Ir) -> Vec<i64> {
        self.loop_dimensions(ir).into_iter().map(|(operand, dimension)| shape(ir, operand)[dimension]).collect()
    }

    /// Builds the trip count of each loop, asking the operands in their order.
    pub fn loop_ranges(self, b: &mut Builder) -> Mixed {
        let mut ranges = vec![None; self.loop_count(b)];
        for (operand, map) in Values::from(self.operands(b)).into_iter().zip(self.indexing_maps(b)) {
            for (dimension, subscript) in map.results.iter().enumerate() {
                if let Some(position) = subscript.as_dim() {
                    ranges[position].get_or_insert_with(|| b.size(operand, dimension));
                }
            }
        }
        ranges.into_iter().flatten().collect()
    }

    /// Replaces each `linalg.index` of its body by what `counter` builds for that loop.
    pub fn replace_indices(self, ir: &mut Ir, mut counter: impl FnMut(&mut Builder, usize) -> Value) {
        for index in self.children(ir).filter_map(|child| child.cast::<IndexOp>(ir)).collect::<Vec<_>>() {
            let position = index.dim(ir) as usize;
            let value = counter(&mut Builder::rewriting(ir, index), position);
            ir.replace(index, &[value]);
        }
    }

    /// Whether operands of these shapes, with these maps, tell how long every loop is and agree on it.
    pub fn admits(self, ir: &Ir, maps: &[AffineMap], shapes: &[&[i64]]) -> bool {
        verify_bounds(ir, self, maps, shapes).is_ok()
    }

    /// Whether it works on tensors, and so touches no memory itself.
    pub fn has_pure_tensor_semantics(self, ir: &Ir) -> bool {
        self.has_operand(ir, Type::is_tensor) && !self.has_operand(ir, Type::is_memref)
    }

    /// Whether it works on buffers, and so has no results.
    pub fn has_pure_buffer_semantics(self, ir: &Ir) -> bool {
        self.has_operand(ir, Type::is_memref) && !self.has_operand(ir, Type::is_tensor)
    }

    /// Whether its body asks which iteration it is in.
    pub fn has_index_semantics(self, ir: &Ir) -> bool {
        self.children(ir).any(|child| child.is::<IndexOp>(ir))
    }

    fn has_operand(self, ir: &Ir, test: fn(Type, &Context) -> bool) -> bool {
        self.operands(ir).iter().any(|operand| test(operand.ty(ir), ir))
    }

    fn structure(self, ir: &Ir) -> &'static Structured {
        self.interface(ir).expect("the operation is structured")
    }
}

impl Wrap for LinalgOp {
    fn wrap(op: Operation) -> Self {
        Self(op)
    }
}

impl From<LinalgOp> for Operation {
    fn from(op: LinalgOp) -> Self {
        op.0
    }
}

impl Deref for LinalgOp {
    type Target = Operation;

    fn deref(&self) -> &Operation {
        &self.0
    }
}

/// The sizes that an operand is subscripted within. A vector counts as one element, so has none.
pub fn shape<'c>(ir: &Ir<'c>, operand: Value) -> &'c [i64] {
    let ty = operand.ty(ir);
    if ty.is_vector(ir) { &[] } else { ty.shape(ir.ctx) }
}

/// The type of the argument that stands for an operand in the body.
pub fn element_type(ir: &Ir, operand: Value) -> Type {
    let ty = operand.ty(ir);
    if (RANKED.accepts)(ir, ty) { ty.element(ir) } else { ty }
}

/// The result types of an operation with these outputs.
pub(super) fn result_types(ir: &Ir, outputs: &[Value]) -> Types {
    outputs.iter().map(|output| output.ty(ir)).filter(|ty| ty.is_tensor(ir)).collect()
}

/// The map that picks all of `count` loops but these.
pub fn projection_without(count: usize, dropped: &[i64]) -> AffineMap {
    AffineMap::projection(count, (0..count).filter(|&position| !dropped.contains(&(position as i64))))
}

/// The loops that are results of `map`, as an attribute lists them.
pub fn dim_list(map: &AffineMap) -> Vec<i64> {
    map.results.iter().filter_map(|result| Some(result.as_dim()? as i64)).collect()
}

/// The loops that `map` leaves out, likewise.
pub fn unused_dims(map: &AffineMap) -> Vec<i64> {
    map.used_inputs().into_iter().zip(0..).filter(|&(is_used, _)| !is_used).map(|(_, position)| position).collect()
}

/// The kinds of loop that an output's map implies: those that it leaves out are reductions.
pub fn implied_iterators(output: &AffineMap) -> Vec<IteratorType> {
    let mut iterators = vec![IteratorType::Reduction; output.dims];
    output.results.iter().filter_map(AffineExpr::as_dim).for_each(|kept| iterators[kept] = IteratorType::Parallel);
    iterators
}

/// For each of `count` loops, the first dimension that it alone subscripts; or a loop that has none.
pub(super) fn loop_dimensions<T: Copy>(
    operands: &[T],
    maps: &[AffineMap],
    count: usize,
) -> Result<Vec<(T, usize)>, usize> {
    let mut found = vec![None; count];
    for (&operand, map) in operands.iter().zip(maps) {
        for (dimension, subscript) in map.results.iter().enumerate() {
            if let Some(position) = subscript.as_dim() {
                found[position].get_or_insert((operand, dimension));
            }
        }
    }
    found.into_iter().enumerate().map(|(position, dimension)| dimension.ok_or(position)).collect()
}

pub(super) fn is_speculatable(ir: &Ir, op: LinalgOp) -> bool {
    op.has_pure_tensor_semantics(ir)
}
