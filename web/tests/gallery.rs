//! Compiles and runs every example, and every program and exercise of the built-in lessons.

use std::collections::BTreeSet;

use terrace::interpreter::{Options, run_with};
use terrace::ir::Severity;
use terrace::ir::pass::PassManager;
use terrace::link::Tab;
use terrace::session::Settings;
use terrace::{Module, Session, Source, is_essential, lowering_manager, parse_pipeline};
use terrace_web::document::Document;
use terrace_web::examples::{Example, GROUPS, Program};
use terrace_web::lesson::{Exercise, Lesson, Node, TITLES, built_in};

/// The columns that the editor shows without scrolling, and those that a lesson does.
const EXAMPLE_WIDTH: usize = 52;
const LESSON_WIDTH: usize = 48;

fn examples() -> impl Iterator<Item = &'static Example> {
    GROUPS.iter().flat_map(|group| group.examples)
}

fn lessons() -> impl Iterator<Item = (&'static str, Lesson)> {
    let read = |name| Lesson::read(built_in(name).unwrap()).unwrap_or_else(|error| panic!("{name}: {error}"));
    TITLES.iter().map(move |&(name, _)| (name, read(name)))
}

fn exercises(lesson: &Lesson) -> impl Iterator<Item = &Exercise> {
    lesson.nodes.iter().filter_map(|node| if let Node::Exercise(exercise) = node { Some(exercise) } else { None })
}

fn stems(folder: &str, extension: &str) -> BTreeSet<String> {
    let names = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    names.filter_map(|name| name.strip_suffix(extension).map(Into::into)).collect()
}

/// Checks a program's directives, compiles it, and runs what its pipeline gives.
fn run(program: &Program, width: usize) -> Result<(), String> {
    let ctx = terrace::context();
    let pipeline = parse_pipeline(&program.pipeline).map_err(|error| error.message)?;
    let is_default = program.view.as_deref().is_none_or(|view| view == "diff");
    assert_eq!(Document::from(program.clone()).view.tab == Tab::Diff, is_default, "{program:?}");
    let last = || Session::new(Source::new("source", &program.source), &program.pipeline).last_user_stage();
    assert!(program.stage.is_none_or(|stage| stage <= last()), "{program:?}");
    // What JAX printed stays as it was.
    let is_printed = ["jax.make_jaxpr", "as_text()"].iter().any(|call| program.source.contains(call));
    let is_ours = |line: &&str| !is_printed || line.starts_with("//");
    assert_eq!(program.source.lines().filter(is_ours).find(|line| line.len() > width), None);

    let mut module =
        Module::parse(&ctx, Source::new("source", &program.source)).map_err(|errors| errors[0].to_string())?;
    let (mut user, mut lowering) = (PassManager::default(), lowering_manager());
    module.transform(&pipeline, &mut user).map_err(|error| error.message)?;
    module.clone().into_wasm(&mut lowering).map_err(|error| error.message)?;
    if let Some(warning) = user.remarks.iter().chain(&lowering.remarks).find(|it| it.severity == Severity::Warning) {
        return Err(warning.to_string());
    }

    let (entry, signature) = module.select_entry(None).map_err(|error| error.message)?;
    module.link_runtime().unwrap();
    // The page interprets a program again after each pass that it checks, so none may be long.
    let options = Options { steps: Some(2_000_000), ..Options::default() };
    let finished = run_with(&module.ir, entry, &signature, &signature.generate(0)?, options, &mut |_| {});
    finished.map(drop).map_err(|stop| stop.diagnostic.message)
}

#[test]
fn every_file_is_listed_once() {
    let listed: Vec<_> = examples().map(|example| example.name.to_string()).collect();
    assert_eq!(stems("../examples", ""), listed.iter().cloned().collect());
    assert_eq!(stems("../examples", "").len(), listed.len());
    assert_eq!(listed[0], "saxpy.mlir");
    assert_eq!(stems("lessons", ".md"), TITLES.iter().map(|(name, _)| name.to_string()).collect());
    assert_eq!(built_in("absent"), None);
}

#[test]
fn every_example_compiles_and_runs() {
    for example in examples() {
        let trap = "index 4 is out of bounds for a dimension of size 4";
        let expected = if example.name == "trap.mlir" { Err(trap.into()) } else { Ok(()) };
        assert!(example.text.trim_start_matches(['/', '#']).starts_with(" pipeline:"), "{}", example.name);
        assert_eq!(run(&example.program(), EXAMPLE_WIDTH), expected, "{}", example.name);
    }
}

#[test]
fn the_first_compiler_gives_what_the_full_one_does_for_the_examples_that_it_takes() {
    let is_taken = |it: &Program| is_essential(&it.source) && Settings::essential().items(&it.pipeline).is_ok();
    assert!(is_taken(&GROUPS[0].examples[0].program()));
    for program in examples().map(|example| Program { pipeline: String::new(), ..example.program() }).filter(is_taken) {
        let [first, full] = [Settings::essential(), Settings::full()]
            .map(|settings| Session::with(settings, Source::new("source", &program.source), &[], "").wasm);
        assert!(first.unwrap().0.bytes == full.unwrap().0.bytes, "{}", program.source);
    }
}

#[test]
fn every_lesson_has_its_title_and_some_exercises() {
    for ((name, lesson), (_, title)) in lessons().zip(TITLES) {
        assert_eq!(lesson.title, *title);
        assert!((2..=3).contains(&exercises(&lesson).count()), "{name}");
    }
}

#[test]
fn every_program_of_a_lesson_compiles_and_runs() {
    for (name, lesson) in lessons() {
        let shown = lesson.nodes.iter().filter_map(|node| if let Node::Example(it) = node { Some(it) } else { None });
        let set = exercises(&lesson).flat_map(|exercise| [&exercise.starter, exercise.solution.as_ref().unwrap()]);
        for program in shown.chain(set) {
            assert_eq!(run(program, LESSON_WIDTH), Ok(()), "{name}:\n{}", program.source);
        }
    }
}

#[test]
fn every_solution_meets_its_goals_and_no_starter_or_empty_program_does() {
    for (name, lesson) in lessons() {
        for exercise in exercises(&lesson) {
            let judge = |program: &Program| exercise.judge(&program.source, &program.pipeline);
            let verdicts = judge(exercise.solution.as_ref().unwrap());
            assert!(verdicts.iter().all(Result::is_ok), "{name}: {verdicts:?}\n{}", exercise.starter.source);
            assert!(judge(&exercise.starter).iter().any(Result::is_err), "{name}:\n{}", exercise.starter.source);
            assert!(judge(&Program::default()).iter().all(Result::is_err), "{name}");
        }
    }
}

#[test]
fn directives_come_off_the_top_only() {
    let program = Program::read("\u{feff}// pipeline: cse\r\n// stage: 1\r\n// view: ir\r\n\r\n// a: b\n// stage: 2\n");
    let source = "// a: b\n// stage: 2\n".into();
    assert_eq!(program, Program { source, pipeline: "cse".into(), view: Some("ir".into()), stage: Some(1) });
    assert_eq!(Program::read("// stage: last\n").source, "// stage: last\n");
    assert_eq!(Program::read("# pipeline: cse\n# A comment.").pipeline, "cse");
    assert_eq!(Program::read("// pipeline:"), Program::default());
}
