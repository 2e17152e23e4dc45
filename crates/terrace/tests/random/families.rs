//! The kinds of program, and the passes that have work to do on each.

use crate::text::Program;
use crate::{affine, arithmetic, graphs, identities, loops, regions, stablehlo, tensors, vectors, views};

pub struct Family {
    pub name: &'static str,
    pub generate: fn(&Program),
    /// Steps to make pipelines of. A step that needs another pass first has that too.
    pub steps: &'static [&'static str],
}

/// Steps for every family.
pub const COMMON: &[&str] = &[
    "canonicalize",
    "canonicalize{top-down=false region-simplify=aggressive}",
    "cse",
    "sccp",
    "int-range-optimizations",
    "remove-dead-values",
    "loop-invariant-code-motion",
    "inline",
];

/// Passes that no pipeline has. Nor has any the steps of the lowering, which every compiled program goes through.
pub const LEFT_OUT: &[&str] = &[
    // Its formulas are lossy.
    "math-expand-ops",
    // It would leave no function to call.
    "symbol-privatize",
    // No program has the operations that these work on.
    "lower-quant-ops",
    "reconcile-unrealized-casts",
    "chlo-legalize-to-stablehlo",
    "stablehlo-legalize-composite-to-call",
    "stablehlo-expand-prints",
    "stablehlo-flatten-tuples",
    "stablehlo-refine-arguments",
    "stablehlo-legalize-quantized-op-to-qdq",
];

pub const FAMILIES: &[Family] = &[
    Family {
        name: "arithmetic",
        generate: arithmetic::program,
        steps: &[
            "arith-expand",
            "arith-expand{include-bf16 include-f4e2m1 include-f8e8m0}",
            "arith-unsigned-when-equivalent",
            "convert-complex-to-standard",
            "expand-complex",
            "math-uplift-to-fma, strip-debuginfo",
        ],
    },
    Family {
        name: "loops",
        generate: loops::program,
        steps: &[
            "convert-scf-to-cf",
            "scf-for-loop-peeling",
            "scf-for-to-while",
            "affine-loop-coalescing",
            "arith-unsigned-when-equivalent",
            "fold-memref-alias-ops",
            "mem2reg",
        ],
    },
    Family {
        name: "graphs",
        generate: graphs::program,
        steps: &["control-flow-sink", "arith-unsigned-when-equivalent"],
    },
    Family {
        name: "regions",
        generate: regions::program,
        steps: &[
            "convert-scf-to-cf",
            "control-flow-sink",
            "scf-for-loop-peeling",
            "scf-for-loop-peeling{peel-front}",
            "scf-for-to-while",
            "scf-parallel-loop-fusion",
            "scf-parallel-loop-tiling{parallel-loop-tile-sizes=2}",
            "scf-parallel-loop-tiling{parallel-loop-tile-sizes=3 no-min-max-bounds}",
            "sroa, mem2reg",
            "buffer-hoisting",
            "buffer-loop-hoisting",
            "promote-buffers-to-stack",
            "duplicate-function-elimination, symbol-dce",
            "arith-unsigned-when-equivalent",
            "remove-dead-values{canonicalize=false}",
        ],
    },
    Family {
        name: "affine",
        generate: affine::program,
        steps: &[
            "affine-loop-fusion",
            "affine-loop-fusion{maximal}",
            "affine-loop-fusion{mode=producer compute-tolerance=9}",
            "affine-loop-fusion{mode=sibling maximal}",
            "interchange-loops",
            "interchange-loops{order=2,0,1}",
            "affine-loop-tile{tile-size=3}",
            "affine-loop-tile{tile-sizes=4,2 separate}",
            "affine-loop-unroll{unroll-factor=3}",
            "affine-loop-unroll{unroll-factor=-1}",
            "affine-loop-unroll{unroll-factor=2 unroll-num-reps=2 cleanup-unroll}",
            "affine-loop-unroll-jam{unroll-jam-factor=3}",
            "affine-loop-normalize{promote-single-iter}",
            "affine-loop-normalize, affine-loop-coalescing",
            "affine-loop-invariant-code-motion",
            "affine-scalrep",
            "affine-parallelize",
            "affine-parallelize{parallel-reductions}",
            "affine-super-vectorize{virtual-vector-size=4}",
            "affine-super-vectorize{virtual-vector-size=3 vectorize-reductions}",
            "affine-super-vectorize{virtual-vector-size=2,3}",
            "affine-simplify-structures",
            "lower-affine",
        ],
    },
    Family {
        name: "views",
        generate: views::program,
        steps: &[
            "expand-strided-metadata",
            "fold-memref-alias-ops",
            "fold-memref-alias-ops, affine-expand-index-ops",
            "fold-memref-alias-ops, affine-expand-index-ops-as-affine",
            "normalize-memrefs",
            "resolve-ranked-shaped-type-result-dims",
            "memref-expand, expand-realloc",
            "promote-buffers-to-stack",
            "convert-linalg-to-affine-loops, affine-scalrep",
            "convert-linalg-to-parallel-loops, scf-parallel-loop-fusion",
            "linalg-generalize-named-ops, linalg-fold-unit-extent-dims",
            "convert-vector-to-scf",
        ],
    },
    Family {
        name: "vectors",
        generate: vectors::program,
        steps: &[
            "canonicalize",
            "lower-vector-mask",
            "lower-vector-multi-reduction",
            "lower-vector-multi-reduction{lowering-strategy=inner-reduction}",
            "convert-vector-to-scf",
            "convert-vector-to-scf{full-unroll}",
            "convert-vector-to-scf{target-rank=0 lower-scalable}",
        ],
    },
    Family {
        name: "tensors",
        generate: tensors::program,
        steps: &[
            "convert-elementwise-to-linalg",
            "convert-tensor-to-linalg",
            "linalg-generalize-named-ops, linalg-fuse-elementwise-ops",
            "linalg-generalize-named-ops, linalg-specialize-generic-ops",
            "linalg-generalize-named-ops, linalg-fold-unit-extent-dims",
            "linalg-fold-unit-extent-dims{use-rank-reducing-slices}",
            "fold-tensor-subset-ops",
            "decompose-linalg",
            "resolve-shaped-type-result-dims",
            "resolve-ranked-shaped-type-result-dims",
            "eliminate-empty-tensors",
            "empty-tensor-to-alloc-tensor",
            "scf-forall-to-for",
            "scf-for-to-while",
            "scf-for-loop-peeling{peel-front}",
            "one-shot-bufferize",
            "one-shot-bufferize{allow-return-allocs-from-loops analysis-heuristic=top-down}",
            "one-shot-bufferize{allow-return-allocs-from-loops copy-before-write}",
            "BUFFERIZE, scf-forall-to-parallel, convert-linalg-to-parallel-loops",
            "BUFFERIZE, buffer-deallocation-pipeline",
            "BUFFERIZE, free-buffers, convert-bufferization-to-memref, convert-linalg-to-loops",
            "BUFFERIZE, buffer-hoisting, buffer-loop-hoisting, promote-buffers-to-stack",
            "BUFFERIZE, drop-equivalent-buffer-results, buffer-results-to-out-params{hoist-static-allocs}",
            "BUFFERIZE, ownership-based-buffer-deallocation, buffer-deallocation-simplification, bufferization-lower-deallocations",
        ],
    },
    Family {
        name: "stablehlo",
        generate: stablehlo::program,
        steps: &[
            "stablehlo-aggressive-simplification",
            "stablehlo-legalize-to-linalg",
            "stablehlo-legalize-to-linalg, linalg-generalize-named-ops, linalg-fuse-elementwise-ops",
            "stablehlo-legalize-to-linalg, BUFFERIZE, convert-linalg-to-loops",
        ],
    },
    Family {
        name: "identities",
        generate: identities::program,
        steps: &[
            "stablehlo-aggressive-simplification",
            "stablehlo-refine-shapes",
            "stablehlo-refine-shapes, stablehlo-canonicalize-dynamism",
        ],
    },
];

/// What `BUFFERIZE` stands for in a step.
pub const BUFFERIZE: &str = "convert-elementwise-to-linalg, one-shot-bufferize{bufferize-function-boundaries \
    allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map}";
