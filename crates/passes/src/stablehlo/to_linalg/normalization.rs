//! Batch normalisation: sums over every dimension but the features', and arithmetic with those.

use terrace_dialects::arith::FastMath;
use terrace_dialects::stablehlo::{BatchNormGradOp, BatchNormInferenceOp, BatchNormTrainingOp};
use terrace_ir::prelude::*;

use super::contraction::accumulator;
use super::rewrite::{converted, others, picked, rewrite, rewrite_all};
use crate::term::{Access, Term, loop_subscripts, structured};

pub fn batch_norm_inference(b: &mut Builder, op: BatchNormInferenceOp) -> Option<Values> {
    let (feature, epsilon) = (op.feature_index(b) as usize, op.epsilon(b));
    rewrite(b, *op, |[operand, scale, offset, mean, variance]| {
        Batch { operand, feature, epsilon }.normalized([scale, offset, mean, variance])
    })
}

pub fn batch_norm_training(b: &mut Builder, op: BatchNormTrainingOp) -> Option<Values> {
    let (feature, epsilon) = (op.feature_index(b) as usize, op.epsilon(b));
    rewrite_all(b, *op, |operands| {
        let &[operand, scale, offset] = operands else { unreachable!("the operation has been verified") };
        let batch = Batch { operand, feature, epsilon };
        let mean = batch.averaged(batch.sum([operand], |[x]| x));
        let variance = batch.averaged(batch.sum([operand, mean], |[x, mean]| (x - mean) * (x - mean)));
        let [batch_mean, batch_var] = [mean, variance].map(|moment| converted(moment, operand.element()));
        vec![batch.normalized([scale, offset, mean, variance]), batch_mean, batch_var]
    })
}

pub fn batch_norm_grad(b: &mut Builder, op: BatchNormGradOp) -> Option<Values> {
    let (feature, epsilon) = (op.feature_index(b) as usize, op.epsilon(b));
    rewrite_all(b, *op, |operands| {
        let &[operand, scale, mean, variance, gradient] = operands else {
            unreachable!("the operation has been verified")
        };
        let batch = Batch { operand, feature, epsilon };
        let (deviation, count) = (batch.deviation(variance), batch.count());
        let of_offset = batch.sum([gradient], |[gradient]| gradient);
        let of_scale = batch.sum([operand, gradient, mean, deviation], |[x, gradient, mean, deviation]| {
            gradient * ((x - mean) / deviation)
        });
        let tensors = [operand, gradient, scale, mean, deviation, of_scale, of_offset];
        let of_operand = batch.each(tensors, |[x, gradient, scale, mean, deviation, of_scale, of_offset]| {
            scale / deviation * (gradient - (of_offset + (x - mean) / deviation * of_scale) / count)
        });
        [of_operand, of_scale, of_offset].map(|result| converted(result, operand.element())).into()
    })
}

struct Batch<'a> {
    operand: Term<'a>,
    feature: usize,
    epsilon: f64,
}

impl<'a> Batch<'a> {
    fn normalized(&self, [scale, offset, mean, variance]: [Term<'a>; 4]) -> Term<'a> {
        let tensors = [self.operand, scale, offset, mean, self.deviation(variance)];
        self.each(tensors, |[x, scale, offset, mean, deviation]| scale * ((x - mean) / deviation) + offset)
    }

    fn deviation(&self, variance: Term<'a>) -> Term<'a> {
        variance.each(accumulator(variance), |variance| (variance.widened() + self.epsilon).sqrt())
    }

    /// How many elements each feature has.
    fn count(&self) -> Term<'a> {
        let sizes = picked(&self.operand.sizes(), &others(self.operand.rank(), &[&[self.feature]]));
        self.operand.product_of(&sizes).to(accumulator(self.operand))
    }

    fn averaged(&self, sums: Term<'a>) -> Term<'a> {
        let count = self.count();
        sums.each(sums.element(), |sum| sum / count)
    }

    /// A tensor like the operand, from others that are like it or have an element for each feature.
    fn each<const N: usize>(
        &self,
        tensors: [Term<'a>; N],
        formula: impl FnOnce([Term<'a>; N]) -> Term<'a>,
    ) -> Term<'a> {
        let (sizes, element) = (self.operand.sizes(), self.operand.element());
        self.operand.compute(&sizes, element, &tensors.map(|own| self.access(own)), |x| formula(widened(x)).to(element))
    }

    /// The sum of such a tensor for each feature.
    fn sum<const N: usize>(&self, tensors: [Term<'a>; N], formula: impl FnOnce([Term<'a>; N]) -> Term<'a>) -> Term<'a> {
        let zeros = self.operand.zero(accumulator(self.operand)).spread(&[self.operand.size(self.feature)]);
        structured(self.operand.rank(), &tensors.map(|own| self.access(own)), &[self.access(zeros)], |x, sum| {
            let term = formula(widened(x));
            term.under(FastMath::REASSOC, || sum[0] + term).into()
        })[0]
    }

    fn access(&self, tensor: Term<'a>) -> Access<'a> {
        if tensor.rank() == 1 { (tensor, loop_subscripts([self.feature])) } else { tensor.in_order() }
    }
}

fn widened<'a, const N: usize>(elements: &[Term<'a>]) -> [Term<'a>; N] {
    std::array::from_fn(|position| elements[position].widened())
}
