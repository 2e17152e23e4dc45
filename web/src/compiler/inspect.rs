//! The questions that only the full compiler answers.

use terrace::arrays::{as_arguments, read_npy, read_npz};
use terrace::host::Signature;
use terrace::link::{Attachment, LessonSource};
use terrace::pictures::{self, Kind};

use super::Compiler;
use super::trial::{self, Interpretable, LIMITS};
use crate::lesson::{Lesson, built_in};
use crate::protocol::{Answer, Call, Drawing, Failure, Outcome, Program, Question};

pub fn answer(compiler: &Compiler, question: Question) -> Outcome {
    let (session, Program { source, pipeline }) = (|| compiler.session(), &compiler.program);
    Ok(match question {
        Question::Wasm => Answer::Listing(session().wasm_listing()?.into()),
        Question::NativeForm => Answer::Listing(session().native_form()?.into()),
        Question::Offers => Answer::Offers(session().offers(session().last_user_stage())?),
        Question::Picture { kind, stage, subject, call } => {
            Answer::Picture(draw(compiler, kind, stage, subject, &call)?)
        }
        Question::Pause { stage, at, call } => {
            Answer::Pause(Interpretable::new(session(), stage, &call)?.pause(at)?.into())
        }
        Question::Interpret(stage, call) => Answer::Returned(Interpretable::new(session(), stage, &call)?.run()?),
        Question::Check(call) => Answer::Checked(trial::check(compiler, &call)?),
        Question::Race(rival, call) => Answer::Race(trial::race(compiler, &rival, &call)?),
        Question::Judge(exercise) => Answer::Verdicts(exercise.judge(source, pipeline)),
        Question::Lesson(LessonSource::Text(text)) => Answer::Lesson(Lesson::read(&text)?),
        Question::Lesson(LessonSource::BuiltIn(name)) => {
            Answer::Lesson(Lesson::read(built_in(&name).ok_or_else(|| format!("there is no lesson `{name}`"))?)?)
        }
        Question::Arrays { name, bytes, signature, free } => {
            Answer::Attachments(attach(&name, &bytes, &signature, &free).map_err(|reason| format!("{name}: {reason}"))?)
        }
        _ => unreachable!("the page puts each question to the worker that answers it"),
    })
}

fn draw(compiler: &Compiler, kind: Kind, stage: usize, subject: usize, call: &Call) -> Result<Drawing, Failure> {
    let session = compiler.session();
    let runs = match kind {
        Kind::Iterations => {
            let has_loops =
                |&stage: &usize| session.module(stage).is_ok_and(|module| pictures::has_loops(&module.ir, module.root));
            let first = (0..stage).find(has_loops).unwrap_or(stage);
            Some([Interpretable::new(session, first, call)?, Interpretable::new(session, stage, call)?])
        }
        _ => None,
    };
    let [source, shown] = match &runs {
        Some(runs) => runs.each_ref().map(Interpretable::stage),
        None => [session.module(0)?, session.module(stage)?].map(|module| pictures::Stage {
            ir: &module.ir,
            root: module.root,
            call: None,
        }),
    };
    // The function that is run comes first.
    let mut subjects: Vec<_> = pictures::subjects(kind, shown.ir, shown.root).into_iter().enumerate().collect();
    let entry = call
        .entry
        .as_ref()
        .and_then(|entry| subjects.iter().position(|(_, own)| own.label.strip_prefix('@') == Some(entry)));
    subjects.rotate_left(entry.unwrap_or(0));
    let subject = subject.min(subjects.len().saturating_sub(1));
    let position = subjects.get(subject).map_or(0, |&(position, _)| position);
    let picture = pictures::draw(kind, source, shown, LIMITS, position).map_err(|error| error.message);
    Ok(Drawing { subjects: subjects.into_iter().map(|(_, own)| own).collect(), shown: subject, picture })
}

fn attach(name: &str, bytes: &[u8], signature: &Signature, free: &[usize]) -> Result<Vec<Attachment>, String> {
    let attachment = |(position, array)| Attachment { position, name: name.into(), array };
    if name.to_lowercase().ends_with(".npz") {
        let (_, arrays) = as_arguments(read_npz(bytes).map_err(|error| error.to_string())?, signature)?;
        return Ok(arrays.into_iter().enumerate().map(attachment).collect());
    }
    let array = read_npy(bytes).map_err(|error| error.to_string())?;
    match free.iter().find(|&&position| signature.parameters[position].accepts(&array)) {
        Some(&position) => Ok(vec![attachment((position, array))]),
        None => {
            let wanted: Vec<_> = free.iter().map(|&position| signature.parameters[position].to_string()).collect();
            Err(format!(
                "this is a {}, and `@{}` takes {}",
                array.type_name(),
                signature.name,
                if wanted.is_empty() { "nothing".into() } else { wanted.join(", ") }
            ))
        }
    }
}
