//! The compiler worker that has everything but the front ends for Python scripts.

fn main() {
    terrace_web::compiler::serve_without_python();
}
