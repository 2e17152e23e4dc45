//! Moving the body of one `linalg.generic` into that of the one that reads its result.

use terrace_dialects::affine::ApplyOp;
use terrace_dialects::linalg::{GenericOp, LinalgBuilder};
use terrace_ir::prelude::*;

use super::sole_producer;
use crate::linalg::nest::{Nest, Operand};

pub fn fuse_producer(b: &mut Builder, op: GenericOp) -> Option<()> {
    let candidate =
        |input: &Value| sole_producer(b, *input).is_some_and(|producer| producer.is::<GenericOp>(b) && producer != *op);
    let consumer = op.inputs(b).iter().any(candidate).then(|| Nest::of(b, op))??;
    let candidates = op.inputs(b).iter().enumerate().filter(|(_, input)| candidate(input));
    candidates.into_iter().find_map(|(position, _)| Fusion::plan(b, &consumer, position))?.apply(b)
}

struct Fusion {
    producer: Nest,
    /// The input of the consumer that goes away.
    link: Operand,
    /// From the loops of the consumer to those of the producer.
    loops: AffineMap,
    /// Which outputs of the producer stay, as the first ones.
    kept: Vec<usize>,
    fused: Nest,
}

impl Fusion {
    fn plan(ir: &Ir, consumer: &Nest, position: usize) -> Option<Self> {
        let link = consumer.inputs[position].clone();
        let producer = Nest::of(ir, link.value.defining_op(ir)?).filter(Nest::is_parallel)?;
        let written = &producer.outputs[link.value.position(ir)].map;
        if !written.is_permutation() || !producer.op.has_no_effects(ir) {
            return None;
        }
        let (loops, ranges) = (written.inverse_permutation()?.compose(&link.map), consumer.op.static_loop_ranges(ir));
        let moved =
            |operand: &Operand| Some(Operand { map: operand.map_over(ir, &loops, &ranges)?, ..operand.clone() });
        let mut fused = consumer.clone();
        fused.inputs.splice(position..=position, producer.inputs.iter().map(moved).collect::<Option<Vec<_>>>()?);
        // An output stays if the body reads it, or if only its shape tells how long a loop is.
        let (mut kept, lacks_sizes) = (Vec::new(), !fused.is_valid(ir));
        for (result, output) in producer.outputs.iter().enumerate() {
            if output.is_read(ir) || lacks_sizes && result == link.value.position(ir) {
                // An element that is visited twice would be read after it has been overwritten.
                let output = moved(output).filter(|output| !output.is_read(ir) || output.map.is_permutation())?;
                fused.outputs.insert(kept.len(), output);
                kept.push(result);
            }
        }
        (fused.is_valid(ir) && (!lacks_sizes || fused.is_parallel())).then_some(Self {
            producer,
            link,
            loops,
            kept,
            fused,
        })
    }

    fn apply(self, b: &mut Builder) -> Option<()> {
        let Self { producer, link, loops, kept, fused } = self;
        let (body, inner) = (fused.op.body(b), producer.op.body(b));
        let start = &mut b.at(InsertionPoint::at_start(b, body));
        if producer.op.has_index_semantics(start) {
            let counters: Values = (0..loops.dims).map(|position| start.loop_index(position)).collect();
            producer.op.replace_indices(start, |b, position| match loops.results[position].as_dim() {
                Some(own) => counters[own],
                None => ApplyOp::build(b, &counters).with("map", loops.sub_map([position])).value(),
            });
        }
        let produced = start.ir.inline_body(inner, start.point, &[]);
        b.ir.replace_uses(link.argument?, produced[link.value.position(b)]);
        let yielded: Values =
            kept.iter().map(|&result| produced[result]).chain(body.yielded(b).iter().copied()).collect();
        fused.set_yielded(b, &yielded);
        let results: Values = fused.build(b).results(b).skip(kept.len()).collect();
        b.replace(fused.op, &results);
        b.erase(producer.op);
        Some(())
    }
}
