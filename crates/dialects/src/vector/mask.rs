//! Making masks, and running an operation under one.

use terrace_ir::declare::prelude::*;

use super::TransferReadOp;
use super::canonical::mask::*;
use super::shape::{Dimensions, MASK, dimensions, vector_of, verify_type};

/// The interface of an operation that may stand in a `vector.mask`: gives the dimensions of its mask.
pub struct Maskable(pub fn(&Ir, Operation) -> Dimensions);

type_constraints! {
    BOOL_VECTOR = "a vector of `i1`", |ctx, ty| ty.is_vector(ctx) && ty.element(ctx) == Type::I1;
}

operations! {
    /// Gives a mask that is set where every index is below a constant bound for its dimension.
    ConstantMaskOp = "vector.constant_mask"() -> (result: one(BOOL_VECTOR)) attributes(mask_dim_sizes: required(I64Array)) {
        traits: PURE,
        format: " $mask_dim_sizes$attributes : $type(result)",
        example: "%0 = vector.constant_mask [1, 3] : vector<2x4xi1>",
        verify: verify_constant_mask,
        fold: fold_constant_mask,
    }

    /// Gives a mask that is set where every index is below a computed bound for its dimension.
    CreateMaskOp = "vector.create_mask"(bounds: many(INDEX)) -> (result: one(BOOL_VECTOR)) {
        traits: PURE,
        format: " $bounds$attributes : $type(result)",
        example: "%0 = vector.create_mask %n : vector<4xi1>",
        verify: |ir, op: CreateMaskOp| verify_bound_count(ir, *op, op.bounds(ir).len()),
        canonicalize: [pattern!(create_mask_of_constants)],
    }

    /// Runs one operation on only the elements that a mask selects.
    MaskOp = "vector.mask"(mask: one(MASK), passthru: optional(ANY)) -> (results: many(ANY)) regions(mask_region: one(One)) {
        traits: RECURSIVE,
        terminator: "vector.yield",
        parse: parse_mask,
        print: print_mask,
        example: "%0 = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32",
        verify: verify_region,
        verify_regions: verify_operands,
        fold: fold_mask,
        canonicalize: [pattern!(remove_full_mask), pattern!(empty_mask_to_select)],
    }

    /// Ends the region of a `vector.mask`, passing values to its results.
    YieldOp = "vector.yield"(values: many(ANY)) {
        traits: PURE | TERMINATOR | FORWARDS,
        format: "$attributes{ $values : $type(values)}",
        example: "%0 = vector.mask %mask { vector.yield %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>",
    }
}

impl MaskOp {
    /// The operation that runs under the mask, unless the region only yields.
    pub fn masked_op(self, ir: &Ir) -> Option<Operation> {
        self.mask_region(ir).operations(ir).next().filter(|first| first.next(ir).is_some())
    }
}

/// A mask with no dimensions has one bound all the same, which says whether it is set.
fn verify_bound_count(ir: &Ir, op: Operation, count: usize) -> Result {
    let ty = op.result(ir).ty(ir);
    let expected = ty.rank(ir).max(1);
    ensure!(
        ir,
        op,
        count == expected,
        "needs {} for `{}`, but has {count}",
        counted(expected, "bound"),
        ty.display(ir)
    );
    Ok(())
}

fn verify_constant_mask(ir: &Ir, op: ConstantMaskOp) -> Result {
    let (bounds, dimensions) = (op.mask_dim_sizes(ir), dimensions(ir, op.result(ir).ty(ir)));
    verify_bound_count(ir, *op, bounds.len())?;
    for (position, &bound) in bounds.iter().enumerate() {
        let (size, is_scalable) = dimensions.get(position).map_or((1, false), |own| (own.size, own.is_scalable));
        ensure!(ir, op, (0..=size).contains(&bound), "needs bound {position} to be from 0 to {size}, not {bound}");
        ensure!(
            ir,
            op,
            !is_scalable || bound == 0 || bound == size,
            "sets all of a scalable dimension or none, so bound {position} must be 0 or {size}"
        );
    }
    let is_consistent = !bounds.contains(&0) || bounds.iter().all(|&bound| bound == 0);
    ensure!(ir, op, is_consistent, "sets nothing if one bound is 0, so the others must be 0 too");
    Ok(())
}

fn parse_mask<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let mask = p.operand()?;
    let passthru = p.eat(",").then(|| p.operand()).transpose()?;
    let region = p.region(state, &[])?;
    // A terminator that the text left out has our location, and yields what is masked.
    let body: SmallVec<[_; 4]> = region.operations(p).take(3).collect();
    if let [masked, end] = body[..]
        && end.location(p) == state.location
    {
        let results = masked.results(p).to_values();
        p.set_operands(end, &results);
    }
    p.attributes(state)?;
    p.expect(":")?;
    let mask_type = p.ty()?;
    state.result_types = p.arrow_types()?;
    p.add_operands_of(state, &[mask], mask_type)?;
    match (passthru, state.result_types.first()) {
        (Some(passthru), Some(&ty)) => p.add_operands_of(state, &[passthru], ty),
        (Some(_), None) => Err(p.error_at(state.location, "`vector.mask` needs a result to pass a value through to")),
        (None, _) => Ok(()),
    }
}

fn print_mask(p: &mut Printer, op: MaskOp) {
    let ir = p.ir;
    p.text(" ").values(op.operands(ir)).text(" { ");
    if let Some(first) = op.mask_region(ir).operations(ir).next() {
        p.operation_without_results(first);
    }
    p.text(" }").attributes(op, &[]).text(" : ").type_of(op.mask(ir)).arrow_types(&op.result_types(ir));
}

fn verify_region(ir: &Ir, op: MaskOp) -> Result {
    let (region, results) = (op.mask_region(ir), op.result_types(ir));
    ensure!(ir, op, region.arguments(ir).is_empty(), "cannot have region arguments");
    ensure!(ir, op, region.operations(ir).nth(2).is_none(), "masks one operation, but holds several");
    let end = region.operations(ir).last().filter(|last| last.is::<YieldOp>(ir));
    let yielded = end.ok_or_else(|| op.error(ir, "needs its region to end with `vector.yield`"))?.operands(ir);
    ensure!(
        ir,
        op,
        yielded.len() == results.len(),
        "has {}, but yields {}",
        counted(results.len(), "result"),
        counted(yielded.len(), "value")
    );
    let Some(masked) = op.masked_op(ir) else { return Ok(()) };
    let name = masked.name(ir);
    ensure!(
        ir,
        op,
        masked.interface::<Maskable>(ir).is_some(),
        "masks transfers, gathers, reductions and products, not `{name}`"
    );
    ensure!(ir, op, masked.results(ir).eq(yielded.iter().copied()), "must yield exactly the results of its `{name}`");
    op.expect_types(ir, &masked.result_types(ir), &results, "its result list")
}

fn verify_operands(ir: &Ir, op: MaskOp) -> Result {
    let Some(masked) = op.masked_op(ir) else { return Ok(()) };
    if let Some(Maskable(mask_dimensions)) = masked.interface(ir) {
        verify_type(ir, *op, "mask", op.mask(ir), vector_of(ir, &mask_dimensions(ir, masked), Type::I1))?;
    }
    let Some(passthru) = op.passthru(ir) else { return Ok(()) };
    ensure!(
        ir,
        op,
        masked.is::<TransferReadOp>(ir),
        "can pass a value through `vector.transfer_read`, but not `{}`",
        masked.name(ir)
    );
    verify_type(ir, *op, "`passthru`", passthru, masked.result(ir).ty(ir))
}
