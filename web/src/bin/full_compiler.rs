//! The compiler worker that has everything.

use terrace_web::compiler::{Edition, serve};

fn main() {
    serve(Edition { passes: &terrace::passes::REGISTRY, wasm_text: Some(terrace::Session::wasm_text) });
}
