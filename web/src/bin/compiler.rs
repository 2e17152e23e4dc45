//! The compiler worker that the page starts with.

use terrace_web::compiler::{Edition, serve};

fn main() {
    serve(Edition { passes: &terrace::passes::ESSENTIALS, wasm_text: None });
}
