//! Builds structured operations together with their bodies and result types.

use terrace_ir::declare::{Declaration, Wrap};
use terrace_ir::prelude::*;

use super::rearrange::yield_input;
use super::structured::{dim_list, implied_iterators, result_types};
use super::syntax::add_body;
use super::{
    BroadcastOp, Definition, FillOp, GenericOp, IndexOp, Indexing, IteratorType, LinalgOp, TransposeOp, YieldOp,
    maps_attribute,
};
use crate::shaped::ShapeBuilder;

/// Builds structured operations. A view's own `build` leaves the body empty, so use these.
pub trait LinalgBuilder<'c> {
    /// `linalg.generic`. `body` is given an element of each operand, and returns one for each output.
    fn generic(
        &mut self,
        inputs: &[Value],
        outputs: &[Value],
        indexing_maps: &[AffineMap],
        iterator_types: &[IteratorType],
        body: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Values,
    ) -> LinalgOp;

    /// `linalg.generic` with one output. Each operand comes with its indexing map, and the loops that
    /// the output's map leaves out are reductions. Returns the [updated](LinalgOp::updated) output.
    fn compute(
        &mut self,
        inputs: &[(Value, AffineMap)],
        output: (Value, AffineMap),
        body: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Value,
    ) -> Value;

    /// `linalg.generic` on the elements that are in the same place. An input that is a scalar, or has
    /// rank 0, meets every element.
    fn pointwise(
        &mut self,
        inputs: &[Value],
        outputs: &[Value],
        body: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Values,
    ) -> LinalgOp;

    /// `linalg.generic` that takes over the body of `old`.
    fn generic_from(
        &mut self,
        inputs: &[Value],
        outputs: &[Value],
        indexing_maps: &[AffineMap],
        iterator_types: &[IteratorType],
        old: LinalgOp,
    ) -> LinalgOp;

    /// `linalg.fill`. Returns the [updated](LinalgOp::updated) output.
    fn fill(&mut self, value: Value, output: Value) -> Value;

    /// `linalg.index`, for use in a body.
    fn loop_index(&mut self, position: usize) -> Value;

    /// The named operation `T`, such as [`MatmulOp`](super::MatmulOp).
    ///
    /// # Errors
    /// If its formula does not apply to the element types.
    ///
    /// # Panics
    /// If `T` has no [`Definition`].
    fn named<T: View>(&mut self, inputs: &[Value], output: Value, attributes: &[(&str, Attribute)])
    -> Result<LinalgOp>;

    /// The same for a kind that is only known at run time.
    ///
    /// # Errors
    /// As for [`LinalgBuilder::named`].
    fn named_as(
        &mut self,
        kind: &'static Declaration,
        inputs: &[Value],
        output: Value,
        attributes: &[(&str, Attribute)],
    ) -> Result<LinalgOp>;

    /// `linalg.transpose`.
    fn transpose(&mut self, input: Value, init: Value, permutation: &[i64]) -> LinalgOp;

    /// A tensor that `map` subscripts with different loops, with its dimensions in the order of those loops.
    fn transpose_into_loop_order(&mut self, input: Value, map: &AffineMap) -> Value;

    /// `linalg.broadcast`.
    fn broadcast(&mut self, input: Value, init: Value, dimensions: &[i64]) -> LinalgOp;
}

impl<'c> LinalgBuilder<'c> for Builder<'_, 'c> {
    fn generic(
        &mut self,
        inputs: &[Value],
        outputs: &[Value],
        indexing_maps: &[AffineMap],
        iterator_types: &[IteratorType],
        body: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Values,
    ) -> LinalgOp {
        let (state, block) = start_generic(self, inputs, outputs, indexing_maps, iterator_types);
        let (arguments, inner) = (Values::from(block.arguments(self)), &mut self.at(InsertionPoint::at_end(block)));
        let yielded = body(inner, &arguments);
        YieldOp::build(inner, &yielded).finish();
        finish(self, &state)
    }

    fn compute(
        &mut self,
        inputs: &[(Value, AffineMap)],
        (output, output_map): (Value, AffineMap),
        body: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Value,
    ) -> Value {
        let (inputs, mut maps): (Values, Vec<_>) = inputs.iter().cloned().unzip();
        let iterators = implied_iterators(&output_map);
        maps.push(output_map);
        self.generic(&inputs, &[output], &maps, &iterators, |b, elements| smallvec![body(b, elements)]).updated(self)
    }

    fn pointwise(
        &mut self,
        inputs: &[Value],
        outputs: &[Value],
        body: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Values,
    ) -> LinalgOp {
        let maps = Indexing::Pointwise.maps(self, &[inputs, outputs].concat(), |_| None);
        self.generic(inputs, outputs, &maps, &maps.last().map(implied_iterators).unwrap_or_default(), body)
    }

    fn generic_from(
        &mut self,
        inputs: &[Value],
        outputs: &[Value],
        indexing_maps: &[AffineMap],
        iterator_types: &[IteratorType],
        old: LinalgOp,
    ) -> LinalgOp {
        let (mut state, _) = start_generic(self, inputs, outputs, indexing_maps, iterator_types);
        state.regions[0] = self.take_region(old.regions(self)[0]);
        finish(self, &state)
    }

    fn fill(&mut self, value: Value, output: Value) -> Value {
        self.named::<FillOp>(&[value], output, &[]).expect("any value can fill").updated(self)
    }

    fn loop_index(&mut self, position: usize) -> Value {
        IndexOp::build(self).with("dim", position as i64).value()
    }

    fn named<T: View>(
        &mut self,
        inputs: &[Value],
        output: Value,
        attributes: &[(&str, Attribute)],
    ) -> Result<LinalgOp> {
        self.named_as(T::DECLARATION, inputs, output, attributes)
    }

    fn named_as(
        &mut self,
        kind: &'static Declaration,
        inputs: &[Value],
        output: Value,
        attributes: &[(&str, Attribute)],
    ) -> Result<LinalgOp> {
        let (mut state, block) = start(self, kind, inputs, &[output], attributes);
        Definition::of(kind).complete(&mut self.at(InsertionPoint::at_end(block)), &mut state)?;
        Ok(finish(self, &state))
    }

    fn transpose(&mut self, input: Value, init: Value, permutation: &[i64]) -> LinalgOp {
        rearrange(self, TransposeOp::DECLARATION, input, init, permutation)
    }

    fn transpose_into_loop_order(&mut self, input: Value, map: &AffineMap) -> Value {
        let order = dim_list(&map.inverse_with_zeros());
        if order.is_sorted() {
            return input;
        }
        let sizes = self.sizes(input);
        let sizes: Vec<_> = order.iter().map(|&dimension| sizes[dimension as usize]).collect();
        let init = self.empty(&sizes, input.ty(self).element(self));
        self.transpose(input, init, &order).result(self)
    }

    fn broadcast(&mut self, input: Value, init: Value, dimensions: &[i64]) -> LinalgOp {
        rearrange(self, BroadcastOp::DECLARATION, input, init, dimensions)
    }
}

/// All the parts of an operation, and its body, which is still empty.
fn start<'c>(
    b: &mut Builder<'_, 'c>,
    declaration: &'static Declaration,
    inputs: &[Value],
    outputs: &[Value],
    attributes: &[(&str, Attribute)],
) -> (OperationState<'c>, Block) {
    let mut state = OperationState::new(b.ir.ctx.operation(declaration), b.location);
    state.add_operands(inputs);
    state.add_operands(outputs);
    state.result_types = result_types(b, outputs);
    attributes.iter().for_each(|&(name, value)| state.set(b, name, value));
    let body = add_body(b, &mut state);
    (state, body)
}

fn start_generic<'c>(
    b: &mut Builder<'_, 'c>,
    inputs: &[Value],
    outputs: &[Value],
    maps: &[AffineMap],
    iterators: &[IteratorType],
) -> (OperationState<'c>, Block) {
    let attributes = [
        ("indexing_maps", maps_attribute(b, maps.to_vec())),
        ("iterator_types", b.array_attribute(iterators.iter().map(|kind| kind.into_attribute(b)))),
    ];
    start(b, GenericOp::DECLARATION, inputs, outputs, &attributes)
}

fn finish<'c>(b: &mut Builder<'_, 'c>, state: &OperationState<'c>) -> LinalgOp {
    LinalgOp::wrap(b.insert(state))
}

fn rearrange(b: &mut Builder, declaration: &'static Declaration, input: Value, init: Value, list: &[i64]) -> LinalgOp {
    let attribute = (declaration.attributes[0].key, list.into_attribute(b));
    let (state, body) = start(b, declaration, &[input], &[init], &[attribute]);
    yield_input(b, body);
    finish(b, &state)
}
