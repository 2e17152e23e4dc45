//! One module for every engine, which carries what makes it faster on those that have more.
//!
//! Each feature that changes the module has a custom section, `terrace relaxed` or `terrace shared`, with a
//! *splice*: a start and an end, as little-endian 32-bit offsets, and then the bytes that replace that range.
//! Relaxed SIMD only changes the code, and shared memory only what comes before it, so a loader can apply
//! either or both, in the order of their sections.

use terrace_host::Manifest;
use terrace_ir::prelude::*;
use wasm_encoder::{CustomSection, Section};

use crate::module::{Features, MAX_MEMORY, encode};

const VARIANTS: [(&str, Features); 2] = [
    ("terrace relaxed", Features { relaxed: true, shared: false }),
    ("terrace shared", Features { relaxed: false, shared: true }),
];

/// Encodes a module as [`encode`] does with no features, and adds a splice for each that would change it.
///
/// # Errors
/// At the first operation or type that is not machine form.
pub fn encode_portable(ir: &Ir, module: Operation, manifest: &Manifest) -> Result<Vec<u8>> {
    let (plain, mut sections) = (encode(ir, module, manifest, MAX_MEMORY, Features::default())?.bytes, Vec::new());
    for (name, features) in VARIANTS {
        let variant = encode(ir, module, manifest, MAX_MEMORY, features)?.bytes;
        if variant != plain {
            CustomSection { name: name.into(), data: splice(&plain, &variant).into() }.append_to(&mut sections);
        }
    }
    Ok([plain, sections].concat())
}

fn splice(old: &[u8], new: &[u8]) -> Vec<u8> {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let kept = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let range = [start, old.len() - kept].map(|offset| (offset as u32).to_le_bytes());
    [range.as_flattened(), &new[start..new.len() - kept]].concat()
}
