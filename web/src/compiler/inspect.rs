//! The questions that the first edition of the compiler leaves to the others.

use terrace::arrays::{as_arguments, read_npy, read_npz};
use terrace::host::{Parameter, Signature};
use terrace::link::{Attachment, LessonSource};
use terrace::pictures::{self, Kind};
use terrace::{Module, StageKind};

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
        Question::Judge(exercise) => Answer::Verdicts(exercise.judge_with(compiler.settings, source, pipeline)),
        Question::Lesson(LessonSource::Text(text)) => Answer::Lesson(Lesson::read(&text)?),
        Question::Lesson(LessonSource::BuiltIn(name)) => {
            Answer::Lesson(Lesson::read(built_in(&name).ok_or_else(|| format!("there is no lesson `{name}`"))?)?)
        }
        Question::Arrays { name, bytes, signature, free, sets_types } => Answer::Attachments(
            attach(&name, &bytes, signature, &free, sets_types).map_err(|reason| format!("{name}: {reason}"))?,
        ),
        _ => return compiler.answer(&question).expect("the page puts each question to the worker that answers it"),
    })
}

fn draw(compiler: &Compiler, kind: Kind, stage: usize, subject: usize, call: &Call) -> Result<Drawing, Failure> {
    let session = compiler.session();
    let runs = match kind {
        Kind::Iterations => {
            let shown = Interpretable::new(session, stage, call)?;
            // A script may fix a size or a type, and its kernels before that line do other work.
            let is_alike = |own: usize| {
                session.stages[own].kind != StageKind::Kernel
                    || Interpretable::new(session, own, call).is_ok_and(|own| own.inputs == shown.inputs)
            };
            let has_loops = |own| session.module(own).is_ok_and(|module| pictures::has_loops(&module.ir, module.root));
            let first = (0..stage).find(|&own| has_loops(own) && is_alike(own)).unwrap_or(stage);
            Some([Interpretable::new(session, first, call)?, shown])
        }
        _ => None,
    };
    let [source, shown] = match &runs {
        Some(runs) => runs.each_ref().map(Interpretable::stage),
        None => {
            let Module { ir, root } = session.module(stage)?;
            [pictures::Stage { ir, root: *root, call: None, aliases: session.aliases(stage) }; 2]
        }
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

fn attach(
    name: &str,
    bytes: &[u8],
    mut signature: Signature,
    free: &[usize],
    sets_types: bool,
) -> Result<Vec<Attachment>, String> {
    let attachment = |(position, array)| Attachment { position, name: name.into(), array };
    if name.to_ascii_lowercase().ends_with(".npz") {
        let stored = read_npz(bytes).map_err(|error| error.to_string())?;
        let given: Vec<_> =
            stored.iter().filter_map(|(key, array)| Some((signature.position(key)?, array.element))).collect();
        given
            .iter()
            .filter(|_| sets_types)
            .for_each(|&(position, element)| signature.parameters[position].element = element);
        // What the archive lacks is inferred again for each run, as an edit may change it.
        let arrays = as_arguments(stored, &signature)?.1.into_iter().enumerate();
        return Ok(arrays
            .filter(|(position, _)| given.iter().any(|(own, _)| own == position))
            .map(attachment)
            .collect());
    }
    let array = read_npy(bytes).map_err(|error| error.to_string())?;
    let fits = |own: &Parameter| {
        Parameter { element: if sets_types { array.element } else { own.element }, ..own.clone() }.accepts(&array)
    };
    match free.iter().find(|&&position| fits(&signature.parameters[position])) {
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
