//! What the user edits and looks at. A draft and a permalink are both one of these, as a [`Link`].

use std::rc::Rc;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::Error;
use terrace::Link;
use terrace::link::{Tab, View};

use crate::examples;
use crate::protocol::{Call, Program, Task};

/// A program, and how it is compiled, run and shown. Its large parts are shared, so it is cheap to clone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// What is compiled.
    pub program: Program,
    /// What is called.
    pub call: Call,
    /// The selected stage, if one was chosen.
    pub stage: Option<usize>,
    /// The state of the panels.
    pub view: View,
}

impl Document {
    /// What the compiler is given.
    pub fn task(&self) -> Task {
        let types = self.call.attachments.iter().map(|file| (format!("arr_{}", file.position), file.array.element));
        Task { program: self.program.clone(), types: types.collect() }
    }

    /// Something to know the document by: its first symbol and its length.
    pub fn title(&self) -> String {
        let source = &self.program.source;
        let mut code = source.lines().map(str::trim_start).filter(|line| !line.starts_with("//"));
        // In Python, `@` starts a line, and is a decorator's.
        let symbol = code.find_map(|line| match line.strip_prefix("def ") {
            Some(rest) => Some(("", rest)),
            None => line.split_once('@').filter(|(before, _)| !before.is_empty()).map(|(_, rest)| ("@", rest)),
        });
        let symbol = symbol.map(|(sign, rest)| {
            let name = rest.chars().take_while(|&character| character.is_alphanumeric() || character == '_');
            format!("{sign}{}", name.take(24).collect::<String>())
        });
        format!("{}, {}", symbol.as_deref().unwrap_or("Untitled"), terrace::ir::counted(source.lines().count(), "line"))
    }
}

impl From<Link> for Document {
    fn from(Link { source, pipeline, entry, arguments, stage, attachments, view, .. }: Link) -> Self {
        // The editor has one kind of line break, and positions in it must be positions in the source.
        let source = source.replace("\r\n", "\n").replace('\r', "\n").into();
        // A field of one line would drop the breaks, and join the names on both sides.
        let pipeline = pipeline.replace(['\r', '\n'], " ");
        let call = Call { entry, literals: arguments, attachments: attachments.into() };
        Self { program: Program { source, pipeline }, call, stage, view }
    }
}

impl From<Document> for Link {
    fn from(Document { program, call, stage, view }: Document) -> Self {
        let (source, attachments) = (Rc::unwrap_or_clone(program.source), Rc::unwrap_or_clone(call.attachments));
        let (pipeline, entry, arguments) = (program.pipeline, call.entry, call.literals);
        Self { source, language: None, pipeline, entry, arguments, stage, attachments, view }
    }
}

impl From<examples::Program> for Document {
    fn from(examples::Program { source, pipeline, view, stage }: examples::Program) -> Self {
        let tab = view.and_then(|name| Tab::deserialize(IntoDeserializer::<Error>::into_deserializer(name)).ok());
        let view = View { tab: tab.unwrap_or_default(), ..View::default() };
        Link { source, pipeline, stage, view, ..Link::default() }.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document(text: &str) -> Document {
        examples::Program::read(text).into()
    }

    #[test]
    fn the_title_skips_comments() {
        assert_eq!(document("// see @other\nfunc.func @dot() {\n}").title(), "@dot, 3 lines");
        assert_eq!(document("@T.function\ndef dot():").title(), "dot, 2 lines");
        assert_eq!(document("x").title(), "Untitled, 1 line");
    }

    #[test]
    fn directives_choose_the_view() {
        let document = document("// view: control-flow\r\n// stage: 2\r\na\r\nb");
        assert_eq!(
            (document.view.tab, document.stage, document.program.source.as_str()),
            (Tab::ControlFlow, Some(2), "a\nb")
        );
    }
}
