//! The compiler worker that the page starts with.

fn main() {
    terrace_web::compiler::serve_essentials();
}
