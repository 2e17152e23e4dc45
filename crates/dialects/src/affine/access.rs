//! Accesses to memory, whose subscripts are the results of a map.

use terrace_ir::declare::prelude::*;

use super::canonicalize;
use super::validity::{verify_inputs, verify_map_inputs};
use crate::memref::{Access, Cache, Locality, fold_casts};

operations! {
    /// Reads one element of a buffer.
    LoadOp = "affine.load"(memref: one(RANKED_MEMREF), indices: many(INDEX)) -> (result: one(ANY)) attributes(map: required(Map)) {
        types: [Derived("result", "memref", element_of)],
        effects: [(Read, "memref")],
        directives: [SUBSCRIPTS],
        format: " $memref$subscripts(indices, map)$attributes : $type(memref)",
        example: "%0 = affine.load %buffer[%i + 1, symbol(%n) - 1] : memref<?x?xf32>",
        verify: |ir, op: LoadOp| verify_subscripts(ir, *op, op.memref(ir), op.map(ir), op.indices(ir)),
        fold: canonicalize::fold_load,
        canonicalize: [pattern!(canonicalize::compose_map)],
    }

    /// Writes one element of a buffer.
    StoreOp = "affine.store"(value: one(ANY), memref: one(RANKED_MEMREF), indices: many(INDEX)) attributes(map: required(Map)) {
        types: [Derived("value", "memref", element_of)],
        effects: [(Write, "memref")],
        directives: [SUBSCRIPTS],
        format: " $value, $memref$subscripts(indices, map)$attributes : $type(memref)",
        example: "affine.store %x, %buffer[%i * 2] : memref<64xf32>",
        verify: |ir, op: StoreOp| verify_subscripts(ir, *op, op.memref(ir), op.map(ir), op.indices(ir)),
        fold: fold_casts,
        canonicalize: [pattern!(canonicalize::compose_map)],
    }

    /// Reads a vector of neighbouring elements of a buffer.
    VectorLoadOp = "affine.vector_load"(memref: one(RANKED_MEMREF), indices: many(INDEX)) -> (result: one(VECTOR))
        attributes(map: required(Map))
    {
        effects: [(Read, "memref")],
        directives: [SUBSCRIPTS],
        format: " $memref$subscripts(indices, map)$attributes : $type(memref), $type(result)",
        example: "%0 = affine.vector_load %buffer[%i * 4] : memref<64xf32>, vector<4xf32>",
        verify: |ir, op: VectorLoadOp| {
            verify_subscripts(ir, *op, op.memref(ir), op.map(ir), op.indices(ir))?;
            verify_vector(ir, *op, op.memref(ir), op.result(ir))
        },
        canonicalize: [pattern!(canonicalize::compose_map)],
    }

    /// Writes a vector to neighbouring elements of a buffer.
    VectorStoreOp = "affine.vector_store"(value: one(VECTOR), memref: one(RANKED_MEMREF), indices: many(INDEX))
        attributes(map: required(Map))
    {
        effects: [(Write, "memref")],
        directives: [SUBSCRIPTS],
        format: " $value, $memref$subscripts(indices, map)$attributes : $type(memref), $type(value)",
        example: "affine.vector_store %v, %buffer[%i * 4] : memref<64xf32>, vector<4xf32>",
        verify: |ir, op: VectorStoreOp| {
            verify_subscripts(ir, *op, op.memref(ir), op.map(ir), op.indices(ir))?;
            verify_vector(ir, *op, op.memref(ir), op.value(ir))
        },
        canonicalize: [pattern!(canonicalize::compose_map)],
    }

    /// Hints that an element of a buffer will soon be needed.
    PrefetchOp = "affine.prefetch"(memref: one(RANKED_MEMREF), indices: many(INDEX))
        attributes(
            is_write "isWrite": required(Access),
            locality_hint "localityHint": required(Locality),
            is_data_cache "isDataCache": required(Cache),
            map: required(Map),
        )
    {
        directives: [SUBSCRIPTS],
        format: " $memref$subscripts(indices, map), $is_write, locality<$locality_hint>, $is_data_cache$attributes : $type(memref)",
        example: "affine.prefetch %buffer[%i + 16], read, locality<3>, data : memref<64xf32>",
        verify: verify_prefetch,
        fold: fold_casts,
        canonicalize: [pattern!(canonicalize::compose_map)],
    }
}

/// `[%i + 1, symbol(%n)]`: the map, with the indices in place of its dimensions and symbols.
const SUBSCRIPTS: Directive = Directive {
    name: "subscripts",
    parse: |p, fields, _| {
        let (map, indices) = p.affine_subscripts("[", "]")?;
        fields.add_operands("indices", &indices);
        fields.set("map", map.into_attribute(p));
        Ok(())
    },
    print: |p, op, _| {
        let ir = p.ir;
        let map = op.attribute(ir, "map").and_then(|map| map.as_affine_map(ir)).expect("an access has a map");
        let operands = op.operands(ir);
        p.text("[").affine_subscripts(map, &operands[operands.len() - map.inputs()..]).text("]");
    },
};

fn verify_rank(ir: &Ir, op: Operation, memref: Value, map: &AffineMap) -> Result {
    let (ty, count) = (memref.ty(ir), map.results.len());
    ensure!(
        ir,
        op,
        count == ty.rank(ir),
        "needs {} for `{}`, but has {count}",
        counted(ty.rank(ir), "subscript"),
        ty.display(ir)
    );
    Ok(())
}

fn verify_subscripts(ir: &Ir, op: Operation, memref: Value, map: &AffineMap, indices: &[Value]) -> Result {
    verify_rank(ir, op, memref, map)?;
    verify_map_inputs(ir, op, indices, map, "subscripts")
}

fn verify_vector(ir: &Ir, op: Operation, memref: Value, vector: Value) -> Result {
    let (element, vector) = (memref.ty(ir).element(ir), vector.ty(ir));
    ensure!(ir, op, vector.rank(ir) > 0, "needs a vector with at least one dimension");
    ensure!(
        ir,
        op,
        vector.element(ir) == element,
        "needs a vector of `{}`, as in the buffer, not `{}`",
        element.display(ir),
        vector.display(ir)
    );
    Ok(())
}

fn verify_prefetch(ir: &Ir, op: PrefetchOp) -> Result {
    let map = op.map(ir);
    verify_rank(ir, *op, op.memref(ir), map)?;
    // A hint cannot change a result, so its symbols need only be dimensions.
    verify_inputs(ir, *op, op.indices(ir), (map.inputs(), 0), "subscripts")
}
