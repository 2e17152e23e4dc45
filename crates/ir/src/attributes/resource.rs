//! Data that a file carries for other tools, such as the pipeline of a crash reproducer.

use std::sync::Arc;

use crate::Identifier;

/// An entry of `external_resources`. It is printed back as it was read.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ExternalResource {
    /// The tool that it is for.
    pub group: Identifier,
    /// Its name within the group.
    pub key: Identifier,
    /// Its value.
    pub value: ResourceValue,
}

/// The value of a resource.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum ResourceValue {
    /// `true` or `false`.
    Bool(bool),
    /// `"text"`.
    String(Box<[u8]>),
    /// `"0x…"`: an alignment, and bytes.
    Blob(u32, Arc<[u8]>),
}
