//! The loops and the indexing maps of a named operation.

use terrace_ir::declare::AttributeClass;
use terrace_ir::declare::prelude::*;

use super::{Definition, INDEXING_MAPS, MEMOIZED_MAPS, stores_maps};
use crate::linalg::IteratorType;
use crate::linalg::structured::{Structured, implied_iterators, shape};

/// Which elements of a named operation's operands meet, unless its `indexing_maps` say otherwise.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Indexing {
    /// Those in the same place.
    Identity,
    /// Those in the same place, except that an operand of rank 0 meets every element.
    Pointwise,
    /// Those that a picture such as `"nwfxc: n[w+x]c, xcf -> nwf"` shows.
    ///
    /// The loops come first, a letter each, from the outside in. Then come the subscripts of each
    /// operand, or `_` for none. A sliding window `[w+x]` is `w * stride + x * dilation`, with the
    /// next of the operation's `strides` and `dilations`. A loop that the output lacks is a reduction.
    Letters(&'static str),
    /// Its `indexing_maps` always say.
    Given,
}

attribute_classes! {
    WindowSteps: SmallVec<[i64; 4]> = "an `i64` for each dimension of the window, such as `dense<1> : tensor<2xi64>`", |ctx, attribute| {
        let dense = attribute.as_dense(ctx).filter(|dense| dense.ty.element(ctx) == Type::I64)?;
        matches!(dense.ty.shape(ctx), [1..=3]).then(|| dense.iter(ctx).map(|bits| bits as i64).collect())
    };
}

pub(super) static STRUCTURE: Structured = Structured { indexing_maps, iterator_types };

impl Indexing {
    /// The number of dimensions along which a window slides.
    pub fn window_rank(self) -> usize {
        if let Self::Letters(picture) = self { picture.matches('[').count() } else { 0 }
    }

    /// The maps for these operands. `attribute` looks up the strides and the dilations.
    pub fn maps(self, ir: &Ir, operands: &[Value], attribute: impl Fn(&str) -> Option<Attribute>) -> Vec<AffineMap> {
        let rank = operands.last().map_or(0, |&output| shape(ir, output).len());
        let pointwise = |&operand| AffineMap::projection(rank, 0..if shape(ir, operand).is_empty() { 0 } else { rank });
        let steps = |name| attribute(name).and_then(|steps| WindowSteps::get(ir, steps)).unwrap_or_default();
        match self {
            Self::Identity => vec![AffineMap::identity(rank); operands.len()],
            Self::Pointwise => operands.iter().map(pointwise).collect(),
            Self::Letters(picture) => read_picture(picture, &steps("strides"), &steps("dilations")),
            Self::Given => Vec::new(),
        }
    }
}

/// The maps that `op` has when it is given none.
pub(super) fn usual_maps(ir: &Ir, op: Operation) -> Vec<AffineMap> {
    Definition::of(op.declaration(ir)).indexing.maps(ir, op.operands(ir), |name| op.attribute(ir, name))
}

/// The value of an `indexing_maps` attribute.
pub fn maps_attribute(ctx: &Context, maps: Vec<AffineMap>) -> Attribute {
    ctx.array_attribute(maps.into_iter().map(|map| map.into_attribute(ctx)))
}

/// The maps of an operation for which upstream keeps them in an attribute.
pub(super) fn memoized_maps(ir: &Ir, op: Operation) -> Option<(&'static str, Attribute)> {
    let declaration = op.declaration(ir);
    let is_memoized = matches!(Definition::of(declaration).indexing, Indexing::Letters(_)) && !stores_maps(declaration);
    is_memoized.then(|| (MEMOIZED_MAPS, maps_attribute(ir, usual_maps(ir, op))))
}

fn indexing_maps(ir: &Ir, op: Operation) -> Vec<AffineMap> {
    let given = op.attribute(ir, INDEXING_MAPS).filter(|_| stores_maps(op.declaration(ir)));
    match given.and_then(|maps| ArrayOf::<Map>::get(ir, maps)) {
        Some(maps) => maps.into_iter().cloned().collect(),
        None => usual_maps(ir, op),
    }
}

/// Other maps do not change the loops, so those come from the usual maps where there are any.
fn iterator_types(ir: &Ir, op: Operation) -> Vec<IteratorType> {
    let output = usual_maps(ir, op).pop().or_else(|| indexing_maps(ir, op).pop());
    output.as_ref().map(implied_iterators).unwrap_or_default()
}

fn read_picture(picture: &str, strides: &[i64], dilations: &[i64]) -> Vec<AffineMap> {
    let (loops, operands) = picture.split_once(": ").expect("a picture starts with its loops");
    let counter = |letter: u8| AffineExpr::Dim(loops.find(char::from(letter)).expect("a letter names a loop") as u32);
    let read_operand = |text: &str| {
        let (mut subscripts, mut rest, mut window) = (Vec::new(), text.as_bytes(), 0);
        loop {
            let step = |steps: &[i64]| steps.get(window).copied().unwrap_or(1);
            rest = match rest {
                [] | [b'_'] => return AffineMap::new(loops.len(), 0, subscripts),
                [b'[', place, b'+', offset, b']', rest @ ..] => {
                    subscripts.push(counter(*place) * step(strides) + counter(*offset) * step(dilations));
                    window += 1;
                    rest
                }
                [letter, rest @ ..] => {
                    subscripts.push(counter(*letter));
                    rest
                }
            };
        }
    };
    operands.split(" -> ").flat_map(|side| side.split(", ")).map(read_operand).collect()
}
