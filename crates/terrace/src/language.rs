//! Tells from a text what language it is in.

use serde::{Deserialize, Serialize};
use terrace_ir::parse::Source;

/// A language that people paste.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum Language {
    /// MLIR, in its own dialects.
    #[default]
    Mlir,
    /// MLIR with the StableHLO dialects, as JAX prints it.
    StableHlo,
    /// What `jax.make_jaxpr` prints.
    Jaxpr,
    /// A TVM script.
    Tirx,
    /// A Python script that makes a Loopy kernel.
    Loopy,
}

impl Language {
    /// The language of a text, with StableHLO told from other MLIR.
    pub fn detect(text: &str) -> Self {
        let is_stablehlo =
            |line: &str| ["stablehlo.", "chlo.", "sdy.", "check.expect_"].iter().any(|mark| line.contains(mark));
        match Self::of(Source::new("", text)) {
            Self::Mlir if is_stablehlo(text) && code(text).any(is_stablehlo) => Self::StableHlo,
            language => language,
        }
    }

    /// Which reader a source is for, by the end of its name or else by how its text starts.
    pub fn of(source: Source) -> Self {
        let endings = [
            (".mlir", Self::Mlir),
            (".jaxpr", Self::Jaxpr),
            (".tir.py", Self::Tirx),
            (".tir.json", Self::Tirx),
            (".loopy.py", Self::Loopy),
        ];
        if let Some((_, language)) = endings.into_iter().find(|(ending, _)| source.name.ends_with(ending)) {
            return language;
        }
        let first = code(source.text).next().unwrap_or_default();
        let starts = |starts: &[&str]| starts.iter().any(|start| first.starts_with(start));
        match () {
            () if starts(&["{ lambda", "let "]) => Self::Jaxpr,
            () if !starts(&["import ", "from ", "@", "\"\"\""]) && !first.contains("lp.make_") => Self::Mlir,
            () if code(source.text).any(|line| line.contains("loopy") || line.contains("lp.make_")) => Self::Loopy,
            () => Self::Tirx,
        }
    }

    /// What people call it.
    pub fn name(self) -> &'static str {
        ["MLIR", "StableHLO", "jaxpr", "TIRx", "Loopy"][self as usize]
    }

    /// Whether it is written in MLIR's syntax.
    pub fn is_mlir(self) -> bool {
        matches!(self, Self::Mlir | Self::StableHlo)
    }
}

/// The lines that are neither blank nor comments, trimmed.
fn code(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    lines.filter(|line| !matches!(*line, "" | "#") && !["//", "# ", "#!"].iter().any(|start| line.starts_with(start)))
}

#[test]
fn each_language_is_told_from_the_others() {
    for (text, language) in [
        ("// from stablehlo.add\nfunc.func @f() { return }", Language::Mlir),
        ("", Language::Mlir),
        ("module @jit_f {\n  %0 = \"stablehlo.add\"(%a, %a)", Language::StableHlo),
        ("let relu = { lambda ; a:f32[3]. let", Language::Jaxpr),
        ("# import loopy\nimport tvm\n  @T.prim_func\n  def f():", Language::Tirx),
        ("knl = lp.make_kernel(\"{[i]: 0<=i<n}\", \"a[i] = i // 2\")", Language::Loopy),
    ] {
        assert_eq!(Language::detect(text), language, "{text}");
    }
}
