//! The compiler worker that has everything, down to the front ends for Python scripts.

fn main() {
    terrace_web::compiler::serve_all();
}
