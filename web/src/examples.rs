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
    /// The stem of its file's name.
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
    /// The stage to show: 0 is the source, and 1 follows the first pass.
    pub stage: Option<usize>,
}

macro_rules! groups {
    ($($group:literal { $($name:literal: $title:literal,)* })*) => {
        &[$(Group {
            title: $group,
            examples: &[$(Example {
                name: $name,
                title: $title,
                text: include_str!(concat!("../../examples/", $name, ".mlir")),
            }),*],
        }),*]
    };
}

/// The gallery, in order. A first visit opens the first example.
pub const GROUPS: &[Group] = groups! {
    "First steps" {
        "saxpy": "Vectorising a loop",
        "ssa": "Values as a graph",
        "printing": "Printing from a loop",
        "factorial": "Recursion, step by step",
        "trap": "An index out of bounds",
        "mandelbrot": "The Mandelbrot set",
    }
    "Doing less work" {
        "folding": "Folding constants",
        "reuse": "Computing a value once",
        "hoisting": "Hoisting out of a loop",
        "inlining": "Inlining a function",
        "sccp": "A constant in disguise",
        "ranges": "Reasoning about ranges",
    }
    "Control flow" {
        "branches": "From an if to a diamond",
        "collatz": "From loops to branches",
        "gcd": "Blocks and their arguments",
        "variables": "From variables to values",
    }
    "Loop nests" {
        "dependences": "Loop-carried dependences",
        "pascal": "Finding a parallel loop",
        "interchange": "Interchanging loops",
        "tiling": "Tiling a transpose",
        "stencil": "Heat in a plate",
        "unrolling": "Unrolling a loop",
        "fusion": "Fusing loops",
        "matmul": "Matrix multiplication",
    }
    "Tensors and linalg" {
        "linalg": "From linalg to loops",
        "elementwise": "Fusing tensor operations",
        "tensors": "From tensors to buffers",
        "convolution": "Finding edges by convolution",
        "softmax": "Softmax, taken apart",
    }
    "Down to the machine" {
        "widening": "From scalars to vectors",
        "vectors": "A dot product in vectors",
        "bounds": "Proving bounds checks away",
        "exponential": "An exponential from scratch",
        "stack": "WebAssembly's stack",
        "registers": "Native code and registers",
    }
};

impl Example {
    /// The file, with its directives taken off.
    pub fn program(&self) -> Program {
        Program::read(self.text)
    }
}

impl Program {
    /// Takes the lines `// pipeline: PASSES`, `// view: NAME` and `// stage: N` off the top of a text.
    /// Any of them may be missing, and the first line that is none of them starts the source.
    pub fn read(text: &str) -> Self {
        let mut program = Self::default();
        let mut lines = text.trim_start_matches('\u{feff}').split_inclusive('\n').peekable();
        while lines.next_if(|line| line.trim().is_empty() || program.obey(line).is_some()).is_some() {}
        Self { source: lines.collect(), ..program }
    }

    fn obey(&mut self, line: &str) -> Option<()> {
        let (name, value) = line.strip_prefix("// ")?.split_once(':')?;
        match (name, value.trim()) {
            ("pipeline", passes) => self.pipeline = passes.into(),
            ("view", view) => self.view = Some(view.into()),
            ("stage", stage) => self.stage = Some(stage.parse().ok()?),
            _ => return None,
        }
        Some(())
    }
}
