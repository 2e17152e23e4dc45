//! The questions that only the compiler with the Python front ends answers.

use terrace::Session;

use crate::protocol::{Answer, Aspect, Drawing, Outcome};

pub fn show(session: &Session, stage: usize, aspect: &Aspect) -> Outcome {
    Ok(match aspect {
        Aspect::Tree(selectors) => Answer::Listing(session.tree_listing(stage, selectors)?.into()),
        Aspect::Json => Answer::Listing(session.json_listing(stage)?.into()),
        Aspect::Equality(other) => Answer::Table(session.equality(stage, other)?),
        Aspect::Dependencies => {
            let picture = session.dependency_picture(stage).map_err(|error| error.message);
            Answer::Picture(Drawing { subjects: Vec::new(), shown: 0, picture })
        }
        Aspect::Arguments => Answer::Table(session.argument_table(stage)?),
    })
}
