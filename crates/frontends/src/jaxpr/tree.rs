//! Python's nested containers as they are printed, for parameters whose leaves are the user's own: `PyTreeDef(((*,), {'y': *}))`.

/// How many containers may be one inside another.
const MAX_DEPTH: usize = 64;

/// A printed value.
#[derive(Clone)]
pub struct Tree<'t> {
    /// Its key as it was printed, if it is in a dictionary.
    pub key: &'t str,
    pub text: &'t str,
    /// What is in its brackets.
    pub items: Vec<Tree<'t>>,
}

impl<'t> Tree<'t> {
    /// Reads a value, unless its brackets or quotes do not balance.
    pub fn read(mut text: &'t str) -> Option<Self> {
        Self::next(&mut text, 0)
    }

    /// The characters of a string, if it is one.
    pub fn string(&self) -> Option<String> {
        let mut characters = self.text.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?.chars();
        let escaped = |letter| {
            [('n', '\n'), ('t', '\t'), ('r', '\r')].iter().find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1)
        };
        let next =
            || characters.next().and_then(|own| if own == '\\' { characters.next().map(escaped) } else { Some(own) });
        Some(std::iter::from_fn(next).collect())
    }

    /// Reads up to the comma or the bracket that ends an item.
    fn next(rest: &mut &'t str, depth: usize) -> Option<Self> {
        let (mut start, mut key, mut items) = (*rest, "", Vec::new());
        while let Some(first) = rest.chars().next().filter(|&first| !",)]}".contains(first)) {
            let before = &start[..start.len() - rest.len()];
            *rest = &rest[first.len_utf8()..];
            match first {
                ':' => (key, start, items) = (before.trim(), *rest, Vec::new()),
                '\'' | '"' => {
                    let mut is_escaped = false;
                    let ends = |own| {
                        let was_escaped = is_escaped;
                        is_escaped = !was_escaped && own == '\\';
                        own == first && !was_escaped
                    };
                    *rest = &rest[rest.find(ends)? + 1..];
                }
                '(' | '[' | '{' => {
                    (depth < MAX_DEPTH).then_some(())?;
                    while !rest.starts_with([')', ']', '}']) {
                        items.push(Self::next(rest, depth + 1).filter(|_| !rest.is_empty())?);
                        *rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
                    }
                    *rest = &rest[1..];
                }
                _ => {}
            }
        }
        Some(Self { key, text: start[..start.len() - rest.len()].trim(), items })
    }
}
