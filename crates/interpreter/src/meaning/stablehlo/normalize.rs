//! Batch normalisation, and its gradient.

use super::prelude::*;

meanings! {
    BatchNormInferenceOp => |e, op| {
        let (ir, operand) = (e.ir, e.tensor(op.operand(e.ir))?);
        let features = Features::of(e, *op, &operand, op.feature_index(ir), op.epsilon(ir))?;
        let [scale, offset, mean, variance] = [op.scale(ir), op.offset(ir), op.mean(ir), op.variance(ir)].map(|value| features.read(e, value));
        e.results(*op, &[features.normalize(&operand, [&scale?, &offset?, &mean?, &variance?])])
    },
    BatchNormTrainingOp => |e, op| {
        let (ir, operand) = (e.ir, e.tensor(op.operand(e.ir))?);
        let features = Features::of(e, *op, &operand, op.feature_index(ir), op.epsilon(ir))?;
        let (scale, offset) = (features.read(e, op.scale(ir))?, features.read(e, op.offset(ir))?);
        let mean = features.sum(&|at, _| operand[at]).map(&|sum| sum / features.population());
        let square = |at: usize, feature: usize| (operand[at] - mean[feature]) * (operand[at] - mean[feature]);
        let variance = features.sum(&square).map(&|sum| sum / features.population());
        e.results(*op, &[features.normalize(&operand, [&scale, &offset, &mean, &variance]), mean, variance])
    },
    BatchNormGradOp => |e, op| {
        let (ir, tensors) = (e.ir, e.tensors(&[op.operand(e.ir), op.grad_output(e.ir)])?);
        let (operand, gradient) = (&tensors[0], &tensors[1]);
        let features = Features::of(e, *op, operand, op.feature_index(ir), op.epsilon(ir))?;
        let (scale, mean) = (features.read(e, op.scale(ir))?, features.read(e, op.mean(ir))?);
        let variance = features.read(e, op.variance(ir))?.map(&|variance| variance + features.epsilon);
        let centered = |at: usize, feature: usize| operand[at] - mean[feature];
        let of_offset = features.sum(&|at, _| gradient[at]);
        let of_scale = features.sum(&|at, feature| gradient[at] * (centered(at, feature) / variance[feature].sqrt()));
        let moment = features.sum(&|at, feature| gradient[at] * centered(at, feature));
        let of_operand = features.update(operand, &|at, feature| {
            let spread = moment[feature] * centered(at, feature) / variance[feature];
            let factor = scale[feature] / variance[feature].sqrt() / features.population();
            factor * (gradient[at] * features.population() - of_offset[feature] - spread)
        });
        e.results(*op, &[of_operand, of_scale, of_offset])
    },
}

/// Gives an element from a position in the operand, and the number of the feature there.
type Term<'a> = &'a dyn Fn(usize, usize) -> Element;

/// Which elements of an operand belong to each feature.
struct Features {
    starts: Vec<usize>,
    members: Vec<usize>,
    epsilon: Element,
}

impl Features {
    fn of(e: &Evaluator, op: Operation, operand: &Tensor, dimension: i64, epsilon: f64) -> Outcome<Self> {
        let (starts, members) = (operand.offsets(&[dimension])?, operand.offsets(&operand.others(&[dimension]))?);
        Ok(Self { starts, members, epsilon: e.result_kind(op)?.float(epsilon) })
    }

    /// An operand that has an element for each feature.
    fn read(&self, e: &Evaluator, value: Value) -> Outcome<Tensor> {
        let tensor = e.tensor(value)?;
        require_equal(&tensor.sizes, &[self.starts.len() as i64]).map(|()| tensor)
    }

    fn population(&self) -> Element {
        Kind::Signed(64).integer(self.members.len() as i128).convert(self.epsilon.kind.accumulator())
    }

    fn sum(&self, term: Term) -> Tensor {
        let zero = self.epsilon.kind.accumulator().zero();
        let sum = |(feature, start)| self.members.iter().fold(zero, |sum, member| sum + term(start + member, feature));
        Tensor {
            sizes: smallvec![self.starts.len() as i64],
            elements: self.starts.iter().enumerate().map(sum).collect(),
        }
    }

    fn update(&self, operand: &Tensor, term: Term) -> Tensor {
        let mut result = operand.clone();
        for (feature, start) in self.starts.iter().enumerate() {
            self.members.iter().for_each(|member| result[start + member] = term(start + member, feature));
        }
        result
    }

    fn normalize(&self, operand: &Tensor, [scale, offset, mean, variance]: [&Tensor; 4]) -> Tensor {
        self.update(operand, &|at, feature| {
            scale[feature] * ((operand[at] - mean[feature]) / (variance[feature] + self.epsilon).sqrt())
                + offset[feature]
        })
    }
}
