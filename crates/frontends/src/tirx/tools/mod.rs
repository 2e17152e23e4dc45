//! Ways to write a tree down, read it back and compare it.

mod equal;
mod json;
mod listing;
mod print;
mod print_expr;

pub use self::equal::{Difference, first_difference};
pub use self::json::{JSON_VERSION, load_json, save_json};
pub use self::listing::{TreeOptions, format_tree, format_tree_with};
pub use self::print::print_script;
pub use self::print_expr::print_expr;
