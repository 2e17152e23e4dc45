//! Damages texts at random.

/// Words, and the single characters between them.
fn pieces(text: &str) -> Vec<&str> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let runs = text.as_bytes().chunk_by(|left, right| is_in_word(left) && is_in_word(right));
    runs.map(|run| str::from_utf8(run).unwrap()).collect()
}

/// A sample with a few of its words changed, each to another of its own or to one of `words`.
pub fn mangled(random: &mut fastrand::Rng, sample: &str, words: &str) -> String {
    let (mut pieces, words) = (pieces(sample), Vec::from_iter(words.split_whitespace()));
    for _ in 0..random.usize(1..3) {
        let own = Vec::from_iter((0..pieces.len()).filter(|&at| pieces[at].starts_with(char::is_alphanumeric)));
        let (Some(&at), Some(&other)) = (random.choice(&own), random.choice(&own)) else { break };
        let (old, new) = (pieces[at], if random.bool() { pieces[other] } else { words[random.usize(..words.len())] });
        match random.u8(..12) {
            0 => pieces.truncate(at),
            1 => _ = pieces.drain(at..pieces.len().min(at + random.usize(1..5))),
            2 => _ = pieces.splice(at..at, [new, if random.bool() { "," } else { " " }]),
            // The same change everywhere keeps the types consistent, and so gets further into the rules.
            3..7 => pieces.iter_mut().filter(|piece| **piece == old).for_each(|piece| *piece = new),
            _ => pieces[at] = new,
        }
    }
    pieces.concat()
}
