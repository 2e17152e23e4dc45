//! The hash behind JAX's keys: Threefry-2x32 with 20 rounds, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3".

use terrace_ir::prelude::*;

use super::WORD;
use crate::jaxpr::RuleContext;
use crate::jaxpr::rules::formula::{Array, formula};

/// For each of four rounds, the rotation in the groups with even numbers and in those with odd ones.
const ROTATIONS: [[f64; 2]; 4] = [[13.0, 17.0], [15.0, 29.0], [26.0, 16.0], [6.0, 24.0]];
/// The three words of the key schedule, combined by exclusive or, give this.
const PARITY: u32 = 0x1BD1_1BDA;

/// Two random words from a key and a counter, all of one shape. There is one function for each shape.
pub fn hash<'a>(key: [Array<'a>; 2], counter: [Array<'a>; 2]) -> [Array<'a>; 2] {
    let (inputs, ctx) = ([key[0], key[1], counter[0], counter[1]].map(|word| word.value), key[0].ctx);
    let mut second = inputs[0];
    let first = key[0].attempt(|b| {
        let mut body = |b: &mut Builder, inputs: &[Value]| formula(b, &RuleContext { inputs, ..*ctx }, rounds);
        let results = ctx.call_shared(b, "threefry2x32", &inputs, &[inputs[0].ty(b); 2], &mut body)?;
        second = results[1];
        Ok(results[0])
    });
    [first, first.beside(second)]
}

/// Five groups of four rounds, with a turn of the key schedule added after each.
fn rounds([k0, k1, x0, x1]: [Array; 4]) -> Vec<Array> {
    let initial = [x0 + k0, x1 + k1, k1, k0 ^ k1 ^ f64::from(PARITY), k0];
    let [x0, x1, ..] = k0.index(5).times(initial, |group, [mut x0, mut x1, k0, k1, k2]| {
        let group = group.to(WORD);
        let is_odd = (group & 1.0).equals(1.0);
        for [even, odd] in ROTATIONS {
            let rotation = group.filled(even).unless(is_odd, odd);
            x0 = x0 + x1;
            x1 = (x1 << rotation | x1 >> (32.0 - rotation)) ^ x0;
        }
        [x0 + k0, x1 + k1 + (group + 1.0), k1, k2, k0]
    });
    vec![x0, x1]
}
