//! Where a node comes from.

use std::rc::Rc;

use terrace_ir::{Context, Location, LocationKind, Position, Result};

use super::{Any, Field, Fields};

/// A place in a script.
#[derive(Clone, Default, Debug)]
pub enum Loc {
    /// None is known.
    #[default]
    Unknown,
    /// A file, and the lines and columns from 1 at which the text starts and ends.
    Source(Rc<(Rc<str>, [u32; 4])>),
    /// A place in an inlined function, and that of the call.
    CallSite(Rc<[Loc; 2]>),
}

const COORDINATES: [&str; 4] = ["start_line", "start_column", "end_line", "end_column"];

impl Loc {
    /// A range of a file.
    pub fn source(file: Rc<str>, (line, column): (u32, u32), (end_line, end_column): (u32, u32)) -> Self {
        Self::Source(Rc::new((file, [line, column, end_line, end_column])))
    }

    /// The file and the coordinates of the innermost text.
    pub fn range(&self) -> Option<&(Rc<str>, [u32; 4])> {
        match self {
            Self::Unknown => None,
            Self::Source(range) => Some(range),
            Self::CallSite(sites) => sites[0].range(),
        }
    }

    /// Where a diagnostic about it points.
    pub fn position(&self) -> Option<Position> {
        self.range().map(|&(ref file, [line, column, ..])| Position { file: file.to_string(), line, column })
    }

    /// The same place in the IR.
    pub(crate) fn translate(&self, ctx: &Context) -> Option<Location> {
        match self {
            Self::Unknown => None,
            Self::Source(range) => Some(ctx.file_location(ctx.identifier(&range.0), range.1[0], range.1[1])),
            Self::CallSite(sites) => Some(ctx.location(LocationKind::CallSite {
                callee: sites[0].translate(ctx)?,
                caller: sites[1].translate(ctx)?,
            })),
        }
    }
}

impl Field for Loc {
    fn reflect(&self) -> Any {
        match self {
            Self::Unknown => Any::record("ir.UnknownLoc", []),
            Self::Source(range) => {
                let coordinates = COORDINATES.into_iter().zip(range.1.map(Any::Count));
                Any::record(
                    "ir.SourceLoc",
                    [("source_name", Any::Named("ir.SourceName", range.0.clone()))].into_iter().chain(coordinates),
                )
            }
            Self::CallSite(sites) => {
                Any::record("ir.CallSiteLoc", [("callee", sites[0].reflect()), ("caller", sites[1].reflect())])
            }
        }
    }

    fn restore(any: &Any) -> Result<Self> {
        let source = |fields: &Fields| {
            let [line, column, end_line, end_column] = COORDINATES.map(|name| fields.get(name));
            Ok(Self::source(fields.get("source_name")?, (line?, column?), (end_line?, end_column?)))
        };
        match any {
            Any::None | Any::Record("ir.UnknownLoc", _) => Ok(Self::Unknown),
            Any::Record("ir.SourceLoc", fields) => source(fields),
            Any::Record("ir.CallSiteLoc", fields) => {
                Ok(Self::CallSite(Rc::new([fields.get("callee")?, fields.get("caller")?])))
            }
            _ => any.unexpected("a location"),
        }
    }
}
