//! Seeded sequences of transformations. Those that Terrace accepts must keep the kernel's results.

use std::collections::BTreeMap;

use fastrand::Rng;
use terrace::Engine;

use crate::{assert_same_results, history, listing};

/// Domains, and instructions whose results depend on no order that their dependencies leave open. Only one with the
/// id `apart` may get loops of its own.
const KERNELS: [[&str; 2]; 10] = [
    ["{ [i, j]: 0 <= i < n and 0 <= j < 3 }", "mid[i, j] = a[i, j]*b[j]\nout[i, j] = mid[i, j] - b[2 - j] {id=apart}"],
    ["{ [i]: 0 <= i < n }", "f(p) := a[p]*a[p] + 1\nout[i] = f(i) - f(i + 2) + b[n - 1 - i]"],
    ["{ [i, j]: 0 <= i < n and 0 <= j < 5 }", "out[j, i] = a[i, j] + i*b[j]"],
    ["{ [i, j, k]: 0 <= i < n and 0 <= j < 6 and 0 <= k < m }", "out[i, j] = sum(k, a[i, k]*b[k, j])"],
    ["{ [i, j]: 0 <= i < n and 0 <= j <= i }", "out[i] = max(j, a[i, j] - b[j])"],
    [
        "{ [i, j]: 1 <= i < n and 2 <= j < 9 and (i + j) mod 2 = 0 }",
        "f(p) := 3*b[p]\nout[i, j] = a[i - 1, j] + a[i, j - 2] + f(j)",
    ],
    ["{ [i, j]: 0 <= i < n and 0 <= j < 4 }", "<> t = a[i, j] + b[i]\nmid[i, j] = t\nout[i, j] = t*mid[i, j]"],
    ["{ [i, k]: 0 <= i < 9 and 0 <= k < m }", "out[i] = out[i] + a[i, k]*b[k]"],
    [
        "{ [i, j]: 0 <= i < n and -1 <= j <= 1 }",
        "out[i] = sum(j, a[i + j] if 0 <= i + j and i + j < n - 1 else b[j + 1])",
    ],
    ["{ [i, j]: 0 <= i, j < n }", "<> t[i] = a[i] - 7\nout[j] = t[n - 1 - j] {id=apart, if=b[j] % 2 == 0}"],
];

/// A call that may or may not be legal, on the names in a kernel's listing.
fn call(random: &mut Rng, listing: &str, fresh: &str) -> String {
    let tuples = listing.split("{ [").skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    let mut inames: Vec<_> = tuples.flat_map(|tuple| tuple.split(", ")).collect();
    random.shuffle(&mut inames);
    let (one, other, length) = (inames[0], inames[inames.len() - 1], random.u8(1..6));
    let (some, slabs) = (&inames[..random.usize(..=inames.len().min(2))], (random.u8(..2), random.u8(..3)));
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    // An instruction cannot leave the loops that fill its temporaries.
    let apart = if listing.contains("_fetch") || listing.contains("_buf") || listing.contains("_0:") {
        "None"
    } else {
        "'id:apart'"
    };
    let (array, within) = (pick(&["a", "b"]), pick(&["None", "None", apart]));
    let tag = pick(&["'unr'", "'ilp'", "'ilp.seq'", "'vec'", "'g.0'", "'g.1'", "'l.0'", "'l.1'"]);
    let filling = pick(&[
        "default_tag=None",
        "default_tag='l.auto'",
        "default_tag='unr'",
        "default_tag=None, fetch_bounding_box=True",
    ]);
    let (space, axes) = (pick(&["'local'", "'private'"]), pick(&["'f,f'", "'c,vec'", "'sep,c'", "'stride:3'"]));
    let calls = [
        format!("split_iname(knl, '{one}', {length}, within={within})"),
        format!("split_iname(knl, '{one}', {length}, inner_tag={tag}, slabs={slabs:?})"),
        format!("split_iname(knl, '{one}', {length}, outer_tag='g.0', inner_tag='l.0', slabs={slabs:?})"),
        format!("chunk_iname(knl, '{one}', {length})"),
        format!("join_inames(knl, ['{one}', '{other}'], '{fresh}')"),
        format!("tag_inames(knl, {{'{one}': {tag}}})"),
        format!("prioritize_loops(knl, '{one}, {other}')"),
        format!("duplicate_inames(knl, '{one}', within={apart}, new_inames='{fresh}')"),
        format!("rename_iname(knl, '{one}', '{fresh}')"),
        "fix_parameters(knl, n=11)".into(),
        "assume(knl, 'n >= 3 and n mod 2 = 1')".into(),
        format!("extract_subst(knl, '{fresh}', 'b[q]', 'q')"),
        "assignment_to_subst(knl, 't')".into(),
        format!("precompute(knl, 'f', {some:?}, {filling})"),
        format!("add_prefetch(knl, '{array}', {some:?}, {filling})"),
        format!("add_prefetch(knl, '{array}', {some:?}, {filling}, temporary_address_space={space})"),
        format!("buffer_array(knl, 'out', {some:?}, {filling})"),
        format!("tag_array_axes(knl, '{array}', {axes})"),
    ];
    calls[random.usize(..calls.len())].clone()
}

#[test]
fn accepted_sequences_keep_results() {
    let (effort, mut counts) =
        (std::env::var("EFFORT").map_or(1, |effort| effort.parse().unwrap()), BTreeMap::<_, usize>::new());
    for seed in 0..150 * effort {
        let (mut random, [domain, instructions]) = (Rng::with_seed(seed), KERNELS[seed as usize % KERNELS.len()]);
        let plain = format!(
            "knl = lp.make_kernel('{domain}', '''{instructions}''')\nknl = lp.add_dtypes(knl, {{'a, b, out': np.int32}})\n"
        );
        let (mut script, mut kernel) = (plain.clone(), listing(&history(&plain)));
        for attempt in 0..8 {
            let call = call(&mut random, &kernel, &format!("new{attempt}"));
            let longer = format!("{script}knl = lp.{call}\n");
            let history = history(&longer);
            if history.failure.is_none() && listing(&history) != kernel {
                *counts.entry(call.split_once('(').unwrap().0.to_string()).or_default() += 1;
                (script, kernel) = (longer, listing(&history));
            }
        }
        assert_same_results(
            &plain,
            &script,
            [Engine::Wasm, Engine::Native, Engine::Interpreter][(seed / 10 % 3) as usize],
        );
    }
    assert!(counts.len() == 15 && counts.values().all(|&count| count >= 2), "{counts:?}");
}
