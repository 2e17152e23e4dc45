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

    /// The language that the end of a file's name stands for.
    pub fn of_name(name: &str) -> Option<Self> {
        let endings = [
            (".mlir", Self::Mlir),
            (".jaxpr", Self::Jaxpr),
            (".tir.py", Self::Tirx),
            (".tir.json", Self::Tirx),
            (".loopy.py", Self::Loopy),
        ];
        endings.into_iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, language)| language)
    }

    /// Which reader a source is for, by the end of its name or else by how its text starts.
    pub fn of(source: Source) -> Self {
        if let Some(language) = Self::of_name(source.name) {
            return language;
        }
        let first = code(source.text).next().unwrap_or_default();
        let starts = |starts: &[&str]| starts.iter().any(|start| first.starts_with(start));
        // In MLIR a name is followed by a dot, a brace or a sigil; and it is only assigned to after a sigil.
        let after_name = first.trim_start_matches(|c: char| c.is_alphanumeric() || "_, ".contains(c));
        let is_assignment = after_name.len() < first.len() && after_name.starts_with(['=', ':']);
        // What looks like an alias may be an assignment that is commented out.
        let has_statements = || code(source.text).any(|line| line.starts_with("import ") || line.starts_with("def "));
        let is_python = source.name.ends_with(".py")
            || starts(&["#"]) && has_statements()
            || is_assignment
            || starts(&["import ", "from ", "def ", "class ", "@", "\"\"\"", "'''", "r\"", "lp."]);
        match () {
            () if starts(&["{ lambda", "let "]) => Self::Jaxpr,
            () if source.name.ends_with(".json") || starts(&["{"]) && source.text.contains("\"root_index\"") => {
                Self::Tirx
            }
            () if !is_python => Self::Mlir,
            () if code(source.text)
                .any(|line| ["import loopy", "from loopy", "lp.make_"].iter().any(|mark| line.contains(mark))) =>
            {
                Self::Loopy
            }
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

/// Whether a text is MLIR that names none but the [essential dialects](terrace_dialects::ESSENTIALS), and has no
/// tensors or complex numbers. It need not be valid.
pub fn is_essential(text: &str) -> bool {
    let names = |line: &str, name: &str| {
        line.match_indices(name).any(|(start, _)| {
            let (before, after) = (&line[..start], line[start + name.len()..].trim_start());
            // An `x` may end a shape, as in `memref<4xcomplex<f32>>`.
            let is_inside_word = before.ends_with(|c: char| c != 'x' && c.is_alphanumeric() || "%@_".contains(c));
            !is_inside_word && (after.is_empty() || after.starts_with(['.', '<', '/']))
        })
    };
    let is_named = |name: &&str| {
        let mut lines = text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with("//"));
        text.contains(name) && lines.any(|line| names(line, name))
    };
    Language::of(Source::new("", text)) == Language::Mlir && !terrace_dialects::EXTRA_NAMES.iter().any(is_named)
}

/// The lines that are neither blank nor comments, trimmed. A `#` starts a comment unless it starts one of MLIR's aliases.
fn code(text: &str) -> impl Iterator<Item = &str> {
    let is_alias = |line: &str| {
        let name = line.split_once('=').map(|(name, _)| name.trim_end());
        name.is_some_and(|name| name.len() > 1 && !name.contains(char::is_whitespace))
    };
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    lines.filter(move |line| !line.is_empty() && !line.starts_with("//") && (!line.starts_with('#') || is_alias(line)))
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
        ("#map = affine_map<(d0) -> (d0)>\nfunc.func private @f()", Language::Mlir),
        ("#rows \t= #sparse_tensor.encoding<{\n  map = (d0) -> (d0 : dense)", Language::Mlir),
        ("#n = 4\nimport loopy as lp", Language::Loopy),
        ("#======\nn = 4", Language::Tirx),
        ("module attributes {a = 1} {}", Language::Mlir),
        ("\"builtin.module\"() ({", Language::Mlir),
        ("{-# dialect_resources: {} #-}", Language::Mlir),
        ("{\n  \"root_index\": 3,", Language::Tirx),
        ("#%% sizes\nM, N = 4, 8\n@T.function", Language::Tirx),
        ("    n: int = 4", Language::Tirx),
        ("'''Not as loopy does it.'''\n@T.prim_func", Language::Tirx),
        ("\"\"\"A stencil.\"\"\"\nimport loopy", Language::Loopy),
    ] {
        assert_eq!(Language::detect(text), language, "{text}");
    }
}

#[test]
fn a_text_is_essential_unless_it_names_another_dialect() {
    for text in ["", "// linalg.fill\n%tensor = machine.check %complex", "call @quant.f() {my_tensor.a}"] {
        assert!(is_essential(text), "{text}");
    }
    for text in [
        "\"linalg.fill\"()",
        "!z = memref<?xcomplex<f32>>",
        "func.func private @f(tensor <4xf32>)",
        "func.func private @f(tensor // of four\n<4xf32>)",
        "#csr = #sparse_tensor.encoding",
        "{ lambda ; a:f32[3]. let",
    ] {
        assert!(!is_essential(text), "{text}");
    }
}
