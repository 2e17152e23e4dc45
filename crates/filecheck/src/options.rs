//! `FileCheck`'s flags.

/// How to read and match checks. Each field is the flag of the same name.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The words that start a check. None means `CHECK`.
    pub check_prefixes: Vec<String>,
    /// The words that start a comment. None means `COM` and `RUN`.
    pub comment_prefixes: Vec<String>,
    /// Patterns that may not occur between any two matches.
    pub implicit_check_not: Vec<String>,
    /// What follows each `-D`: `NAME=text` or `#NAME=expression`.
    pub definitions: Vec<String>,
    /// A label forgets the variables whose names do not start with `$`.
    pub enable_var_scope: bool,
    /// Some of the prefixes may have no check.
    pub allow_unused_prefixes: bool,
    /// The input may be empty. Whoever reads the input enforces this.
    pub allow_empty: bool,
    /// A match must cover whole lines.
    pub match_full_lines: bool,
    /// Spaces and tabs match only themselves, one for one.
    pub strict_whitespace: bool,
}

impl Options {
    /// Reads a command line, whose flags have one dash or two. Also returns the path of the check file.
    pub fn parse<'a>(arguments: &[&'a str]) -> Result<(Self, &'a str), String> {
        let (mut options, mut files) = (Self::default(), Vec::new());
        let mut arguments = arguments.iter().copied();
        while let Some(argument) = arguments.next() {
            let Some(flag) = argument.strip_prefix("--").or(argument.strip_prefix('-')) else {
                files.push(argument);
                continue;
            };
            let (name, attached) = match flag.strip_prefix('D') {
                Some("") | None => flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value))),
                definition => ("D", definition),
            };
            let mut value = || attached.or_else(|| arguments.next()).ok_or(format!("`{argument}` needs a value"));
            let switch = || match attached {
                None | Some("true" | "1") => Ok(true),
                Some("false" | "0") => Ok(false),
                Some(other) => Err(format!("--{name} is `true` or `false`, not `{other}`")),
            };
            match name {
                "check-prefix" | "check-prefixes" => options.check_prefixes.extend(prefixes(value()?)?),
                "comment-prefixes" => options.comment_prefixes.extend(prefixes(value()?)?),
                "implicit-check-not" => options.implicit_check_not.push(value()?.into()),
                "D" => options.definitions.push(value()?.into()),
                "enable-var-scope" => options.enable_var_scope = switch()?,
                "allow-unused-prefixes" => options.allow_unused_prefixes = switch()?,
                "allow-empty" => options.allow_empty = switch()?,
                "match-full-lines" => options.match_full_lines = switch()?,
                "strict-whitespace" => options.strict_whitespace = switch()?,
                // These only change how LLVM's tool explains itself.
                "dump-input" | "dump-input-context" | "dump-input-filter" => _ = value()?,
                "dump-input-on-failure" | "color" | "v" | "vv" => {}
                _ => return Err(format!("this FileCheck has no flag `{argument}`")),
            }
        }
        match files[..] {
            [file] => Ok((options, file)),
            _ => Err("FileCheck takes one file of checks, usually `%s`".into()),
        }
    }

    /// The form in which patterns and input are compared: no CRLF, and one space for each run of blanks.
    pub(crate) fn canonical(&self, text: &str) -> String {
        let mut canonical = String::with_capacity(text.len());
        for character in text.replace("\r\n", "\n").chars() {
            if self.strict_whitespace || !BLANKS.contains(&character) {
                canonical.push(character);
            } else if !canonical.ends_with(' ') {
                canonical.push(' ');
            }
        }
        canonical
    }
}

pub(crate) const BLANKS: [char; 2] = [' ', '\t'];

pub(crate) fn is_prefix_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_')
}

fn prefixes(list: &str) -> Result<Vec<String>, String> {
    match list.split(',').find(|prefix| prefix.is_empty() || !prefix.chars().all(is_prefix_character)) {
        Some(bad) => Err(format!("`{bad}` is not a prefix, which is made of letters, digits, `-` and `_`")),
        None => Ok(list.split(',').map(String::from).collect()),
    }
}
