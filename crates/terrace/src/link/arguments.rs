//! The arguments that a link holds: typed, from files, or left to be generated.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use terrace_host::{Array, Element, Parameter, Plan, Signature};

/// An array from a file, which stands for one argument.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Attachment {
    /// The position of the argument.
    pub position: usize,
    /// The name of the file.
    pub name: String,
    /// The array.
    #[serde(with = "Stored")]
    pub array: Array,
}

/// An array for each parameter: its attachment, or else its literal, or else one that is inferred or generated.
///
/// # Errors
/// If one does not fit its parameter.
pub fn inputs(signature: &Signature, literals: &[String], attachments: &[Attachment]) -> Result<Vec<Array>, String> {
    plan(signature, literals, attachments)?.fill()
}

/// The same, before any array is generated.
///
/// # Errors
/// If one does not fit its parameter.
pub fn plan<'s>(signature: &'s Signature, literals: &[String], attachments: &[Attachment]) -> Result<Plan<'s>, String> {
    signature.check_count(literals.len().max(signature.parameters.len()))?;
    let given = |(position, parameter): (usize, &Parameter)| {
        let attached = attachments.iter().find(|attachment| attachment.position == position);
        let literal = literals.get(position).filter(|literal| !literal.trim().is_empty());
        attached.map(|own| Ok(own.array.clone())).or_else(|| literal.map(|text| parameter.parse(text))).transpose()
    };
    signature.plan(signature.parameters.iter().enumerate().map(given).collect::<Result<_, _>>()?, Some(0))
}

/// An array whose bytes are in Base64 in a format such as JSON, which would spell each one out.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Array")]
struct Stored {
    element: Element,
    shape: Vec<usize>,
    #[serde(serialize_with = "encode", deserialize_with = "decode")]
    bytes: Vec<u8>,
}

fn encode<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    match serializer.is_human_readable() {
        true => serializer.serialize_str(&STANDARD.encode(bytes)),
        false => serializer.serialize_bytes(bytes),
    }
}

fn decode<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    match deserializer.is_human_readable() {
        true => STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom),
        false => serde_bytes::deserialize(deserializer),
    }
}
