//! The custom forms of loops and reductions.

use terrace_ir::declare::OperationInfo;
use terrace_ir::declare::prelude::*;

use crate::stablehlo::{ReduceOp, ReturnOp, WhileOp};

/// Reads `(%a = %x) : types cond {…} do {…}`.
pub fn parse_while<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let (mut arguments, initial) = p.assignments()?;
    let types = if initial.is_empty() { Types::new() } else { p.expect(":").and_then(|()| p.types())? };
    p.add_operands(state, &initial, &types)?;
    arguments.iter_mut().zip(&types).for_each(|(argument, &ty)| argument.ty = ty);
    state.result_types = types;
    p.keyword_attributes(state)?;
    ["cond", "do"].into_iter().try_for_each(|word| p.expect(word).and_then(|()| p.region(state, &arguments)).map(drop))
}

pub fn print_while(p: &mut Printer, op: WhileOp) {
    let (ir, initial) = (p.ir, op.initial(p.ir));
    p.assignments(op.body(ir).arguments(ir), initial).text_if(!initial.is_empty(), " : ").types_of(initial);
    p.keyword_attributes(op, &[]).newline().text("cond ").region(op.cond(ir), RegionStyle::BODY);
    p.text(" do ").region(op.body(ir), RegionStyle::BODY);
}

/// Reads `(%x init: %zero) applies stablehlo.add across dimensions = [0] : type`, or the same
/// without `applies` and followed by `reducer(%a: type, %b: type) {…}`.
pub fn parse_reduce<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let pair = |p: &mut Parser| Ok([p.operand()?, p.expect_all(&["init", ":"]).and_then(|()| p.operand())?]);
    let pairs = p.separated(|p| p.between("(", ")", pair))?;
    let applied = if p.eat("applies") { Some(parse_combiner(p)?) } else { None };
    p.expect_all(&["across", "dimensions", "="])?;
    let dimensions = I64Array::parse(p)?;
    state.set(p, "dimensions", dimensions);
    p.attributes(state)?;
    p.expect(":")?;
    let (inputs, results) = p.signature()?;
    p.add_operands(state, &unzipped(&pairs), inputs)?;
    state.result_types = results.into();
    match applied {
        Some(combiner) => add_applying_body(p, state, combiner, inputs[0]),
        None => parse_reducer(p, state)?,
    }
    Ok(())
}

pub fn print_reduce(p: &mut Printer, op: ReduceOp) {
    let (ir, combiner) = (p.ir, printed_combiner(p.ir, op));
    p.list(op.inputs(ir).iter().zip(op.init_values(ir)), |p, (&input, &init)| {
        p.text("(").value(input).text(" init: ").value(init).text(")")
    });
    if let Some(combiner) = combiner {
        p.text(" applies ").text(combiner.name(ir));
    }
    p.display(format_args!(" across dimensions = {:?}", op.dimensions(ir))).attributes(op, &["dimensions"]);
    p.text(" : ").signature(&op.operand_types(ir), &op.result_types(ir));
    if combiner.is_none() {
        let (so_far, next) = op.body(ir).arguments(ir).split_at(op.inputs(ir).len());
        p.newline().text(" reducer");
        for (&so_far, &next) in so_far.iter().zip(next) {
            p.text("(").typed_argument(so_far, None).text(", ").typed_argument(next, None).text(") ");
        }
        p.text(" ").region(op.body(ir), RegionStyle::BODY);
    }
}

/// The first of every pair, and then the second of every pair.
fn unzipped<T: Clone>(pairs: &[[T; 2]]) -> Vec<T> {
    (0..2).flat_map(|side| pairs.iter().map(move |pair| pair[side].clone())).collect()
}

fn parse_reducer<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let mut pairs = Vec::new();
    p.expect("reducer")?;
    while p.eat("(") {
        pairs.push([p.typed_argument(false)?, p.between(",", ")", |p| p.typed_argument(false))?]);
    }
    p.region(state, &unzipped(&pairs)).map(drop)
}

fn parse_combiner<'c>(p: &mut Parser<'_, 'c>) -> Result<&'c OperationInfo> {
    let info = p.operation_info()?;
    if !can_be_applied(info) {
        return Err(p.unexpected("a commutative operation of StableHLO, such as `stablehlo.add`"));
    }
    p.advance();
    Ok(info)
}

fn can_be_applied(info: &OperationInfo) -> bool {
    info.name().starts_with("stablehlo.") && info.declaration.traits.contains(Traits::COMMUTATIVE)
}

fn add_applying_body<'c>(
    p: &mut Parser<'_, 'c>,
    state: &mut OperationState<'c>,
    combiner: &'c OperationInfo,
    input: Type,
) {
    let (region, ty) = (p.empty_region(state), p.tensor_type(&[], input.element(p)));
    let block = p.append_block(region, &[ty; 2], state.location);
    let operands = block.arguments(p).into();
    let b = &mut Builder::new(p, InsertionPoint::at_end(block), state.location);
    let combined = b.insert(&OperationState {
        operands,
        result_types: smallvec![ty],
        ..OperationState::new(combiner, state.location)
    });
    let value = combined.result(b);
    ReturnOp::build(b, &[value]).finish();
}

/// The operation that `applies` would name, if that says everything about the body.
fn printed_combiner(ir: &Ir, op: ReduceOp) -> Option<Operation> {
    let (combiner, &[input]) = (crate::stablehlo::combiner(ir, op.body(ir))?, op.inputs(ir)) else { return None };
    let ty = ir.tensor_type(&[], input.ty(ir).element(ir));
    let is_plain = combiner.attributes(ir).is_empty()
        && combiner.operand_types(ir)[..] == [ty; 2]
        && combiner.result(ir).ty(ir) == ty;
    (is_plain && can_be_applied(combiner.info(ir))).then_some(combiner)
}
