//! What a compiled kernel and the program that calls it agree on: arrays, signatures, the layout
//! of a call in memory, printing and traps. It knows nothing of the IR or of any engine.

mod array;
pub mod arrays;
mod call;
mod element;
pub mod faults;
mod inputs;
pub mod layout;
mod literal;
mod manifest;
mod print;
mod signature;
mod sizes;
pub mod threads;

pub use array::Array;
pub use call::{Call, Machine, Outputs, Trap};
pub use element::Element;
pub use inputs::Plan;
pub use manifest::{Manifest, Place, Site, choose_entry};
pub use print::{CLOCK, Import, format_float};
pub use signature::{Parameter, Signature};
pub use sizes::{Size, Term};
