//! Tells from a text what language it is in.

use serde::{Deserialize, Serialize};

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
    /// The language of the first line that only one of them could have.
    pub fn detect(text: &str) -> Self {
        let tell = |line: &str| {
            let code = line.split_once("//").map_or(line, |(code, _)| code).trim_start();
            let has = |marks: &[&str]| marks.iter().any(|mark| code.contains(mark));
            match () {
                () if code.starts_with("# ") => None,
                () if has(&["stablehlo.", "chlo.", "check.expect_"]) => Some(Self::StableHlo),
                () if has(&["{ lambda "]) => Some(Self::Jaxpr),
                () if ["@T.", "@I.", "@tvm."].iter().any(|decorator| code.starts_with(decorator)) => Some(Self::Tirx),
                () if has(&["import loopy", "lp.make_kernel(", "lp.make_function("]) => Some(Self::Loopy),
                () => None,
            }
        };
        text.lines().find_map(tell).unwrap_or_default()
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
