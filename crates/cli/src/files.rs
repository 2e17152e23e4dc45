//! Reading and writing files and the standard streams.

use std::io::{self, Read, Write};
use std::path::Path;

use terrace::ir::pass::Pipeline;
use terrace::{Error, MAX_SOURCE_BYTES, Source};

use crate::{Failure, Outcome};

/// A text, and what diagnostics call it.
pub struct Text {
    pub name: String,
    pub text: String,
}

impl Text {
    /// Reads a file, or standard input for `-`. A byte order mark says which Unicode encoding it has.
    pub fn read(path: &Path) -> Outcome<Self> {
        let (is_stdin, mut bytes) = (path == "-", Vec::new());
        let reader: io::Result<Box<dyn Read>> = if is_stdin {
            Ok(Box::new(io::stdin()))
        } else {
            std::fs::File::open(path).map(|file| Box::new(file) as _)
        };
        reader
            .and_then(|reader| reader.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| cannot("read", path, error))?;
        Ok(Self {
            name: if is_stdin { "<stdin>".into() } else { path.display().to_string() },
            text: encoding_rs::UTF_8.decode(&bytes).0.into_owned(),
        })
    }

    pub fn source(&self) -> Source<'_> {
        Source::new(&self.name, &self.text)
    }

    pub fn render<'a>(&self, diagnostics: impl IntoIterator<Item = &'a Error>) -> String {
        diagnostics.into_iter().map(|diagnostic| diagnostic.render(&self.name, &self.text)).collect()
    }

    /// The failure for an error in this text.
    pub fn blame(&self, error: Error) -> Failure {
        Failure(self.render([&error]))
    }
}

pub fn read_pipeline(text: &str) -> Outcome<Pipeline> {
    terrace::parse_pipeline(text).map_err(|error| Failure(error.render(Pipeline::FILE, text)))
}

pub fn cannot(verb: &str, path: &Path, error: io::Error) -> Failure {
    format!("cannot {verb} {}: {error}", path.display()).into()
}

/// Writes a file, or standard output for `-`. An existing file is only replaced by a complete new one.
pub fn write(path: &Path, bytes: &[u8]) -> Outcome {
    if path == "-" {
        return print(bytes);
    }
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let replace = || {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(
            target.metadata().map_or(std::os::unix::fs::PermissionsExt::from_mode(0o666), |old| old.permissions()),
        );
        let mut file = builder.tempfile_in(target.parent().unwrap_or(Path::new(".")))?;
        file.write_all(bytes)?;
        file.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    // A device or a pipe cannot be replaced, only written to.
    let is_special = target.metadata().is_ok_and(|metadata| !metadata.is_file());
    if is_special { std::fs::write(path, bytes) } else { replace() }
        .map_err(|error| cannot("write", path, error.kind().into()))
}

/// Writes to standard output. If nobody is reading any more, the command has nothing left to do.
pub fn print(bytes: impl AsRef<[u8]>) -> Outcome {
    match io::stdout().write_all(bytes.as_ref()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        written => written.map_err(|error| cannot("write", Path::new("standard output"), error)),
    }
}

/// Writes to standard error. If that fails there is nowhere to say so.
pub fn report(text: &str) {
    _ = io::stdout().flush();
    _ = io::stderr().write_all(text.as_bytes());
}
