//! Damages MLIR text in ways that often get past the parser, and so reach verifiers and printers.

use fastrand::Rng;

const NUMBERS: [&str; 14] = [
    "0",
    "1",
    "2",
    "3",
    "7",
    "-1",
    "?",
    "1.5",
    "2147483647",
    "4294967296",
    "4611686018427387904",
    "9223372036854775807",
    "-9223372036854775808",
    "99999999999999999999999999999999999999999",
];

const TYPES: [&str; 26] = [
    "i0",
    "i1",
    "i32",
    "ui8",
    "i200",
    "index",
    "f32",
    "f80",
    "none",
    "complex<f32>",
    "tuple<>",
    "() -> ()",
    "vector<f32>",
    "vector<4xi1>",
    "vector<2x[4]xf32>",
    "vector<4294967296x4294967296xf32>",
    "tensor<f32>",
    "tensor<*xf32>",
    "tensor<?x0xindex>",
    "tensor<4xvector<2xf32>>",
    "memref<f32>",
    "memref<*xf32>",
    "memref<?x?xvector<4xf32>>",
    "memref<4x4xf32, affine_map<(d0, d1) -> (d1, d0)>>",
    "!llvm.ptr",
    "!quant.any<i8>",
];

const ATTRIBUTES: [&str; 12] = [
    "unit",
    "[]",
    "[0]",
    "[[]]",
    "\"\"",
    "@example",
    "array<i64>",
    "array<i64: -1, 9>",
    "array<i32: 0>",
    "affine_map<() -> ()>",
    "affine_map<(d0)[s0] -> (d0 mod s0, 0)>",
    "dense<0> : tensor<0xi32>",
];

/// `text` with one change, or a few.
pub fn mangle(rng: &mut Rng, text: &str) -> String {
    let mut tokens = split(text);
    for _ in 0..[1, 1, 1, 2, 3][rng.usize(..5)] {
        if !tokens.is_empty() {
            change(rng, &mut tokens);
        }
    }
    tokens.concat()
}

fn change(rng: &mut Rng, tokens: &mut Vec<&str>) {
    let is_solid = |token: &str| !token.trim().is_empty();
    let (Some(at), Some(other)) = (find(rng, tokens, is_solid), find(rng, tokens, is_solid)) else { return };
    match rng.u8(..20) {
        0 => _ = tokens.remove(at),
        1 => tokens.swap(at, other),
        2 => tokens.insert(at, tokens[at]),
        3 => tokens.truncate(at),
        4..=6 => {
            let first = tokens[at].chars().next().map(class);
            let alike = find(rng, tokens, |token| token.chars().next().map(class) == first);
            tokens[at] = tokens[alike.unwrap_or(other)];
        }
        7..=9 => {
            let at = find(rng, tokens, |token| token.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(at);
            tokens[at] = NUMBERS[rng.usize(..NUMBERS.len())];
        }
        10..=13 => replace_type(rng, tokens),
        14 => {
            let at = find(rng, tokens, |token| token == "=").map_or(at, |equals| equals + 1);
            tokens.splice(at..item_end(tokens, at, ","), [ATTRIBUTES[rng.usize(..ATTRIBUTES.len())]]);
        }
        _ => {
            // Drops or repeats an item of a list, or a line.
            let separator = if rng.u8(..4) == 0 { "\n" } else { "," };
            let at = find(rng, tokens, |token| token == separator).unwrap_or(at);
            let item = at..item_end(tokens, at + 1, separator);
            let copies = tokens[item.clone()].repeat(2 * rng.usize(..2));
            tokens.splice(item, copies);
        }
    }
}

/// Replaces every use of one type, so that definitions and uses still agree.
fn replace_type(rng: &mut Rng, tokens: &mut Vec<&str>) {
    let names = ["i", "f", "index", "vector", "tensor", "memref", "complex"];
    let Some(at) = find(rng, tokens, |token| names.contains(&token.trim_end_matches(|c: char| c.is_ascii_digit())))
    else {
        return;
    };
    let end =
        if tokens.get(at + 1) == Some(&"<") { (item_end(tokens, at + 2, "") + 1).min(tokens.len()) } else { at + 1 };
    let old = tokens[at..end].to_vec();
    let mut new = old.clone();
    match find(rng, &old, |token| token == "x").filter(|&x| x > 0 && rng.bool()) {
        Some(x) if rng.bool() => new[x - 1] = NUMBERS[rng.usize(..NUMBERS.len())],
        Some(x) => _ = new.splice(x - 1..=x, old[x - 1..=x].repeat(2 * rng.usize(..2))),
        None => new = vec![TYPES[rng.usize(..TYPES.len())]],
    }
    let mut rest = &std::mem::take(tokens)[..];
    while let Some(first) = rest.first() {
        let after = rest.strip_prefix(&old[..]);
        tokens.extend(if after.is_some() { &new[..] } else { std::slice::from_ref(first) });
        rest = after.unwrap_or(&rest[1..]);
    }
}

/// Where the item that starts at `start` ends: at a separator, or at the bracket that closes its list.
fn item_end(tokens: &[&str], start: usize, separator: &str) -> usize {
    let mut depth = 0;
    let ends = |&index: &usize| {
        depth += i32::from(["(", "[", "{", "<"].contains(&tokens[index]));
        depth -= i32::from([")", "]", "}", ">"].contains(&tokens[index]));
        depth < 0 || depth == 0 && tokens[index] == separator
    };
    (start..tokens.len()).find(ends).unwrap_or(tokens.len())
}

fn find(rng: &mut Rng, tokens: &[&str], test: impl Fn(&str) -> bool) -> Option<usize> {
    let start = rng.usize(..tokens.len());
    (start..tokens.len()).chain(0..start).find(|&index| test(tokens[index]))
}

fn class(c: char) -> char {
    match c {
        '0'..='9' => '0',
        'a'..='z' | 'A'..='Z' | '_' => 'a',
        _ => c,
    }
}

/// Cuts text into names, numbers and single characters. The `x` of a shape stands alone.
fn split(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::<&str>::new();
    while let Some(first) = text.chars().next() {
        let follows_size = tokens.last().is_some_and(|last| last.starts_with(|c| "0?]*".contains(class(c))));
        let run = |classes: &str| text[1..].find(|c| !classes.contains(class(c))).map_or(text.len(), |end| end + 1);
        let length = match class(first) {
            _ if text.starts_with("->") => 2,
            _ if first == 'x' && follows_size => 1,
            '0' => run("0."),
            'a' | '%' | '^' | '@' | '#' | '!' => run("a0."),
            ' ' => run(" "),
            _ => first.len_utf8(),
        };
        let (token, rest) = text.split_at(length);
        tokens.push(token);
        text = rest;
    }
    tokens
}
