//! The gallery: the programs of `examples/`, built into the page.

use serde::{Deserialize, Serialize};

/// Examples on one subject.
pub struct Group {
    /// The subject.
    pub title: &'static str,
    /// The examples, simplest first.
    pub examples: &'static [Example],
}

/// A program to start from.
pub struct Example {
    /// The name of its file.
    pub name: &'static str,
    /// What the gallery calls it.
    pub title: &'static str,
    /// The file.
    pub text: &'static str,
}

/// A source, with the pipeline and the view that it is meant to be seen with.
#[derive(Clone, PartialEq, Eq, Default, Debug, Serialize, Deserialize)]
pub struct Program {
    /// The text for the editor.
    pub source: String,
    /// The passes.
    pub pipeline: String,
    /// The name of the view to open.
    pub view: Option<String>,
    /// The stage to show: 0 is the first.
    pub stage: Option<usize>,
}

macro_rules! groups {
    ($($group:literal { $($name:literal: $title:literal,)* })*) => {
        &[$(Group {
            title: $group,
            examples: &[$(Example {
                name: $name,
                title: $title,
                text: include_str!(concat!("../../examples/", $name)),
            }),*],
        }),*]
    };
}

/// The gallery, in order. A first visit opens the first example.
pub const GROUPS: &[Group] = groups! {
    "First steps" {
        "saxpy.mlir": "Vectorising a loop",
        "ssa.mlir": "Values as a graph",
        "printing.mlir": "Printing from a loop",
        "factorial.mlir": "Recursion, step by step",
        "trap.mlir": "An index out of bounds",
        "mandelbrot.mlir": "The Mandelbrot set",
    }
    "Doing less work" {
        "folding.mlir": "Folding constants",
        "reuse.mlir": "Computing a value once",
        "hoisting.mlir": "Hoisting out of a loop",
        "inlining.mlir": "Inlining a function",
        "sccp.mlir": "A constant in disguise",
        "ranges.mlir": "Reasoning about ranges",
    }
    "Control flow" {
        "branches.mlir": "From an if to a diamond",
        "collatz.mlir": "From loops to branches",
        "gcd.mlir": "Blocks and their arguments",
        "variables.mlir": "From variables to values",
    }
    "Loop nests" {
        "dependences.mlir": "Loop-carried dependences",
        "pascal.mlir": "Finding a parallel loop",
        "interchange.mlir": "Interchanging loops",
        "tiling.mlir": "Tiling a transpose",
        "stencil.mlir": "Heat in a plate",
        "unrolling.mlir": "Unrolling a loop",
        "fusion.mlir": "Fusing loops",
        "matmul.mlir": "Matrix multiplication",
    }
    "Tensors and linalg" {
        "linalg.mlir": "From linalg to loops",
        "elementwise.mlir": "Fusing tensor operations",
        "tensors.mlir": "From tensors to buffers",
        "convolution.mlir": "Finding edges by convolution",
        "softmax.mlir": "Softmax, taken apart",
    }
    "JAX" {
        "training.jaxpr": "A training step",
        "attention.mlir": "Attention, in StableHLO",
        "scan.jaxpr": "A scan",
        "random.jaxpr": "Random numbers",
    }
    "TVM" {
        "histogram.tir.py": "A TIRx script and its tree",
        "blocks.tir.py": "Blocks, in TVM 0.27",
        "tutorial.tir.py": "TVM's older script",
        "schedule.tir.py": "A scheduled matmul",
        "shared.tir.py": "Threads and shared memory",
    }
    "Loopy" {
        "split.loopy.py": "A domain in tiles",
        "triangle.loopy.py": "A triangular domain",
        "instructions.loopy.py": "Instructions that wait",
        "prefetch.loopy.py": "Prefetching a stencil",
    }
    "Down to the machine" {
        "widening.mlir": "From scalars to vectors",
        "vectors.mlir": "A dot product in vectors",
        "product.mlir": "A product in register tiles",
        "chain.mlir": "Loop nests, tile by tile",
        "bounds.mlir": "Proving bounds checks away",
        "exponential.mlir": "An exponential from scratch",
        "stack.mlir": "WebAssembly's stack",
        "registers.mlir": "Native code and registers",
    }
};

impl Example {
    /// The file, with its directives taken off.
    pub fn program(&self) -> Program {
        Program::read(self.text)
    }
}

impl Program {
    /// Takes the lines `// pipeline: PASSES`, `// view: NAME` and `// stage: N` off the top of a text, or the
    /// same with Python's `#`.
    /// Any of them may be missing, and the first line that is none of them starts the source.
    pub fn read(text: &str) -> Self {
        let mut program = Self::default();
        let mut lines = text.trim_start_matches('\u{feff}').split_inclusive('\n').peekable();
        while lines.next_if(|line| line.trim().is_empty() || program.obey(line).is_some()).is_some() {}
        Self { source: lines.collect(), ..program }
    }

    fn obey(&mut self, line: &str) -> Option<()> {
        let (name, value) = line.strip_prefix("// ").or(line.strip_prefix("# "))?.split_once(':')?;
        match (name, value.trim()) {
            ("pipeline", passes) => self.pipeline = passes.into(),
            ("view", view) => self.view = Some(view.into()),
            ("stage", stage) => self.stage = Some(stage.parse().ok()?),
            _ => return None,
        }
        Some(())
    }
}
