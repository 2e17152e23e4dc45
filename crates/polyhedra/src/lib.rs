//! Sets of integer points bounded by affine constraints, with exact emptiness, projection and bounds.
//!
//! The method is that of Pugh's "The Omega Test". It is exponential at worst and computes in 64 bits,
//! so every query takes a [`Budget`] and may answer [`Undecided`]. A [`Polyhedron`] is one conjunction over
//! numbered variables; a [`Set`] is a union over named ones, and reads and prints isl's notation.
//!
//! ```
//! use terrace_polyhedra::{Bounds, Budget, Linear, Polyhedron};
//!
//! // for i in 0..100 { a[i % 8] }
//! let mut domain = Polyhedron::default();
//! let i = Linear::from(domain.add_variable());
//! domain.add_inequality(i.clone());
//! domain.add_inequality(Linear::constant(99) - &i);
//! let quotient = Linear::from(domain.floor_div(i.clone(), 8));
//! let subscript = domain.bounds(&(i - quotient * 8), &mut Budget::default());
//! assert_eq!(subscript, Ok(Some(Bounds { lower: Some(0), upper: Some(7) })));
//! ```

mod ancestry;
mod bounds;
mod budget;
mod cover;
mod eliminate;
mod linear;
mod polyhedron;
mod project;
mod rows;
mod search;
mod set;
mod system;

pub use bounds::Bounds;
pub use budget::{Budget, Undecided};
pub use linear::{Linear, Variable};
pub use polyhedron::{Constraint, Polyhedron};
pub use set::{Affine, Answer, Condition, Domain, Extent, Scan, Set, SyntaxError, Term};
