//! `vector.contract`, of which dot products and matrix products are cases.

use terrace_ir::declare::prelude::*;

use super::canonical::reduce::add_into_contraction;
use super::shape::{ARRAY, Dimension, Dimensions, dimensions, verify_same_element};
use super::{CombiningKind, Maskable};

enumeration! {
    /// Whether a loop of a contraction gives separate results or combines into one.
    IteratorType in "vector.iterator_type" { Parallel = "parallel", Reduction = "reduction" }
}

operations! {
    /// Multiplies elements of two vectors and combines them into an accumulator, in loops that three maps index.
    ContractionOp = "vector.contract"(lhs: one(ARRAY), rhs: one(ARRAY), acc: one(ANY)) -> (result: one(ANY))
        attributes(
            indexing_maps: required(ArrayOf<Map>),
            iterator_types: required(ArrayOf<IteratorType>),
            kind: default(CombiningKind, "#vector.kind<add>"),
        )
    {
        traits: PURE,
        types: [Same(&["result", "acc"])],
        format: " $loops(indexing_maps, iterator_types, kind) $lhs, $rhs, $acc$attributes : $type(lhs), $type(rhs) into $type(result)",
        directives: [Directive { name: "loops", parse: parse_loops, print: print_loops }],
        example: "%0 = vector.contract {\n  \
            indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],\n  \
            iterator_types = [\"parallel\", \"reduction\"]\n\
            } %matrix, %v, %acc : vector<2x4xf32>, vector<4xf32> into vector<2xf32>",
        verify: verify,
        interfaces: [&Maskable(|ir, op| ContractionOp(op).iteration_space(ir))],
        canonicalize: [pattern!(add_into_contraction)],
    }
}

impl ContractionOp {
    /// The range of each loop.
    pub fn iteration_space(self, ir: &Ir) -> Dimensions {
        let mut space = smallvec![Dimension::UNIT; self.iterator_types(ir).len()];
        for (map, factor) in self.indexing_maps(ir).into_iter().zip([self.lhs(ir), self.rhs(ir)]) {
            for (iterator, dimension) in iterators(map).zip(dimensions(ir, factor.ty(ir))) {
                space[iterator] = dimension;
            }
        }
        space
    }
}

/// The loops that a map's results name.
fn iterators(map: &AffineMap) -> impl Iterator<Item = usize> {
    map.results.iter().filter_map(AffineExpr::as_dim)
}

/// Reads a dictionary, or an alias of one, in which the iterator types are strings.
fn parse_loops(p: &mut Parser, fields: &mut Fields, _: &[&str]) -> Result {
    let (ctx, location) = (p.ir.ctx, p.here());
    let dictionary = p.attribute()?;
    let words = dictionary.entry(ctx, "iterator_types").and_then(|words| words.as_array(ctx));
    let (Some(entries), Some(words)) = (dictionary.as_dictionary(ctx), words) else {
        return Err(p.error_at(location, "expected a dictionary with the arrays `indexing_maps` and `iterator_types`"));
    };
    let read = |word: &Attribute| Some(IteratorType::from_word(word.as_str(ctx)?)?.attribute(ctx));
    let iterator_types: Option<Vec<_>> = words.iter().map(read).collect();
    let iterator_types =
        iterator_types.ok_or_else(|| p.error_at(location, "an iterator type is \"parallel\" or \"reduction\""))?;
    fields.state.set_all(ctx, entries);
    fields.set("iterator_types", ctx.array_attribute(iterator_types));
    Ok(())
}

fn print_loops(p: &mut Printer, op: Operation, names: &[&str]) {
    let ir = p.ir;
    let words = ContractionOp(op).iterator_types(ir).into_iter().map(|iterator| iterator.word().into_attribute(ir));
    let words = ir.array_attribute(words);
    let value = |name| if name == "iterator_types" { Some(words) } else { op.attribute(ir, name) };
    p.dictionary(names.iter().filter_map(|&name| Some((name, value(name)?))));
}

fn verify(ir: &Ir, op: ContractionOp) -> Result {
    verify_same_element(ir, *op, op.lhs(ir), op.rhs(ir))?;
    let (factor, result) = (op.lhs(ir).ty(ir).element(ir), op.result(ir).ty(ir));
    ensure!(
        ir,
        op,
        !factor.is_integer(ir) || factor.is_signless_integer(ir),
        "multiplies signless integers, not `{}`",
        factor.display(ir)
    );
    let (maps, iterator_types) = (op.indexing_maps(ir), op.iterator_types(ir));
    ensure!(ir, op, maps.len() == 3, "needs an indexing map for each of its 3 operands, but has {}", maps.len());
    // The size that each operand gives to each loop.
    let mut sizes = vec![[None; 3]; iterator_types.len()];
    for (position, (map, ty)) in maps.into_iter().zip(op.operand_types(ir)).enumerate() {
        verify_map(ir, op, map, iterator_types.len(), ty)?;
        iterators(map).zip(ty.shape(ir)).for_each(|(iterator, &size)| sizes[iterator][position] = Some(size));
    }
    let (mut contracted, mut free) = (0, 0);
    for (iterator, (&[lhs, rhs, acc], iterator_type)) in sizes.iter().zip(iterator_types).enumerate() {
        let Some(size) = lhs.or(rhs) else {
            return Err(op.error(ir, format_args!("has a loop `d{iterator}` that indexes neither `lhs` nor `rhs`")));
        };
        for other in [rhs, acc].into_iter().flatten() {
            ensure!(ir, op, other == size, "has a loop `d{iterator}` over dimensions of two sizes, {size} and {other}");
        }
        let is_contracted = iterator_type == IteratorType::Reduction && lhs == rhs;
        *if is_contracted { &mut contracted } else { &mut free } += 1;
    }
    ensure!(ir, op, contracted > 0, "needs a reduction loop that indexes both `lhs` and `rhs`");
    let expected = if free > 0 { "a vector" } else { "a scalar" };
    let fits = if free > 0 { result.is_vector(ir) } else { !result.is_shaped(ir) };
    ensure!(
        ir,
        op,
        fits,
        "keeps {}, so its result must be {expected}, not `{}`",
        counted(free, "dimension"),
        result.display(ir)
    );
    op.kind(ir).verify(ir, *op, result.element(ir))
}

fn verify_map(ir: &Ir, op: ContractionOp, map: &AffineMap, loops: usize, operand: Type) -> Result {
    ensure!(ir, op, map.symbols == 0, "cannot have symbols in the indexing map `{map}`");
    ensure!(
        ir,
        op,
        map.dims == loops,
        "has {}, so `{map}` must have as many dimensions",
        counted(loops, "iterator type")
    );
    ensure!(
        ir,
        op,
        map.results.len() == operand.rank(ir),
        "needs `{map}` to have a result for each dimension of `{}`",
        operand.display(ir)
    );
    let distinct: HashSet<_> = iterators(map).collect();
    ensure!(ir, op, distinct.len() == map.results.len(), "needs each result of `{map}` to be a different dimension");
    Ok(())
}
