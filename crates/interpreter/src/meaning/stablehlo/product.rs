//! Sums of products. Every form names the dimensions of its operands as Einstein's notation does.

use super::prelude::*;
use super::tensor::offsets;

meanings! {
    DotGeneralOp => |e, op| product(e, *op, [op.lhs(e.ir), op.rhs(e.ir)], op.dimension_numbers(e.ir)),
    DotOp => |e, op| product(e, *op, [op.lhs(e.ir), op.rhs(e.ir)], op.dimension_numbers(e.ir)),
    EinsumOp => |e, op| einsum(e, *op, op.einsum_config(e.ir)),
    UnaryEinsumOp => |e, op| einsum(e, *op, op.einsum_config(e.ir)),
    chlo::RaggedDotOp => ragged_product,
}

/// A label for each dimension of each operand and of the result, and the labels that are summed over.
struct Formula {
    operands: Vec<Sizes>,
    result: Sizes,
    summed: Sizes,
}

impl Formula {
    /// The dimensions of the left operand are their own labels.
    fn of_product(roles: DotDimensions, [left, right]: [usize; 2]) -> Self {
        let mut rhs: Sizes = (left as i64..).take(right).collect();
        place(&mut rhs, roles.rhs_batching, roles.lhs_batching);
        place(&mut rhs, roles.rhs_contracting, roles.lhs_contracting);
        let result = [roles.lhs_batching, &roles.lhs_free(left), &pick(&rhs, &roles.rhs_free(right))].concat().into();
        Self { operands: vec![(0..left as i64).collect(), rhs], result, summed: roles.lhs_contracting.into() }
    }

    /// Reads `ab,bc->ac`. The dimensions that `...` stands for are labelled backwards from -1.
    fn parse(text: &str, operands: &[Tensor], result_rank: usize) -> Option<Self> {
        let labels = |term: &str, rank: usize| {
            let letters = |part: &str| part.trim().bytes().map(i64::from).collect::<Vec<_>>();
            let [before, after] = term.split_once("...").map_or([term, ""], <[_; 2]>::from).map(letters);
            let unnamed =
                rank.checked_sub(before.len() + after.len()).filter(|&rest| rest == 0 || term.contains("..."))?;
            Some(before.into_iter().chain(-(unnamed as i64)..0).chain(after).collect::<Sizes>())
        };
        let (terms, result) = text.split_once("->").filter(|(terms, _)| terms.split(',').count() == operands.len())?;
        let operands: Vec<_> = terms
            .split(',')
            .zip(operands)
            .map(|(term, operand)| labels(term, operand.rank()))
            .collect::<Option<_>>()?;
        let (result, mut summed) = (labels(result, result_rank)?, Sizes::new());
        for &label in operands.iter().flatten() {
            summed.extend(Some(label).filter(|label| !result.contains(label) && !summed.contains(label)));
        }
        result.iter().all(|label| operands.iter().any(|own| own.contains(label))).then_some(Self {
            operands,
            result,
            summed,
        })
    }

    fn evaluate(&self, e: &Evaluator, op: Operation, operands: Vec<Tensor>) -> Outcome<Data> {
        let (kind, mut sizes) = (e.result_kind(op)?.accumulator(), HashMap::default());
        for (&label, &size) in self.operands.iter().flatten().zip(operands.iter().flat_map(|operand| &operand.sizes)) {
            require_equal(&[size], &[*sizes.entry(label).or_insert(size)])?;
        }
        let sizes = |labels: &[i64]| labels.iter().map(|label| sizes[label]).collect::<Sizes>();
        let mut factors = Vec::new();
        for (operand, own) in operands.into_iter().zip(&self.operands) {
            let strides = row_major(&operand.sizes);
            let stride = |label| dot(&own.iter().map(|own| i64::from(own == label)).collect::<Sizes>(), &strides);
            let [starts, steps] = [&self.result, &self.summed]
                .map(|labels| offsets(&sizes(labels), &labels.iter().map(stride).collect::<Sizes>()));
            factors.push((operand.map(&|element| element.convert(kind)), starts?, steps?));
        }
        let (results, terms) = (factors[0].1.len(), factors[0].2.len());
        e.spend(results as u64 * terms as u64)?;
        let term = |at: usize, index: usize| {
            factors.iter().map(|(tensor, starts, steps)| tensor[starts[at] + steps[index]]).reduce(|a, b| a * b)
        };
        let sum = |at| (0..terms).filter_map(|index| term(at, index)).fold(kind.zero(), |a, b| a + b);
        e.results(op, &[Tensor::new(&sizes(&self.result), (0..results).map(sum))?])
    }
}

fn product(e: &Evaluator, op: Operation, [lhs, rhs]: [Value; 2], roles: DotDimensions) -> Outcome<Data> {
    let (lhs, rhs) = (e.tensor(lhs)?, e.tensor(rhs)?);
    Formula::of_product(roles, [lhs.rank(), rhs.rank()]).evaluate(e, op, vec![lhs, rhs])
}

fn einsum(e: &Evaluator, op: Operation, text: &str) -> Outcome<Data> {
    let operands: Vec<_> = op.operands(e.ir).iter().map(|&operand| e.tensor(operand)).collect::<Outcome<_>>()?;
    let formula = Formula::parse(text, &operands, op.result(e.ir).ty(e.ir).rank(e.ir));
    formula.ok_or_else(|| Fault::unsupported(format_args!("the formula `{text}`")))?.evaluate(e, op, operands)
}

/// The left operand gets a last dimension for the groups, and is zero outside each. That dimension
/// is summed with the right operand's own, or else leads the result.
fn ragged_product(e: &mut Evaluator, op: chlo::RaggedDotOp) -> Outcome<Data> {
    const GROUP: i64 = -1;
    let chlo::RaggedDotDimensions {
        lhs_batching,
        rhs_batching,
        lhs_contracting,
        rhs_contracting,
        lhs_ragged,
        rhs_group,
    } = op.dimension_numbers(e.ir);
    let (roles, ragged) =
        (DotDimensions { lhs_batching, rhs_batching, lhs_contracting, rhs_contracting }, lhs_ragged[0]);
    let (lhs, rhs, groups) = (e.tensor(op.lhs(e.ir))?, e.tensor(op.rhs(e.ir))?, e.tensor(op.group_sizes(e.ir))?);
    let mut formula = Formula::of_product(roles, [lhs.rank(), rhs.rank()]);
    if lhs_batching.contains(&ragged) {
        return formula.evaluate(e, *op, vec![lhs, rhs]);
    }
    let peers = if rhs_group.is_empty() { lhs_contracting.into() } else { roles.lhs_free(lhs.rank()) };
    let outer =
        lhs_batching.iter().chain(&peers).copied().take_while(|&dimension| dimension != ragged && groups.rank() > 1);
    let outer: Sizes = outer.collect();
    require_equal(&groups.sizes, &[&pick(&lhs.sizes, &outer)[..], &[DYNAMIC]].concat())?;
    let (sizes, zero) =
        ([&lhs.sizes[..], &groups.sizes[outer.len()..]].concat(), Kind::of(e.ir, op.lhs(e.ir).ty(e.ir))?.zero());
    let masked = Tensor::tabulate(&sizes, &|point| {
        let last = groups.position(&[&pick(point, &outer)[..], &point[lhs.rank()..]].concat());
        let start: i128 = (last - point[lhs.rank()] as usize..last).map(|earlier| groups[earlier].integer()).sum();
        let is_inside = (start..start + groups[last].integer()).contains(&point[ragged as usize].into());
        if is_inside { lhs[lhs.position(point)] } else { zero }
    })?;
    formula.operands[0].push(GROUP);
    if let &[dimension] = rhs_group {
        let label = std::mem::replace(&mut formula.operands[1][dimension as usize], GROUP);
        formula.result.retain(|own| *own != label);
        formula.summed.insert(0, GROUP);
    } else {
        formula.result.insert(0, GROUP);
    }
    formula.evaluate(e, *op, vec![masked, rhs])
}
