//! Copies that run in the background. Their maps decide where each group of operands ends.

use terrace_ir::declare::prelude::*;

use super::validity::verify_inputs;
use crate::memref::fold_casts;

operations! {
    /// Starts copying elements from one buffer to another, and names a tag that will say when it is done.
    DmaStartOp = "affine.dma_start"(arguments: many(ANY)) {
        parse: |p, state| parse(p, state, &START_MAPS),
        print: |p, op| print(p, op, &START_MAPS),
        example: "affine.dma_start %from[%i], %to[0], %tag[0], %count : memref<64xf32>, memref<8xf32, 1>, memref<1xi32>",
        verify: |ir, op| verify(ir, op, &START_MAPS, &[1, 3]),
        fold: fold_casts,
    }

    /// Waits for the copy that has a given tag.
    DmaWaitOp = "affine.dma_wait"(arguments: many(ANY)) {
        parse: |p, state| parse(p, state, &WAIT_MAPS),
        print: |p, op| print(p, op, &WAIT_MAPS),
        example: "affine.dma_wait %tag[0], %count : memref<1xi32>",
        verify: |ir, op| verify(ir, op, &WAIT_MAPS, &[1]),
        fold: fold_casts,
    }
}

/// An element of a buffer: the source, the destination or the tag of a copy.
#[derive(Clone, Copy)]
pub struct DmaPlace<'a> {
    /// The buffer.
    pub memref: Value,
    /// The subscripts.
    pub map: &'a AffineMap,
    /// The inputs of the map.
    pub indices: &'a [Value],
}

impl DmaStartOp {
    /// The source, the destination and the tag; then the number of elements, which a stride and the
    /// number of elements in each stride may follow.
    pub fn places_and_sizes<'a>(self, ir: &'a Ir) -> ([DmaPlace<'a>; 3], &'a [Value]) {
        let (places, sizes) = split(ir, *self, &START_MAPS).expect("the verifier checks the operands");
        ([places[0], places[1], places[2]], sizes)
    }
}

impl DmaWaitOp {
    /// The tag, and the number of elements.
    pub fn tag_and_size<'a>(self, ir: &'a Ir) -> (DmaPlace<'a>, Value) {
        let (places, sizes) = split(ir, *self, &WAIT_MAPS).expect("the verifier checks the operands");
        (places[0], sizes[0])
    }
}

/// The attributes that hold the maps. Upstream does not store them as properties.
const START_MAPS: [&str; 3] = ["src_map", "dst_map", "tag_map"];
const WAIT_MAPS: [&str; 1] = ["tag_map"];

/// The place that each of `maps` describes, and the operands that are left.
fn split<'a>(ir: &'a Ir, op: Operation, maps: &[&str]) -> Option<(Vec<DmaPlace<'a>>, &'a [Value])> {
    let mut rest = op.operands(ir);
    let place = |name: &&str| {
        let map = op.attribute(ir, name)?.as_affine_map(ir)?;
        Some(DmaPlace { memref: *rest.split_off_first()?, map, indices: rest.split_off(..map.inputs())? })
    };
    Some((maps.iter().map(place).collect::<Option<_>>()?, rest))
}

fn parse<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>, maps: &[&str]) -> Result {
    let mut places = Vec::new();
    for name in maps {
        let (memref, (map, indices)) = (p.operand()?, p.affine_subscripts("[", "]")?);
        state.set(p, name, map);
        places.push((memref, indices));
        p.expect(",")?;
    }
    let mut sizes: Operands = smallvec![p.operand()?];
    if p.eat(",") {
        sizes.extend(p.operands()?);
    }
    p.expect(":")?;
    for (position, (memref, indices)) in places.into_iter().enumerate() {
        if position > 0 {
            p.expect(",")?;
        }
        let ty = p.ty()?;
        p.add_operands_of(state, &[memref], ty)?;
        p.add_operands_of(state, &indices, Type::INDEX)?;
    }
    p.add_operands_of(state, &sizes, Type::INDEX)
}

fn print(p: &mut Printer, op: Operation, maps: &[&str]) {
    let (places, sizes) = split(p.ir, op, maps).expect("the verifier checks the operands");
    p.text(" ");
    for place in &places {
        p.value(place.memref).text("[").affine_subscripts(place.map, place.indices).text("], ");
    }
    p.values(sizes).text(" : ").list(&places, |p, place| p.type_of(place.memref));
}

/// `size_counts` says how many operands may follow the places.
fn verify(ir: &Ir, op: Operation, maps: &[&str], size_counts: &[usize]) -> Result {
    let Some((places, sizes)) = split(ir, op, maps) else {
        return Err(op.error(ir, format_args!("needs a buffer and its indices for each map: `{}`", maps.join("`, `"))));
    };
    ensure!(
        ir,
        op,
        size_counts.contains(&sizes.len()),
        "cannot have {} after its tag",
        counted(sizes.len(), "operand")
    );
    for (place, name) in places.iter().zip(maps) {
        let ty = place.memref.ty(ir);
        ensure!(
            ir,
            op,
            (RANKED_MEMREF.accepts)(ir, ty),
            "needs a ranked memref for its `{name}`, not `{}`",
            ty.display(ir)
        );
        verify_inputs(ir, op, place.indices, (place.map.inputs(), 0), name)?;
    }
    Ok(())
}
