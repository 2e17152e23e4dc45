//! The compiler worker that has everything.

fn main() {
    terrace_web::compiler::serve_all();
}
