//! Arrays typed as text: `3`, `true`, `[[1.5, -2], [inf, nan]]`, `1+2j`.

use crate::{Array, Element};

impl Array {
    /// Reads a number, or nested lists of them, as elements of the given type.
    pub fn parse(text: &str, element: Element) -> Result<Self, String> {
        let rank = text.chars().filter(|c| !c.is_whitespace()).take_while(|&c| c == '[').count();
        let (mut shape, mut counts, mut bits) = (vec![None; rank], vec![0], Vec::new());
        let ragged = || format!("`{text}` is not a number, or lists of numbers that have one shape");
        let mut opens_item = true;
        for piece in text.split_inclusive(['[', ']', ',']) {
            (!opens_item || piece.trim() != ",").then_some(()).ok_or_else(ragged)?;
            opens_item = !piece.ends_with(']');
            for word in piece.trim_end_matches(['[', ']', ',']).split_whitespace() {
                bits.extend(
                    element.parse_parts(word).ok_or_else(|| format!("`{word}` is not a value of type {element}"))?,
                );
                *counts.get_mut(rank).ok_or_else(ragged)? += 1;
            }
            if piece.ends_with('[') {
                *counts.last_mut().filter(|_| rank > 0).ok_or_else(ragged)? += 1;
                counts.push(0);
            } else if piece.ends_with(']') {
                let count = counts.pop().ok_or_else(ragged)?;
                let size = counts.len().checked_sub(1).and_then(|depth| shape.get_mut(depth)).ok_or_else(ragged)?;
                (*size.get_or_insert(count) == count).then_some(()).ok_or_else(ragged)?;
            }
        }
        let shape = shape.into_iter().collect::<Option<_>>().filter(|_| counts == [1]).ok_or_else(ragged)?;
        Ok(Self::from_bits(element, shape, bits))
    }
}

impl Element {
    fn parse_parts(self, word: &str) -> Option<Vec<u64>> {
        let parts = match word.strip_suffix('j') {
            _ if self.parts() == 1 => vec![word],
            None => vec![word, "0"],
            Some(both) => {
                let mut signs = both.rmatch_indices(['+', '-']).map(|(at, _)| both.split_at(at));
                let between = signs.find(|(real, _)| !real.is_empty() && !real.ends_with(['e', 'E']));
                <[_; 2]>::from(between.unwrap_or(("0", both))).into()
            }
        };
        parts.into_iter().map(|part| self.part().parse(part)).collect()
    }

    fn parse(self, word: &str) -> Option<u64> {
        let unused = 128 - 8 * self.size();
        match self {
            Self::Bool => ["false", "true", "0", "1"]
                .iter()
                .position(|name| word.eq_ignore_ascii_case(name))
                .map(|index| index as u64 % 2),
            Self::F32 => word.parse().ok().map(|value: f32| value.to_bits().into()),
            _ if self.is_float() => self.encode(word.parse().ok()?),
            _ if self.is_signed() => {
                word.parse().ok().filter(|&value: &i128| value << unused >> unused == value).map(|value| value as u64)
            }
            _ => word.parse().ok().filter(|&value: &u128| value << unused >> unused == value).map(|value| value as u64),
        }
    }
}

#[test]
fn literals_read_back_as_they_are_shown() {
    for (text, element) in [
        ("-3", Element::I8),
        ("[[1.5, -0.0],\n [inf, NaN]]", Element::F32),
        ("[true, false]", Element::Bool),
        ("[]", Element::U8),
        ("[0.5, -inf]", Element::BF16),
        ("[1.0+2.0j, -1e-7-1e30j]", Element::Complex64),
    ] {
        assert_eq!(Array::parse(text, element).unwrap().to_string(), text);
    }
}

#[test]
fn malformed_literals_are_refused() {
    for text in [
        "",
        "128",
        "1.5",
        "[1, [2]]",
        "[[1], [2, 3]]",
        "[[1], 2]",
        "[1",
        "1]",
        "[1] [2]",
        "1 2",
        "]]",
        "[[1,,2]]",
        "[,1]",
    ] {
        assert!(Array::parse(text, Element::I8).is_err(), "{text}");
    }
}
