//! Builds structured operations together with their bodies and result types.

use terrace_ir::declare::{Declaration, Wrap};
use terrace_ir::prelude::*;

use super::rearrange::yield_input;
use super::structured::result_types;
use super::syntax::add_body;
use super::{BroadcastOp, Definition, GenericOp, IteratorType, LinalgOp, TransposeOp, YieldOp};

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

    /// The named operation `T`, such as [`MatmulOp`](super::MatmulOp).
    ///
    /// # Errors
    /// If its formula does not apply to the element types.
    ///
    /// # Panics
    /// If `T` has no [`Definition`].
    fn named<T: View>(&mut self, inputs: &[Value], output: Value, attributes: &[(&str, Attribute)])
    -> Result<LinalgOp>;

    /// `linalg.transpose`.
    fn transpose(&mut self, input: Value, init: Value, permutation: &[i64]) -> LinalgOp;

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
        let attributes = [
            ("indexing_maps", self.array_attribute(indexing_maps.iter().map(|map| map.clone().into_attribute(self)))),
            ("iterator_types", self.array_attribute(iterator_types.iter().map(|kind| kind.into_attribute(self)))),
        ];
        let (state, block) = start(self, GenericOp::DECLARATION, inputs, outputs, &attributes);
        let (arguments, inner) = (Values::from(block.arguments(self)), &mut self.at(InsertionPoint::at_end(block)));
        let yielded = body(inner, &arguments);
        YieldOp::build(inner, &yielded).finish();
        finish(self, &state)
    }

    fn named<T: View>(
        &mut self,
        inputs: &[Value],
        output: Value,
        attributes: &[(&str, Attribute)],
    ) -> Result<LinalgOp> {
        let (mut state, block) = start(self, T::DECLARATION, inputs, &[output], attributes);
        Definition::of(T::DECLARATION).complete(&mut self.at(InsertionPoint::at_end(block)), &mut state)?;
        Ok(finish(self, &state))
    }

    fn transpose(&mut self, input: Value, init: Value, permutation: &[i64]) -> LinalgOp {
        rearrange(self, TransposeOp::DECLARATION, input, init, permutation)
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

fn finish<'c>(b: &mut Builder<'_, 'c>, state: &OperationState<'c>) -> LinalgOp {
    LinalgOp::wrap(b.insert(state))
}

fn rearrange(b: &mut Builder, declaration: &'static Declaration, input: Value, init: Value, list: &[i64]) -> LinalgOp {
    let attribute = (declaration.attributes[0].key, list.into_attribute(b));
    let (state, body) = start(b, declaration, &[input], &[init], &[attribute]);
    yield_input(b, body);
    finish(b, &state)
}
