//! The programs of `examples/`, built into the page.

use crate::document::Document;

/// A program to start from.
pub struct Example {
    /// What the menu calls it.
    pub title: &'static str,
    /// The file, whose first line is a comment that suggests a pipeline.
    text: &'static str,
}

/// The examples, in the menu's order. A first visit opens the first.
pub const EXAMPLES: [Example; 8] = [
    Example { title: "Vectorising a loop", text: include_str!("../../examples/saxpy.mlir") },
    Example { title: "Folding and reuse", text: include_str!("../../examples/folding.mlir") },
    Example { title: "Hoisting out of a loop", text: include_str!("../../examples/hoisting.mlir") },
    Example { title: "From loops to branches", text: include_str!("../../examples/collatz.mlir") },
    Example { title: "Matrix multiplication", text: include_str!("../../examples/matmul.mlir") },
    Example { title: "Loop-carried dependences", text: include_str!("../../examples/dependences.mlir") },
    Example { title: "Fusing loops", text: include_str!("../../examples/fusion.mlir") },
    Example { title: "From tensors to buffers", text: include_str!("../../examples/tensors.mlir") },
];

impl Example {
    /// The example with its first line moved to the pipeline, where editing it has an effect.
    pub fn document(&self) -> Document {
        let (pipeline, source) = self
            .text
            .strip_prefix("// pipeline:")
            .and_then(|text| text.split_once('\n'))
            .expect("an example starts with its pipeline");
        Document { source: source.trim_start().into(), pipeline: pipeline.trim().into(), ..Document::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::EXAMPLES;

    #[test]
    fn every_file_is_listed_and_has_a_pipeline() {
        for file in std::fs::read_dir("../examples").unwrap() {
            let path = file.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "mlir") {
                let text = std::fs::read_to_string(&path).unwrap();
                let example = EXAMPLES.iter().find(|example| example.text == text);
                assert!(example.is_some_and(|example| !example.document().pipeline.is_empty()), "{path:?}");
            }
        }
    }
}
