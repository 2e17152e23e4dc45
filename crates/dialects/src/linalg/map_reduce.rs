//! `linalg.map` and `linalg.reduce`, which imply their maps but have a body of their own. A body of
//! one operation is written as just its name: `linalg.map { arith.addf } ins(…) outs(…)`.

use terrace_ir::declare::prelude::*;
use terrace_ir::declare::{AttributeClass, Wrap};

use super::canonicalize::sizes;
use super::structured::{Structured, implied_iterators, is_speculatable, projection_without, shape};
use super::syntax::{add_body, name_argument, parse_implying_results, print_implying_results};
use super::verify::{verify_arguments, verify_dimensions, verify_shape, verify_structure};
use super::{IteratorType, LinalgOp, RANKED, YieldOp};
use crate::arith::FastMath;

operations! {
    /// Applies its body to corresponding elements of operands that have one shape.
    MapOp = "linalg.map"(inputs: many(RANKED), init: one(RANKED)) -> (result: many(TENSOR)) regions(mapper: one(One)) {
        traits: RECURSIVE,
        effects: [(Read, "inputs"), (Read, "init"), (Write, "init")],
        parse: |p, state| parse(p, state, mapped_arguments),
        print: |p, op| print(p, op, mapped_arguments),
        example: "%mapped = linalg.map { arith.addf } ins(%a, %b : tensor<8xf32>, tensor<8xf32>) outs(%c : tensor<8xf32>)",
        result_name: |_, _, position| (position == 0).then(|| "mapped".into()),
        argument_name: |ir, op, argument| name_argument(ir, op, argument, "init"),
        verify: verify_map,
        verify_regions: verify_structure,
        is_speculatable: is_speculatable,
        canonicalize: [pattern!(sizes::erase_empty_loops), pattern!(sizes::infer_static_sizes)],
        interfaces: [&Structured {
            indexing_maps: |ir, op| vec![AffineMap::identity(shape(ir, MapOp(op).init(ir)).len()); op.operands(ir).len()],
            iterator_types: |ir, op| vec![IteratorType::Parallel; shape(ir, MapOp(op).init(ir)).len()],
        }],
    }

    /// Removes some dimensions of its inputs, combining the elements along them with its body.
    ReduceOp = "linalg.reduce"(inputs: many(RANKED), inits: many(RANKED)) -> (results: many(TENSOR))
        attributes(dimensions: required(I64Array))
        regions(combiner: one(One))
    {
        traits: RECURSIVE | EVEN_GROUPS,
        effects: [(Read, "inputs"), (Read, "inits"), (Write, "inits")],
        parse: |p, state| parse(p, state, combined_arguments),
        print: |p, op| print(p, op, combined_arguments),
        example: "%reduced = linalg.reduce { arith.addf } ins(%rows : tensor<4x8xf32>) outs(%zeros : tensor<4xf32>) dimensions = [1]",
        result_name: |_, _, position| (position == 0).then(|| "reduced".into()),
        argument_name: |ir, op, argument| name_argument(ir, op, argument, "init"),
        verify: verify_reduce,
        verify_regions: verify_structure,
        is_speculatable: is_speculatable,
        canonicalize: [pattern!(sizes::erase_empty_loops), pattern!(sizes::infer_static_sizes)],
        interfaces: [&Structured {
            indexing_maps: |ir, op| {
                let (output, count) = (ReduceOp(op).output_map(ir), ReduceOp(op).inputs(ir).len());
                [vec![AffineMap::identity(output.dims); count], vec![output; count]].concat()
            },
            iterator_types: |ir, op| implied_iterators(&ReduceOp(op).output_map(ir)),
        }],
    }
}

impl ReduceOp {
    fn input_shape<'c>(self, ir: &Ir<'c>) -> &'c [i64] {
        shape(ir, self.inputs(ir)[0])
    }

    fn output_map(self, ir: &Ir) -> AffineMap {
        projection_without(self.input_shape(ir).len(), self.dimensions(ir))
    }
}

/// Given the arguments of a body, the operands of the one operation that its short form names.
type PayloadOperands = fn(&[Value]) -> Values;

fn mapped_arguments(arguments: &[Value]) -> Values {
    arguments.split_last().map(|(_, inputs)| inputs.into()).unwrap_or_default()
}

fn combined_arguments(arguments: &[Value]) -> Values {
    arguments.last().copied().into_iter().chain(mapped_arguments(arguments)).collect()
}

fn parse<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>, operands: PayloadOperands) -> Result {
    let payload = if p.is("{") { Some(p.between("{", "}", parse_payload)?) } else { None };
    parse_implying_results(p, state)?;
    let Some(mut payload) = payload else {
        let arguments = p.list("(", ")", |p| p.typed_argument(true))?;
        return p.region(state, &arguments).map(drop);
    };
    let body = add_body(p, state);
    payload.operands = operands(body.arguments(p));
    payload.result_types.extend(body.argument_types(p).pop());
    let b = &mut Builder::new(p, InsertionPoint::at_end(body), state.location);
    let results = b.insert(&OperationState { location: state.location, ..payload }).results(b).to_values();
    YieldOp::build(b, &results).finish();
    Ok(())
}

fn parse_payload<'c>(p: &mut Parser<'_, 'c>) -> Result<OperationState<'c>> {
    if p.token_kind() != TokenKind::Word {
        return Err(p.unexpected("the name of an operation"));
    }
    let mut payload = OperationState::new(p.operation_info()?, p.here());
    p.advance();
    p.attributes(&mut payload).map(|()| payload)
}

/// The operation that can stand for the whole of `body`.
fn payload(ir: &Ir, body: Block, operands: PayloadOperands) -> Option<Operation> {
    let (payload, operands) = (body.first(ir)?, operands(body.arguments(ir)));
    let is_alone = payload.next(ir) == body.last(ir) && payload.regions(ir).is_empty();
    let is_yielded = matches!(body.yielded(ir), [value] if value.defining_op(ir) == Some(payload));
    (is_alone && is_yielded && !operands.is_empty() && payload.operands(ir) == &*operands).then_some(payload)
}

fn print(p: &mut Printer, op: LinalgOp, operands: PayloadOperands) {
    let (ir, body) = (p.ir, op.body(p));
    let Some(payload) = payload(ir, body, operands) else {
        print_implying_results(p, op);
        p.indented(|p| {
            p.newline().text("(").list(body.arguments(ir), |p, &argument| p.typed_argument(argument, None));
            p.text(") ").region(op.regions(ir)[0], RegionStyle::BODY)
        });
        return;
    };
    let mut attributes = payload.attributes(ir);
    attributes.retain(|&mut (_, value)| FastMath::get(ir, value) != Some(FastMath::NONE));
    p.text(" { ").text(payload.name(ir));
    if !attributes.is_empty() {
        p.text(" ").dictionary(attributes);
    }
    print_implying_results(p.text(" }"), op);
}

fn verify_map(ir: &Ir, op: MapOp) -> Result {
    // If only the output's element type is wrong, `linalg.yield` is the first to say so.
    let (inputs, arguments) = (op.inputs(ir), mapped_arguments(op.mapper(ir).arguments(ir)));
    if !inputs.iter().map(|input| input.ty(ir).element(ir)).eq(ir.types_of(&arguments)) {
        verify_arguments(ir, LinalgOp::wrap(*op))?;
    }
    op.inputs(ir).iter().try_for_each(|&input| verify_shape(ir, *op, "input", input, shape(ir, op.init(ir))))
}

fn verify_reduce(ir: &Ir, op: ReduceOp) -> Result {
    ensure!(ir, op, !op.inputs(ir).is_empty(), "needs an input and an output");
    let (whole, dimensions) = (op.input_shape(ir), op.dimensions(ir));
    verify_dimensions(ir, *op, "dimensions", dimensions, whole.len())?;
    ensure!(ir, op, dimensions.is_sorted(), "needs its `dimensions` in increasing order");
    let reduced = op.output_map(ir).evaluate(whole).unwrap_or_default();
    op.inputs(ir).iter().try_for_each(|&input| verify_shape(ir, *op, "input", input, whole))?;
    op.inits(ir).iter().try_for_each(|&init| verify_shape(ir, *op, "output", init, &reduced))?;
    verify_arguments(ir, LinalgOp::wrap(*op))
}
