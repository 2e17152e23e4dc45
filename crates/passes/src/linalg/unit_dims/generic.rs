//! The loops of a `linalg.generic` that run once.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::linalg::{GenericOp, LinalgBuilder};
use terrace_dialects::shaped::{ShapeBuilder, kept};
use terrace_ir::prelude::*;

use super::squeeze::Strategy;
use crate::linalg::nest::{Nest, Operand};

/// Drops those loops, and each dimension of size 1 whose subscript is then 0.
pub fn drop_unit_loops(b: &mut Builder, op: GenericOp, strategy: Strategy) -> Option<()> {
    let mut nest = Nest::of(b, op)?;
    let ranges = nest.op.static_loop_ranges(b);
    let runs_once: Vec<_> = ranges.iter().map(|&range| range == 1).collect();
    let loops = AffineMap::identity(ranges.len()).retain_inputs(|position| !runs_once[position]);
    let mut dropped = Vec::new();
    for operand in nest.operands_mut() {
        operand.map = operand.map_over(b, &loops, &kept(&ranges, &runs_once))?;
        let is_unit = |(subscript, &size): (&AffineExpr, &i64)| size == 1 && subscript.as_constant() == Some(0);
        let units: Vec<_> = operand.map.results.iter().zip(operand.shape(b)).map(is_unit).collect();
        if units.contains(&true) && !Strategy::applies_to(b, operand.value) {
            return None;
        }
        dropped.push(units);
    }
    nest.iterators = kept(&nest.iterators, &runs_once).to_vec();
    if !runs_once.iter().chain(dropped.iter().flatten()).any(|&is_dropped| is_dropped) || !nest.is_valid(b) {
        return None;
    }
    for (operand, units) in nest.operands_mut().zip(&dropped) {
        operand.value = strategy.squeeze(b, operand.value, units);
        operand.map = operand.map.sub_map((0..units.len()).filter(|&dimension| !units[dimension]));
    }
    nest.op.replace_indices(b, |b, old| match loops.results[old].as_dim() {
        Some(new) => b.loop_index(new),
        None => b.index(0),
    });
    let outputs = Values::from(op.outputs(b)).into_iter().zip(&dropped[nest.inputs.len()..]);
    let results = nest.build(b).results(b).zip(outputs);
    let results: Values = results.map(|(result, (model, units))| strategy.restore(b, result, model, units)).collect();
    b.replace(op, &results);
    Some(())
}

/// Once no reduction is left, an output whose old elements are read is better given as an input,
/// whose producer can be fused. That is only the same if each element is visited exactly once.
pub fn read_outputs_as_inputs(b: &mut Builder, op: GenericOp) -> Option<()> {
    let mut nest = Nest::of(b, op).filter(|nest| nest.is_parallel() && nest.op.has_pure_tensor_semantics(b))?;
    let count = nest.inputs.len();
    for output in &mut nest.outputs {
        if output.is_read(b) && output.map.is_permutation() && Strategy::applies_to(b, output.value) {
            nest.inputs.push(output.clone());
            let early = &mut b.at(InsertionPoint::after_value(b, output.value));
            let sizes = early.sizes(output.value);
            let value = early.empty(&sizes, output.value.ty(early).element(early));
            *output = Operand { value, argument: None, map: output.map.clone() };
        }
    }
    (nest.inputs.len() > count).then(|| nest.replace(b))?
}
