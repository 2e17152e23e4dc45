//! Finds the directives (`CHECK:`, `CHECK-NEXT:` and so on) in a check file.

use crate::error::{Error, Origin};
use crate::options::{BLANKS, Options, is_prefix_character};
use crate::pattern::Pattern;
use crate::regex::Regexes;
use crate::variables::Variables;

/// A check file, ready to [verify](Self::verify) inputs.
pub struct Checks {
    pub(crate) directives: Vec<Directive>,
    pub(crate) implicit_nots: Vec<Directive>,
    /// The variables that `-D` defines.
    pub(crate) predefined: Variables,
    pub(crate) options: Options,
}

pub(crate) struct Directive {
    pub kind: Kind,
    pub pattern: Pattern,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// A plain check is a count of one.
    Count(u32),
    Next,
    Same,
    Empty,
    Label,
    Not,
    Dag,
}

impl Kind {
    /// Whether it matches after the check before it and before the check after it.
    pub fn is_ordered(self) -> bool {
        !matches!(self, Self::Not | Self::Dag)
    }
}

impl Checks {
    /// Reads the checks in `text`, of which there must be at least one.
    pub fn parse(text: &str, options: &Options) -> Result<Self, Error> {
        let mut reader = Reader {
            options,
            prefixes: or_default(&options.check_prefixes, &["CHECK"]),
            comments: or_default(&options.comment_prefixes, &["COM", "RUN"]),
            used: Vec::new(),
            directives: Vec::new(),
            regexes: Regexes::default(),
        };
        for (index, line) in text.lines().enumerate() {
            reader.line(line, index + 1)?;
        }
        let unused = reader.prefixes.iter().find(|prefix| !reader.used.contains(prefix));
        if let Some(prefix) = unused.filter(|_| reader.used.is_empty() || !options.allow_unused_prefixes) {
            return Err(Error::new(format!("there is no `{prefix}:` line")));
        }
        let implicit_nots = options.implicit_check_not.iter().map(|text| {
            let origin = Origin::flag(format!("--implicit-check-not={text}"));
            let pattern = Pattern::parse(text.trim_end_matches(BLANKS), None, &mut reader.regexes);
            Ok(Directive { kind: Kind::Not, pattern: pattern.map_err(|message| origin.error(message))?, origin })
        });
        Ok(Self {
            implicit_nots: implicit_nots.collect::<Result<_, _>>()?,
            directives: reader.directives,
            predefined: Variables::predefined(&options.definitions)?,
            options: options.clone(),
        })
    }
}

struct Reader<'a> {
    options: &'a Options,
    prefixes: Vec<&'a str>,
    comments: Vec<&'a str>,
    used: Vec<&'a str>,
    directives: Vec<Directive>,
    regexes: Regexes,
}

impl Reader<'_> {
    /// Reads the first directive on a line, unless a comment comes before it.
    fn line(&mut self, line: &str, number: usize) -> Result<(), Error> {
        for (start, _) in line.char_indices().filter(|&(start, _)| !line[..start].ends_with(is_prefix_character)) {
            let after = |prefix: &str| line[start..].strip_prefix(prefix);
            if self.comments.iter().filter_map(|comment| after(comment)).any(|rest| rest.starts_with(':')) {
                break;
            }
            let headers = self.prefixes.iter().filter_map(|&prefix| Some((prefix, Header::parse(after(prefix)?)?)));
            if let Some((prefix, header)) = headers.max_by_key(|(prefix, _)| prefix.len()) {
                let origin = Origin { position: Some((number, line[..start].chars().count() + 1)), text: line.into() };
                let kind = header.kind.map_err(|message| origin.error(message))?;
                let pattern = self.pattern(kind, &header, number).map_err(|message| origin.error(message))?;
                self.directives.push(Directive { kind, pattern, origin });
                self.used.push(prefix);
                break;
            }
        }
        Ok(())
    }

    fn pattern(&mut self, kind: Kind, header: &Header, line: usize) -> Result<Pattern, String> {
        let Options { match_full_lines, strict_whitespace, .. } = *self.options;
        let text = self.options.canonical(header.pattern);
        let text = if match_full_lines && strict_whitespace { &text } else { text.trim_matches(BLANKS) };
        let follows_a_match = self.directives.iter().any(|directive| directive.kind.is_ordered());
        let pattern = match kind {
            Kind::Next | Kind::Same | Kind::Empty if !follows_a_match => {
                return Err("this check continues from an earlier match, but no plain check comes before it".into());
            }
            Kind::Empty if text.is_empty() => return Pattern::parse("\n{{$}}", None, &mut self.regexes),
            Kind::Empty => return Err("a check for an empty line takes no pattern".into()),
            _ if header.is_literal && !text.is_empty() => return Ok(Pattern::literal(text)),
            _ => Pattern::parse(text, Some(line), &mut self.regexes)?,
        };
        if kind == Kind::Label && pattern.has_variables() {
            return Err("labels are matched before all other checks, so they cannot define or use variables".into());
        }
        if match_full_lines && kind != Kind::Not {
            let (start, end) = if strict_whitespace { ("^", "$") } else { ("^ *", " *$") };
            return Ok(pattern.between(self.regexes.compile(start)?, self.regexes.compile(end)?));
        }
        Ok(pattern)
    }
}

/// What follows a prefix, as in `-DAG{LITERAL}: pattern`.
struct Header<'a> {
    /// An error for what can only be a mistyped directive.
    kind: Result<Kind, &'static str>,
    is_literal: bool,
    pattern: &'a str,
}

impl<'a> Header<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (head, pattern) = text.split_once(':')?;
        let (suffix, is_literal) = match head.split_once('{') {
            Some((suffix, modifier)) if modifier.strip_suffix('}')?.trim() == "LITERAL" => (suffix, true),
            _ => (head, false),
        };
        let kind = match suffix.split_at_checked(1) {
            _ if suffix.is_empty() => Ok(Kind::Count(1)),
            Some(("-", name)) => kind_named(name)?,
            Some(("_", name)) => kind_named(name)?.and(Err("a prefix is followed by `-`, not `_`")),
            _ => return None,
        };
        Some(Self { kind, is_literal, pattern })
    }
}

fn kind_named(name: &str) -> Option<Result<Kind, &'static str>> {
    if let Some(count) = name.strip_prefix("COUNT-") {
        let count = count.parse().ok().filter(|&count| count > 0);
        return Some(count.map(Kind::Count).ok_or("`COUNT-` is followed by a number from 1 up"));
    }
    if let Some("NEXT" | "SAME" | "EMPTY" | "DAG") = name.strip_prefix("NOT-").or(name.strip_suffix("-NOT")) {
        return Some(Err("`NOT` does not combine with another suffix"));
    }
    Some(Ok(match name {
        "NEXT" => Kind::Next,
        "SAME" => Kind::Same,
        "EMPTY" => Kind::Empty,
        "LABEL" => Kind::Label,
        "NOT" => Kind::Not,
        "DAG" => Kind::Dag,
        _ => return None,
    }))
}

fn or_default<'a>(given: &'a [String], default: &[&'a str]) -> Vec<&'a str> {
    if given.is_empty() { default.to_vec() } else { given.iter().map(String::as_str).collect() }
}
