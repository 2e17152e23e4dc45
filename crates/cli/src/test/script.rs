//! `// RUN:` and `# RUN:` lines. There is no shell: a line is a pipe of `terrace`, `mlir-opt` (which means
//! `terrace opt`) and `FileCheck`, each perhaps after `not` and before `2>&1`. `%s` is the file,
//! and `%S` its folder.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use super::filecheck;
use crate::files::{Text, cannot};
use crate::program::EngineFlags;
use crate::{Failure, Outcome};

/// The commands of a test; a line that ends in `\` goes on in the next.
pub fn run_lines(text: &str) -> Vec<String> {
    let comments =
        text.lines().map(str::trim_start).filter_map(|line| line.strip_prefix("//").or(line.strip_prefix('#')));
    let commands = comments.filter_map(|comment| comment.trim_start().strip_prefix("RUN:"));
    commands
        .map(|command| command.trim().to_string() + "\n")
        .collect::<String>()
        .replace("\\\n", " ")
        .lines()
        .map(String::from)
        .collect()
}

pub fn run(lines: &[String], text: &Text, path: &Path, engine: EngineFlags) -> Outcome {
    // A test from standard input needs a file for `%s` to name.
    let copy = (path == "-").then(|| {
        tempfile::NamedTempFile::new().and_then(|mut file| file.write_all(text.text.as_bytes()).map(|()| file))
    });
    let copy = copy.transpose().map_err(|error| cannot("copy", path, error))?;
    let file = copy.as_ref().map_or(path, |copy| copy.path()).to_string_lossy();
    let folder = path.parent().filter(|&folder| folder != "").unwrap_or(Path::new(".")).to_string_lossy();
    let expand =
        |word: &String| word.split("%s").map(|part| part.replace("%S", &folder)).collect::<Vec<_>>().join(&file);
    for line in lines {
        let words = shlex::split(line).ok_or_else(|| format!("the quotes in `RUN: {line}` do not balance"))?;
        let words: Vec<_> = words.iter().map(expand).collect();
        let piped =
            words.split(|word| word == "|").try_fold(String::new(), |input, command| step(command, input, engine));
        piped.map_err(|Failure(explanation)| Failure(format!("RUN: {line}\n{explanation}")))?;
    }
    Ok(())
}

/// Runs one command on the output of the one before, and returns its own.
fn step(words: &[String], input: String, engine: EngineFlags) -> Outcome<String> {
    let merges = words.iter().any(|word| word == "2>&1");
    let mut words: Vec<_> = words.iter().map(String::as_str).filter(|&word| word != "2>&1").collect();
    let must_fail = words.first() == Some(&"not");
    words.drain(..usize::from(must_fail));
    let defaults = [("--engine", engine.engine_flag()), ("--threads", format!("--threads={}", engine.threads()))];
    let (succeeded, output, errors) = match words[..] {
        ["FileCheck", ref flags @ ..] => {
            let mismatch = filecheck::run(flags, &input)?;
            (mismatch.is_none(), String::new(), mismatch.unwrap_or_default())
        }
        ["mlir-opt", ref flags @ ..] => spawn(&[&["opt"], flags].concat(), input)?,
        ["terrace", "run", ref flags @ ..] => {
            let missing = defaults.iter().filter(|(name, _)| !flags.iter().any(|flag| flag.starts_with(name)));
            let missing: Vec<_> = missing.map(|(_, flag)| flag.as_str()).collect();
            spawn(&[&["run"], &missing[..], flags].concat(), input)?
        }
        ["terrace", ref arguments @ ..] => spawn(arguments, input)?,
        _ => return Err(format!("`{}` is not a command that a RUN line may use", words.first().unwrap_or(&"")).into()),
    };
    match (succeeded, must_fail) {
        (true, true) => Err(format!("`{}` should have failed", words.join(" ")).into()),
        (false, false) => Err(Failure(errors)),
        _ => Ok(if merges { output + &errors } else { output }),
    }
}

/// Runs this program again, so that a crash fails one test and not all.
fn spawn(arguments: &[&str], input: String) -> Outcome<(bool, String, String)> {
    let start = || {
        let mut child = Command::new(std::env::current_exe()?)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let mut stdin = child.stdin.take().expect("it was asked for");
        // A command that does not read its input closes the pipe, which is no error.
        std::thread::spawn(move || _ = stdin.write_all(input.as_bytes()));
        child.wait_with_output()
    };
    let done = start().map_err(|error| cannot("run", Path::new("terrace"), error))?;
    let [output, errors] = [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    match done.status.code() {
        Some(code @ 0..=2) => Ok((code == 0, output, errors)),
        _ => Err(Failure(format!("{errors}terrace crashed: {}\n", done.status))),
    }
}
