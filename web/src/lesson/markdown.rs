//! Reads Markdown into a [`Lesson`].

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, OffsetIter, Options, Parser, Tag as Markup};

use super::{Exercise, Goal, Lesson, Node, Tag};
use crate::examples::Program;

/// The most bytes in a lesson.
pub const MAX_BYTES: usize = 256 << 10;
/// How deeply lists, quotations and emphasis may be nested.
pub const MAX_DEPTH: usize = 16;
/// The most goals in an exercise, as each may run the program.
const MAX_GOALS: usize = 20;

impl Lesson {
    /// Reads a lesson's file.
    ///
    /// # Errors
    /// What is wrong, and on which line.
    pub fn read(text: &str) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("the lesson is larger than the limit of {} KiB", MAX_BYTES >> 10));
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let events = Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter();
        Reader { text: &text, events, exercise_start: 0 }.lesson().map_err(|(offset, message)| {
            format!("line {}: {message}", text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1)
        })
    }
}

/// An error is an offset in the text and a message.
type Outcome<T = ()> = Result<T, (usize, String)>;

struct Reader<'a> {
    text: &'a str,
    events: OffsetIter<'a>,
    /// Where the latest exercise starts.
    exercise_start: usize,
}

impl Reader<'_> {
    fn lesson(&mut self) -> Outcome<Lesson> {
        let title = match self.events.next() {
            Some((Event::Start(Markup::Heading { level: HeadingLevel::H1, .. }), _)) => plain(&self.children(1)?),
            _ => String::new(),
        };
        if title.is_empty() {
            return Err((0, "a lesson starts with its title, as in `# Folding`".into()));
        }
        Ok(Lesson { title, nodes: self.children(0)? })
    }

    /// The nodes up to the end of the element that has just started.
    fn children(&mut self, depth: usize) -> Outcome<Vec<Node>> {
        let mut nodes = Vec::new();
        while let Some((event, range)) = self.events.next() {
            match event {
                Event::End(_) => break,
                Event::Start(_) if depth == MAX_DEPTH => {
                    return Err((range.start, format!("this is nested more deeply than the limit of {MAX_DEPTH}")));
                }
                Event::Start(Markup::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    let code = plain(&self.children(depth + 1)?);
                    self.fenced(&info, code, range.start, &mut nodes)?;
                }
                Event::Start(markup) => nodes.extend(element(&markup, self.children(depth + 1)?)),
                leaf => nodes.push(self.leaf(leaf, range)),
            }
        }
        self.require_goals(&mut nodes).map(|()| nodes)
    }

    fn leaf(&self, event: Event, range: Range<usize>) -> Node {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => Node::Text(text.into_string()),
            Event::Code(code) => Node::Element(Tag::Code, vec![Node::Text(code.into_string())]),
            Event::SoftBreak => Node::Text(" ".into()),
            Event::HardBreak => Node::Element(Tag::Br, Vec::new()),
            Event::Rule => Node::Element(Tag::Hr, Vec::new()),
            _ => Node::Text(self.text[range].into()),
        }
    }

    /// The last word of a block's info string says what it is, which leaves the first to name a language.
    fn fenced(&mut self, info: &str, code: String, start: usize, nodes: &mut Vec<Node>) -> Outcome {
        let misplaced = |role| (start, format!("each `{role}` block needs an `exercise` block of its own before it"));
        match info.split_whitespace().next_back() {
            Some("example") => nodes.push(Node::Example(Program::read(&code))),
            Some("exercise") => {
                self.require_goals(nodes)?;
                self.exercise_start = start;
                nodes.push(Node::Exercise(Exercise {
                    starter: Program::read(&code),
                    goals: Vec::new(),
                    solution: None,
                }));
            }
            Some(role @ "goals") => {
                let exercise = latest_exercise(nodes).filter(|exercise| exercise.goals.is_empty());
                exercise.ok_or_else(|| misplaced(role))?.goals = self.goals(&code, start)?;
            }
            Some(role @ "solution") => {
                let exercise = latest_exercise(nodes).filter(|exercise| exercise.solution.is_none());
                let exercise = exercise.ok_or_else(|| misplaced(role))?;
                exercise.solution = Some(Program::read(&code).or(&exercise.starter));
            }
            _ => nodes.push(Node::Code(code)),
        }
        Ok(())
    }

    fn goals(&self, code: &str, start: usize) -> Outcome<Vec<Goal>> {
        let line_starts = self.text[start..].match_indices('\n').map(|(at, _)| start + at + 1);
        let lines = code.lines().zip(line_starts).filter(|(line, _)| !line.trim().is_empty());
        let goals: Vec<_> =
            lines.map(|(line, at)| Goal::read(line).map_err(|message| (at, message))).collect::<Outcome<_>>()?;
        if goals.len() > MAX_GOALS {
            return Err((start, format!("there are more goals than the limit of {MAX_GOALS}")));
        }
        if !goals.iter().any(|goal| goal.check.fixes_meaning()) {
            let advice = "add `same results`, `returns` or `keep source`";
            return Err((start, format!("these goals do not say what the program must compute; {advice}")));
        }
        Ok(goals)
    }

    fn require_goals(&self, nodes: &mut [Node]) -> Outcome {
        match latest_exercise(nodes) {
            Some(exercise) if exercise.goals.is_empty() => {
                Err((self.exercise_start, "this exercise needs a `goals` block after it".into()))
            }
            _ => Ok(()),
        }
    }
}

impl Program {
    /// A solution need not repeat the source or the pipeline that it leaves alone.
    fn or(self, starter: &Self) -> Self {
        let choose = |own: String, given: &str| if own.is_empty() { given.into() } else { own };
        Self {
            source: choose(self.source, &starter.source),
            pipeline: choose(self.pipeline, &starter.pipeline),
            view: self.view.or_else(|| starter.view.clone()),
            stage: self.stage.or(starter.stage),
        }
    }
}

fn latest_exercise(nodes: &mut [Node]) -> Option<&mut Exercise> {
    nodes.iter_mut().rev().find_map(|node| if let Node::Exercise(exercise) = node { Some(exercise) } else { None })
}

/// What an element becomes. An image, or a link to anywhere but the web, leaves only its text.
fn element(markup: &Markup, mut children: Vec<Node>) -> Vec<Node> {
    let tag = match markup {
        Markup::Link { dest_url, .. } if is_web_address(dest_url) => {
            return vec![Node::Link(dest_url.to_string(), children)];
        }
        Markup::CodeBlock(_) => return vec![Node::Code(plain(&children))],
        Markup::Paragraph | Markup::HtmlBlock => Tag::P,
        Markup::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => Tag::H3,
        Markup::Heading { .. } => Tag::H4,
        Markup::BlockQuote(_) => Tag::Blockquote,
        Markup::List(None) => Tag::Ul,
        Markup::List(Some(_)) => Tag::Ol,
        Markup::Item => Tag::Li,
        Markup::Emphasis => Tag::Em,
        Markup::Strong => Tag::Strong,
        Markup::Table(_) => {
            let rows = children.split_off(children.len().min(1));
            children.push(Node::Element(Tag::Tbody, rows));
            Tag::Table
        }
        Markup::TableHead => {
            children = vec![Node::Element(Tag::Tr, children.into_iter().map(header_cell).collect())];
            Tag::Thead
        }
        Markup::TableRow => Tag::Tr,
        Markup::TableCell => Tag::Td,
        _ => return children,
    };
    vec![Node::Element(tag, children)]
}

fn header_cell(cell: Node) -> Node {
    if let Node::Element(Tag::Td, children) = cell { Node::Element(Tag::Th, children) } else { cell }
}

fn is_web_address(address: &str) -> bool {
    address.split_once("://").is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_ascii_lowercase()))
}

/// The text of some nodes, without their tags.
fn plain(nodes: &[Node]) -> String {
    let text = |node: &Node| match node {
        Node::Text(text) => text.clone(),
        Node::Element(_, children) | Node::Link(_, children) => plain(children),
        Node::Code(_) | Node::Example(_) | Node::Exercise(_) => String::new(),
    };
    nodes.iter().map(text).collect()
}
