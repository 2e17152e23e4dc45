//! The lessons of `web/lessons/`, in the order in which they are taught.

macro_rules! course {
    ($($name:literal: $title:literal,)*) => {
        /// The name and the title of each built-in lesson. Using this links none of their text.
        pub const TITLES: &[(&str, &str)] = &[$(($name, $title)),*];

        /// The Markdown of a built-in lesson.
        pub fn built_in(name: &str) -> Option<&'static str> {
            match name {
                $($name => Some(include_str!(concat!("../../lessons/", $name, ".md"))),)*
                _ => None,
            }
        }
    };
}

course! {
    "tour": "A tour of the page",
    "ssa": "SSA and regions",
    "folding": "Folding",
    "control-flow": "Control flow",
    "dependences": "Dependences",
    "tiling": "Tiling",
    "fusion": "Fusion",
    "linalg": "Tensors and linalg",
    "bufferization": "Bufferization",
    "vectorisation": "Vectorisation",
    "wasm": "Down to WebAssembly",
    "jax": "From JAX to loops",
    "schedules": "Scheduling in TVM",
    "loopy": "Transforming in Loopy",
}
