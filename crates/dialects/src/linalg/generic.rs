//! `linalg.generic`, which spells out its loops, maps and body, and the operations that belong in a body.

use terrace_ir::declare::prelude::*;

use super::canonicalize::{copies, sizes};
use super::structured::{EFFECTS, Structured, element_type, is_speculatable};
use super::syntax::{name_argument, parse_operands, print_operands, print_results};
use super::verify::verify_structure;
use super::{IteratorType, LinalgOp};

operations! {
    /// Runs its body at every point of a loop nest, on the elements that its indexing maps pick.
    GenericOp = "linalg.generic"(inputs: many(ANY), outputs: many(SHAPED)) -> (result_tensors: many(RANKED_TENSOR))
        attributes(
            indexing_maps: required(ArrayOf<Map>),
            iterator_types: required(ArrayOf<IteratorType>),
            doc: optional(Bytes),
            library_call: optional(Bytes),
        )
        regions(region: one(AtMostOne))
    {
        traits: RECURSIVE,
        effects: EFFECTS,
        parse: parse,
        print: print,
        example: "%sums = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], \
                  iterator_types = [\"parallel\", \"reduction\"]}\n    \
                  ins(%rows : tensor<4x8xf32>) outs(%zeros : tensor<4xf32>) {\n^bb0(%in: f32, %out: f32):\n  \
                  %sum = arith.addf %out, %in : f32\n  linalg.yield %sum : f32\n} -> tensor<4xf32>",
        argument_name: |ir, op, argument| name_argument(ir, op, argument, "out"),
        verify_regions: verify_structure,
        is_speculatable: is_speculatable,
        fold: sizes::fold_buffer_casts,
        canonicalize: [pattern!(sizes::erase_empty_loops), pattern!(sizes::infer_static_sizes), pattern!(copies::erase_identity)],
        interfaces: [&Structured {
            indexing_maps: |ir, op| GenericOp(op).indexing_maps(ir).into_iter().cloned().collect(),
            iterator_types: |ir, op| GenericOp(op).iterator_types(ir),
        }],
    }

    /// Ends the body of a structured operation, giving the new element of each output.
    YieldOp = "linalg.yield"(values: many(ANY)) {
        traits: PURE | TERMINATOR | FORWARDS,
        format: "{ $values}$attributes{ : $type(values)}",
        example: "linalg.map outs(%buffer : memref<8xf32>) (%old: f32) {\n  linalg.yield %value : f32\n}",
        verify: verify_yield,
    }

    /// Gives the counter of one loop of the structured operation around it.
    IndexOp = "linalg.index"() -> (result: one(INDEX)) attributes(dim: required(I64)) {
        traits: PURE,
        format: " $dim$attributes : $type(result)",
        example: "linalg.map outs(%buffer : memref<8xindex>) (%old: index) {\n  %i = linalg.index 0 : index\n  \
                  linalg.yield %i : index\n}",
        verify: verify_index,
        fold: sizes::fold_index,
    }
}

const ITERATOR_TYPES: &str = "iterator_types";

/// The attributes that are written before the operands.
const LEADING: [&str; 4] = ["doc", "indexing_maps", ITERATOR_TYPES, "library_call"];

fn parse<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let (start, ctx) = (p.here(), p.ir.ctx);
    let entries = p.attribute()?.as_dictionary(ctx);
    state.set_all(ctx, entries.unwrap_or_default());
    let words = state.get(ctx, ITERATOR_TYPES).and_then(|words| words.as_array(ctx));
    let words =
        words.ok_or_else(|| p.error_at(start, "expected a dictionary with `indexing_maps` and `iterator_types`"))?;
    let iterator = |&word: &Attribute| match word.as_str(ctx).map(|text| (text, IteratorType::from_word(text))) {
        Some((_, Some(iterator))) => Ok(iterator.attribute(ctx)),
        Some((text, None)) => Err(p.error(format_args!("a loop is \"parallel\" or \"reduction\", not \"{text}\""))),
        None => Ok(word),
    };
    state.set(ctx, ITERATOR_TYPES, ctx.array_attribute(words.iter().map(iterator).collect::<Result<Vec<_>>>()?));
    parse_operands(p, state)?;
    if p.eat("attrs") {
        p.expect("=")?;
        p.attributes(state)?;
    }
    p.region(state, &[])?;
    state.result_types = p.arrow_types()?;
    Ok(())
}

fn print(p: &mut Printer, op: LinalgOp) {
    let ir = p.ir;
    let words = op.iterator_types(ir).into_iter().map(|iterator| iterator.word().into_attribute(ir));
    let words = ir.array_attribute(words);
    let value = |name| if name == ITERATOR_TYPES { Some(words) } else { op.attribute(ir, name) };
    p.text(" ").dictionary(LEADING.into_iter().filter_map(|name| Some((name, value(name)?))));
    print_operands(p, op);
    // With no operands in between, the body would be read as a second dictionary.
    p.text_if(op.operands(ir).is_empty(), " {}");
    p.text_if(!op.discardable_attributes(ir).is_empty(), " attrs = ").attributes(op, &LEADING);
    p.text(" ").region(GenericOp(*op).region(ir), RegionStyle::FULL);
    print_results(p, op);
}

fn structured_parent(ir: &Ir, op: Operation) -> Result<LinalgOp> {
    let parent = op.parent_op(ir).and_then(|parent| LinalgOp::of(ir, parent));
    parent.ok_or_else(|| op.error(ir, "must stand directly inside a structured operation such as `linalg.generic`"))
}

fn verify_yield(ir: &Ir, op: YieldOp) -> Result {
    let parent = structured_parent(ir, *op)?;
    let elements: Types = parent.outputs(ir).iter().map(|&output| element_type(ir, output)).collect();
    op.expect_types(ir, &op.operand_types(ir), &elements, format_args!("the output list of `{}`", parent.name(ir)))
}

fn verify_index(ir: &Ir, op: IndexOp) -> Result {
    let (loops, wanted) = (structured_parent(ir, *op)?.loop_count(ir), op.dim(ir));
    ensure!(
        ir,
        op,
        (0..loops as i64).contains(&wanted),
        "asks for loop {wanted}, counting from 0, but the operation around it has {}",
        counted(loops, "loop")
    );
    Ok(())
}
